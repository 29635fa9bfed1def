"""Mask personal data, and leave what only looks like it."""

from taojin.text.pii.kinds import KINDS
from taojin.text.pii.masking import mask, mask_all
from taojin.text.pii.placeholders import placeholder

__all__ = ["KINDS", "mask", "mask_all", "placeholder"]
