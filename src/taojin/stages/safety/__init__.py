"""Mask personal data."""
