"""Find the question, choices and answer in one record of a test set."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from taojin.stages.decontaminate.params import DecontaminateParams
from taojin.stages.decontaminate.words import WORDS
from taojin.stages.reading.dialogues import canonical

_LETTERS = "abcdefghij"
_LETTER_FIELDS = ("{}", "option_{}", "option{}", "choice_{}", "choice{}", "选项{}", "選項{}")
LABEL = re.compile(r"(?<![A-Za-z\d])(?:[(（]([A-J])[)）]|([A-J])[.．、:：)）])")
ANSWER = re.compile(r"(?:^|\s)[【\[]?(?:(?:正确|参考)?答案|answer)[】\]:：]", re.IGNORECASE)


class Item(NamedTuple):
    id: str
    question: str
    choices: list[str]
    answer: str


def item_of(record: dict[str, Any], line: int, params: DecontaminateParams) -> Item | None:
    named = (params.question_field, tuple(params.choice_fields), params.answer_field)
    ids, questions, choice_fields, answers = _fields(tuple(record), *named)
    if not (question := _first(record, questions)):
        return None
    choices = [text for field in choice_fields for text in _strings(record[field])]
    if len(choices) == 1:  # all in one cell
        choices = _split(choices[0])[1] or choices[0].splitlines()
    elif choices and all(map(LABEL.match, choices)):
        choices = [LABEL.sub("", choice, count=1) for choice in choices]
    answer = _first(record, answers)
    if not choices:
        question, *stated = ANSWER.split(question, maxsplit=1)
        question, choices = _split(question)
        answer = answer or "".join(stated)
    return Item(_first(record, ids) or str(line), question, choices, answer)


@lru_cache(maxsize=1024)
def _fields(
    fields: tuple[str, ...], question: str | None, choices: tuple[str, ...], answer: str | None
) -> tuple[list[str], ...]:
    """The fields that may hold the id, the question, the choices and the answer."""
    known = {canonical(str(field)): field for field in fields}

    def present(*names: str) -> list[str]:
        return [known[canonical(name)] for name in names if canonical(name) in known]

    def find(given: str | None, kind: str) -> list[str]:
        return present(given) if given else present(*WORDS[kind].split())

    lettered = (present(*takewhile(known.__contains__, map(form.format, _LETTERS))) for form in _LETTER_FIELDS)
    usual = find(None, "choices")[:1] or next((found for found in lettered if len(found) > 1), [])
    return find(None, "id"), find(question, "question"), present(*choices) or usual, find(answer, "answer")


def _first(record: dict[str, Any], fields: list[str]) -> str:
    return next((text for field in fields for text in _strings(record[field])), "")


def _strings(value: object, depth: int = 0) -> list[str]:
    """The texts in a value: ARC has `{"text": [...], "label": [...]}`, and others `{"A": ..., "B": ...}`."""
    if isinstance(value, str):
        return [value] if value.strip() else []
    if isinstance(value, dict):
        value = value.get("text") or value.get("stem") or list(value.values())
        return _strings(value, depth + 1) if depth < 4 else []
    if isinstance(value, list | tuple):
        return [text for inner in value for text in _strings(inner, depth + 1)] if depth < 4 else []
    return [str(value)] if isinstance(value, int | float) and value == value else []


def _split(text: str) -> tuple[str, list[str]]:
    """Separate choices that are written into the text, labelled from A to at least C."""
    labels: list[re.Match[str]] = []
    for label in LABEL.finditer(text) if "C" in text else ():
        position = _LETTERS.index((label[1] or label[2]).lower())
        if position == len(labels) or position == 0:
            labels[position:] = [label]
    stops = [label.start() for label in labels[1:]] + [len(text)]
    choices = [text[label.end() : stop].strip() for label, stop in zip(labels, stops, strict=False)]
    # 点A、B、C is a list of names, and has nothing between its labels.
    return (text[: labels[0].start()], choices) if len(choices) > 2 and all(choices) else (text, [])
