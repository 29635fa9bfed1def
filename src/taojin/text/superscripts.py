"""Keep a superscript raised when its tag goes, or 10<sup>8</sup> would become 108."""

import re

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_FIGURE = re.compile(r"[-+−]?[0-9]{1,4}[-+−]?|[-+−]")
_EXPONENT = re.compile(r"(?!st|nd|rd|th|er|TM)[-+−]?[0-9a-zA-Z][-+−./0-9a-zA-Z]{0,3}")


def raised(content: str) -> str:
    """
    >>> [raised(content) for content in ("-12", "n", "n+1", "th", "[3]")]
    ['⁻¹²', '^n', '^(n+1)', 'th', '[3]']
    """
    if _FIGURE.fullmatch(bare := content.strip()):
        return bare.translate(_RAISED)
    if _EXPONENT.fullmatch(bare):
        return f"^{bare}" if len(bare) == 1 else f"^({bare})"
    return content
