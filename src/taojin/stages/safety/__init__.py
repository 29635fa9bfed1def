"""Mask personal data, and drop harmful text."""
