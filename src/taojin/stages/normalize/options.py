"""The edits that lose information, and so are off by default."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from itertools import pairwise

import pyarrow as pa
import regex

from taojin.stages.normalize.params import NormalizeParams
from taojin.text.pii.masking import locate
from taojin.text.utf8 import buffers

# An address ends at the first character outside ASCII, and leaves the sentence its punctuation.
_URL = regex.compile(r"(?i)(?:(?:https?|ftp)://|(?<![a-z0-9@.])www\.)(?:[!#-'*-;=?-~]|\([!-'*-~]*\))+(?<![.,;:!?']) ?")
_WESTERN = regex.compile(r"[[\p{Latin}\u00a1-\u00bf\u2010-\u2015\u2018-\u201f…]--\p{ASCII}]\p{Mn}*", regex.V1)
_SHARED_WITH_CHINESE = "“”‘’—…·"
_HAN = regex.compile(r"\p{Han}")
_PUNCTUATION = regex.compile(r"\p{P}+")
_WORD = regex.compile(r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]{2}", regex.V1)


def optional_edits(params: NormalizeParams) -> Iterator[Callable[[str], str]]:
    if params.convert_chinese:
        yield _converter(params.convert_chinese)
    if params.remove_urls:
        yield partial(_URL.sub, "")
    if params.keep_scripts:
        allowed = "".join(rf"\p{{Script_Extensions={name}}}" for name in (*params.keep_scripts, "Common"))
        yield partial(regex.compile(rf"(?:[\p{{L}}--[{allowed}]]\p{{M}}*)+", regex.V1).sub, "")
    if params.fold_to_ascii:
        yield fold_to_ascii
    if params.lower_case:
        yield str.lower
    if params.remove_punctuation:
        yield remove_punctuation


def around_personal_data(texts: pa.Array, edits: list[Callable[[str], str]]) -> list[str]:
    """Edit all but personal data, which safety would no longer know without its punctuation, case or script."""
    data, offsets = buffers(texts)
    spans: dict[int, list[int]] = defaultdict(list)
    for start, end, _, row in locate(data, offsets):
        spans[row] += [start, end]
    results = []
    for row in range(len(texts)):
        cuts = pairwise([offsets[row], *spans.get(row, ()), offsets[row + 1]])
        parts = [data[start:end].tobytes().decode() for start, end in cuts]
        for at in range(0, len(parts), 2):
            part = reduce(lambda text, edit: edit(text), edits, parts[at])
            # Where a mark has gone from beside a value, a space keeps the two apart.
            before = " " * (at > 0 and _is_word(part[:1]) and not _is_word(parts[at][:1]))
            after = " " * (at + 1 < len(parts) and (_is_word(part[-1:]) or not part) and not _is_word(parts[at][-1:]))
            parts[at] = before + part + after
        results.append("".join(parts))
    return results


def _is_word(char: str) -> bool:
    return char.isascii() and char.isalnum()


@cache
def _converter(conversion: str) -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC(conversion).convert


def fold_to_ascii(text: str) -> str:
    """
    >>> fold_to_ascii("“Café”"), fold_to_ascii("“咖啡”叫 café")
    ('"Cafe"', '“咖啡”叫 cafe')
    """
    from anyascii import anyascii

    spared = _SHARED_WITH_CHINESE if _HAN.search(text) else ""
    return _WESTERN.sub(lambda char: char[0] if char[0] in spared else anyascii(char[0]), text)


def remove_punctuation(text: str) -> str:
    """Words that a mark kept apart stay apart.

    >>> remove_punctuation("你好，世界！It's one,two.")
    '你好世界Its one two'
    """

    def gap(mark: regex.Match[str]) -> str:
        around = text[max(mark.start() - 1, 0) : mark.start()] + text[mark.end() : mark.end() + 1]
        return " " if mark[0] not in "'’" and _WORD.match(around) else ""

    return _PUNCTUATION.sub(gap, text)
