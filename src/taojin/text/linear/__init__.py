"""A binary classifier over hashed n-grams: fastText trains it, and a kernel scores it."""
