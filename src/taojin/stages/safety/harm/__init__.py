"""Drop spam and abuse."""
