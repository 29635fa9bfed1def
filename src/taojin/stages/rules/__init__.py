"""Judge length, repetition and the make-up of characters and lines."""
