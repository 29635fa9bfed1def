"""One reader per kind of file. Each takes a `Source` and yields pieces."""
