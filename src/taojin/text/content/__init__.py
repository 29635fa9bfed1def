"""What kind of text a document is."""
