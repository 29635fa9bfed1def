"""Keep a text that is JSON valid: a placeholder that took a number's place needs quotes."""

import json
import re

OPENING = r"^\s*[\[{]"
_OPENING = re.compile(OPENING)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<bare>(?<![\d.+-])[\d.+-]*+<[A-Z_]++>(?:[\d.eE+-]|<[A-Z_]++>)*+)')
_PLACEHOLDER = re.compile(r"<[A-Z_]+>")


def keep_valid(before: str, masked: str) -> str:
    """
    >>> keep_valid('{"tel": 13800000000}', '{"tel": <PHONE>}')
    '{"tel": "<PHONE>"}'
    """
    return _quoted(masked) if masked != before and _is_json(before) else masked


def _is_json(text: str) -> bool:
    if not _OPENING.match(text):
        return False
    try:
        json.loads(text, strict=False, parse_int=str)
    except ValueError, RecursionError:
        return False
    return True


def _quoted(text: str) -> str:
    quoted = _TOKEN.sub(_quoted_token, text)
    return quoted if quoted == text or _is_json(quoted) else text


def _quoted_token(token: re.Match[str]) -> str:
    """A string may hold JSON in turn."""
    if token["bare"]:
        return f'"{token[0]}"'
    if not token[0].startswith(('"{', '"[')) or not _PLACEHOLDER.search(token[0]) or not _is_json(f"[{token[0]}]"):
        return token[0]
    inner = json.loads(token[0], strict=False)
    quoted = _quoted(inner)
    return token[0] if quoted == inner else json.dumps(quoted, ensure_ascii="\\u" in token[0])
