"""Remove boilerplate lines, and join hard-wrapped ones."""
