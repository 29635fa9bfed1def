"""Find the numbers of one kind, given the forms in which it is written and the words that announce it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from taojin.text.pii import context
from taojin.text.pii.context import Span, pattern
from taojin.text.pii.figures import is_figure

_LIST_SEPARATOR = pattern(r" {0,3}(?:[/,;、|或和及-]|或者|or|and) {0,3}|[ \t]{1,4}|\.(?=1[3-9]\d{9})")
# Every group of a long row of fours would start a candidate. A list of cards is read from its first one.
_NOT_AMID_FOURS = r"(?!(?<=\d{4}[ -]\d{4}[ -])\d{4}[ -]\d{4}[ -]\d{4})"
_NOT_DIGIT = pattern(r"[^\dx]")


@dataclass(frozen=True)
class Form:
    """One way to write a number."""

    shape: str  # a pattern that both `re` and RE2 can read
    is_valid: Callable[[str], bool] = bool  # given the digits alone
    needs_cue: bool = False
    is_cue: bool = False  # for the numbers listed after it, as a landline is for local ones
    is_distinctive: bool = False  # too unlikely by chance for neighbouring numbers to cast doubt on it
    is_unmistakable: bool = False  # after its cue, whatever follows; distinctive forms and cues are so too
    sequel: str = ""  # what must follow, if not simply the end of the digits


class NumberFinder:
    """Reads numbers a list at a time, because one number's neighbour would otherwise look like a table cell."""

    def __init__(self, cue: str, *forms: Form) -> None:
        self._cue = context.ending(cue)
        ends = [form.sequel or r"\D|$" for form in forms]
        shapes = [f"(?:{form.shape})(?={end})" for form, end in zip(forms, ends, strict=True)]
        self._forms = list(zip(forms, map(pattern, shapes), strict=True))
        self._start = pattern(rf"(?=[\d(+])(?<!\d){_NOT_AMID_FOURS}(?:{'|'.join(dict.fromkeys(shapes))})")
        leads = {True: f"(?:{cue})", False: r"(?:\D|\b|^)"}
        hints = (f"{leads[form.needs_cue]}(?:{form.shape})(?:{end})" for form, end in zip(forms, ends, strict=True))
        self.hint = "|".join(hints)

    def find(self, text: str) -> Iterator[Span]:
        at = 0
        while match := self._start.search(text, at):
            at = match.start() + 1
            if not self._number(text, match.start(), cued=True):  # no cue could help, and cues are slow to find
                continue
            cued = context.precedes(self._cue, text, match.start())
            if self._may_start(text, match.start(), cued) and (found := self._list(text, match.start(), cued)):
                if cued or not _is_table_row(text, found):
                    yield from (span for _, span in found)
                _, (_, at) = found[-1]

    def _may_start(self, text: str, start: int, cued: bool) -> bool:
        if context.has_other_label(text, start):  # 身份证号 ends like 许可证号, so a cue as near as the label wins
            return context.precedes(self._cue, text, start, look=10)
        return cued or not context.starts_inside(text, start) or context.is_list_item(text, start)

    def _list(self, text: str, at: int, cued: bool) -> list[tuple[Form, Span]]:
        found = []
        while item := self._number(text, at, cued):
            found.append(item)
            form, (_, end) = item
            if not (separator := _LIST_SEPARATOR.match(text, end)):
                break
            at, cued = separator.end(), cued or form.is_cue
        return found

    def _number(self, text: str, at: int, cued: bool) -> tuple[Form, Span] | None:
        for form, shape in self._forms:
            if (
                (cued or not form.needs_cue)
                and (match := shape.match(text, at))
                and form.is_valid(_NOT_DIGIT.sub("", match[0]))
                and not _is_something_else(text, form, match.span(), cued)
            ):
                return form, match.span()
        return None


def _is_something_else(text: str, form: Form, span: Span, cued: bool) -> bool:
    if not cued:
        return context.is_quantity(text, span[1]) or context.ends_inside(text, *span) or is_figure(text, *span)
    return not (form.is_unmistakable or form.is_distinctive or form.is_cue) and context.is_quantity(text, span[1])


def _is_table_row(text: str, found: list[tuple[Form, Span]]) -> bool:
    if any(form.is_distinctive for form, _ in found):
        return False
    spaced = all(" " in text[start:end] for _, (start, end) in found)
    return context.in_table(text, found[0][1][0], found[-1][1][1], spaced)
