"""Mask personal data, and leave what only looks like it."""

from taojin.text.pii.kinds import KINDS
from taojin.text.pii.masking import mask, mask_all

__all__ = ["KINDS", "mask", "mask_all"]
