"""Read and decode files, and give every record an id."""
