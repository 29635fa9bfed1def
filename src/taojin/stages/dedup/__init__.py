"""Drop exact copies, then near copies."""
