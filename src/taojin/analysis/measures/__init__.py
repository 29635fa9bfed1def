"""What the text is like before and after cleaning, measured on samples of equal size."""
