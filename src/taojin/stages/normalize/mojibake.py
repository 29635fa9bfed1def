"""Restore text that was decoded with the wrong codec."""

import ftfy

_CONFIG = ftfy.TextFixerConfig(explain=False)


def fix_mojibake(text: str) -> str:
    """Line by line, because a pasted line may be the only one that is damaged."""
    return "\n".join(line if line.isascii() else ftfy.fix_encoding(line, _CONFIG) for line in text.split("\n"))
