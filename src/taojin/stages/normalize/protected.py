"""Find the code, formulas, URLs and paths in a text, where a tag, an entity or an escape is meant as written."""

import json
import re
from collections.abc import Callable

# Each pattern starts with a fixed character, which lets `re` skip quickly over everything else.
_FENCED = r"\n[ \t]*(?P<fence>```|~~~)(?s:.*?)(?:\n[ \t]*(?P=fence)|\Z)"
_BLOCK_FORMULA = r"\$\$[^$]{1,2000}\$\$|\\begin\{(?P<env>[a-z*]{1,20})\}(?s:.{0,2000}?)\\end\{(?P=env)\}"
_INLINE = r"`[^`\n]{1,500}`|\$(?![\s\d])[^$\n]{1,300}(?<!\s)\$"
_URL = r"://[!#-%'-;=?-\[\]-~]+(?:&(?![a-zA-Z]{2,8};|#)[!#-%'-;=?-\[\]-~]*)*"
_WINDOWS_PATH = r":(?<=[^A-Za-z][A-Za-z]:)(?:\\(?!u[0-9a-fA-F]{4})[\w.$-]+)+"

# A line of a program, by how it starts or ends.
_STATEMENT = r"""
    (?:def|class)\ \w+[(:] | import\ [\w.]+(?:;|,|\ as\ |$) | from\ [\w.]+\ import[ ]
    | \#\ ?(?:include|define|!/) | >>>[ ]
    | (?:var|let|const|function|public|private|static|func|fn|printf|echo)\ [\w$"'][^\n]{0,300}?[=({;]
    | (?:if|elif|for|while|with)\ [^\n]{1,300}[\w)\]"']:$(?=\n[ \t]) | (?:else|try|finally|except[^\n]{0,80}):$
    | (?<=[ \t])(?:return|raise|yield)\b(?![^\n]{0,300}[.,]$)
    | [A-Za-z_$][\w.$\[\]]{0,80}\ ?[-+*|:]?=\ ?[\w"'(\[{-] | [A-Za-z_$][\w.$]{0,80}\([^\n]{0,300}\);?$
    | [^\n]{0,300}(?:\{|\);)$ | [}\])][,;)]{0,3}$
"""
_CODE_LINE = rf"\n[ \t]{{0,80}}+(?=[!-~])(?ax:{_STATEMENT})[^\n]*"
_CODE_LINES = re.compile(_CODE_LINE, re.MULTILINE)
_PROTECTED = re.compile("|".join((_FENCED, _BLOCK_FORMULA, _CODE_LINE, _INLINE, _URL, _WINDOWS_PATH)), re.MULTILINE)
_MARKER = "\U0010ffff"  # a noncharacter, which normalising removes from every text anyway

CODE_LINE_SHARE = 0.2  # of the lines that are not blank; comments and docstrings make up much of the rest


def is_json(text: str) -> bool:
    try:
        return text.lstrip()[:1] in "{[" and isinstance(json.loads(text), dict | list)
    except ValueError, RecursionError:
        return False


def is_code(text: str) -> bool:
    statements = len(_CODE_LINES.findall("\n" + text))
    return statements >= 3 and statements >= CODE_LINE_SHARE * sum(bool(line.strip()) for line in text.split("\n"))


def outside_code(repair: Callable[[str], str], text: str) -> str:
    """Apply `repair` to `text` with its protected parts out of sight."""
    if is_json(text) or is_code(text):
        return text
    hidden: list[str] = []

    def hide(match: re.Match[str]) -> str:
        line_break = "\n" * match[0].startswith("\n")
        hidden.append(match[0].removeprefix(line_break))
        return f"{line_break}{_MARKER}{len(hidden) - 1}{_MARKER}"

    repaired = repair(_PROTECTED.sub(hide, "\n" + text.replace(_MARKER, ""))[1:])
    return re.sub(rf"{_MARKER}(\d+){_MARKER}", lambda match: hidden[int(match[1])], repaired)
