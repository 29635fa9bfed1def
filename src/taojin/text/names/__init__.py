"""Mask personal names, in Chinese and English."""

from taojin.text.names.masking import KIND, mask, mask_all

__all__ = ["KIND", "mask", "mask_all"]
