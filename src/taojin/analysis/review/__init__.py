"""Draw a sample, collect a person's marks on it, and say what the marks mean for the rules."""
