"""How each shipped model was trained. Run a script from the repository's root, as docs/models.md says."""
