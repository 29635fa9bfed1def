"""Detect languages, and keep the wanted ones."""
