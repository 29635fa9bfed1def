"""Names by any Hugging Face token classifier. Each text is read on its own, so that no other can change its result."""

import functools
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from taojin.errors import TaojinError
from taojin.text.compiled import Array

_PERSON = re.compile(r"(?:([BIESLUM])[-_])?(?:per|person|name|nr|(?:first|last|given|sur|middle)_?name)", re.IGNORECASE)
# A character seldom makes more than one token, so a piece fits the usual 512.
_PIECE = re.compile(r".{1,400}\Z|.{100,400}[。！？\n]|.{100,400}[\s，]|.{1,400}", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLACEHOLDER = re.compile(r"<[A-Z_]+>")
_LATIN = re.compile(r"[A-Za-zÀ-ž]{2}")


@functools.cache
def _load(name: str) -> tuple[Any, Any, dict[int, str]]:
    """The tokenizer, the model, and for each label of a person its place in the name: B, I and so on."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model: Any = transformers.AutoModelForTokenClassification.from_pretrained(name, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise TaojinError(f"Cannot load the names model {name}: {str(error).splitlines()[0]}") from None
    labels = {number: _PERSON.fullmatch(label) for number, label in model.config.id2label.items()}
    places = {number: (match[1] or "I").upper() for number, match in labels.items() if match}
    if not places:
        raise TaojinError(f"The names model {name} has no label for people, such as B-PER.")
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval(), places


def find_names(data: Array, offsets: Array, model: str) -> Iterator[tuple[int, int, int]]:
    """The start and end of each name in bytes, and the text that it is in."""
    for row, (at, end) in enumerate(pairwise(offsets.tolist())):
        # The replacement character is as long in UTF-8 as a lone surrogate.
        text = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", bytes(data[at:end]).decode("utf-8", "surrogatepass"))
        for piece in _PIECE.findall(_PLACEHOLDER.sub(lambda match: " " * len(match[0]), text)):
            for start, stop in _spans(piece, model):
                yield at + len(piece[:start].encode()), at + len(piece[:stop].encode()), row
            at += len(piece.encode())


def _spans(piece: str, name: str) -> list[list[int]]:
    import torch

    tokenizer, model, places = _load(name)
    if not any(map(str.isalpha, piece)):
        return []
    inputs = tokenizer(piece, return_offsets_mapping=True, return_tensors="pt", truncation=True)
    ranges = inputs.pop("offset_mapping")[0].tolist()
    with torch.inference_mode():
        labels = model(**inputs.to(model.device)).logits[0].argmax(-1).tolist()
    spans: list[list[int]] = []
    is_open = False
    for (start, end), label in zip(ranges, labels, strict=True):
        start += len(piece[start:end]) - len(piece[start:end].lstrip())
        if start == end:
            continue
        place = places.get(label)
        if start > 0 and _LATIN.match(piece, start - 1):  # a word's first token speaks for the rest
            place = "I" if is_open else None
        if place and is_open and place not in "BSU" and piece[spans[-1][1] : start] in ("", " "):
            spans[-1][1] = end
        elif place and (not spans or start >= spans[-1][1]):
            spans.append([start, end])
        is_open = place is not None
    return spans
