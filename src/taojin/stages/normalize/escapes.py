r"""Decode the `\uXXXX` and `\n` that remain when a text was JSON-encoded twice, but not those it talks about."""

import json
import re

from ftfy.fixes import fix_surrogates

_UNIT = r"\\{1,4}(?:u[0-9a-fA-F]{4}|xa0)"
_RUN = re.compile(rf"(?<!\\x[0-9a-f]{{2}})(?:{_UNIT})+")
_SETS_OFF = re.compile(r"""[ "'“‘(（\[]""")
_RANGE = re.compile(f"{_UNIT}-{_UNIT}")
_SIMPLE = re.compile(r'\\{1,4}([nrt"/])')
_MEANING = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "/": "/"}
# A line break stands after a sentence, beside another, or between Chinese characters more than once.
_AFTER_SENTENCE = re.compile(r"(?:[。！？；.!?…”] ?|\\[nr])\\{1,4}n|。\\r")
_AMID_CHINESE = re.compile(r"[\u4e00-\u9fff，：]\\n(?=[\u4e00-\u9fff\d])")


def decode_escapes(text: str) -> str:
    r"""
    >>> decode_escapes(r"\u4f60\u597d\nit\u2019s")
    '你好\nit’s'
    >>> decode_escapes(r"汉字从 \u4e00 开始，换行写作\n。") == r"汉字从 \u4e00 开始，换行写作\n。"
    True
    """
    # An encoder that escapes one character escapes them all, line breaks too.
    one_line = "\n" not in text.strip()
    wholly = one_line and text.replace("\U0010ffff", "").isascii() and not _RANGE.search(text)

    def decode_run(run: re.Match[str]) -> str:
        around = text[max(run.start() - 1, 0) : run.start()] + text[run.end() : run.end() + 1]
        several = run[0].count("u") > 1
        chars = _characters(run[0])
        in_a_word = len(around) == 2 and around.isascii() and around.isalpha()
        # A lone escape that is talked about is a letter, or is set off by spaces or quotation marks.
        stray_mark = not chars.isalnum() and not _SETS_OFF.search(around)
        return chars if wholly or several or in_a_word or stray_mark else run[0]

    decoded = _RUN.sub(decode_run, text)
    if one_line and (decoded != text or _AFTER_SENTENCE.search(text) or len(_AMID_CHINESE.findall(text)) > 1):
        decoded = _SIMPLE.sub(lambda escape: _MEANING[escape[1]], decoded)
    return decoded


def _characters(run: str) -> str:
    decoded = fix_surrogates(json.loads('"{}"'.format(re.sub(r"\\+", r"\\", run.replace("x", "u00")))))
    return decoded.replace("\U0010ffff", "")
