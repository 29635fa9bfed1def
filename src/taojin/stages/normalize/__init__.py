"""Repair encoding damage, leftover markup, invisible characters and white space."""
