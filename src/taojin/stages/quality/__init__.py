"""Score text with a classifier and language models, and let them vote."""
