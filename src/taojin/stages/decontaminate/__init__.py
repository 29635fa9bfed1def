"""Drop documents that hold a test question."""
