"""Every named test set in one file, which is built once and which all processes map into memory."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.decontaminate.codes import TOO_GENERIC, Coded, encode
from taojin.stages.decontaminate.fields import Item
from taojin.stages.decontaminate.items import read_items
from taojin.stages.decontaminate.params import DecontaminateParams
from taojin.stages.decontaminate.seeds import Index, build_index
from taojin.stages.reading.discovery import discover
from taojin.stages.reading.table import without_surrogates
from taojin.text import pii

_BATCH = 20_000


class Library(NamedTuple):
    searchable: Index
    labels: pa.StructArray
    """Each item's `test_set`, `test_item` and `_test_question`."""
    contents: str
    """JSON: for each test set, its items, and how many others were `generic` or `unreadable`."""


def named_files(patterns: list[str]) -> dict[str, Path]:
    try:
        return discover(patterns) if patterns else {}
    except TaojinError as error:
        raise TaojinError(str(error).replace("The input", "decontaminate.benchmarks:", 1)) from None


def build_library(params: DecontaminateParams, path: Path) -> None:
    files = named_files(params.benchmarks)
    contents: dict[str, Counter[str]] = defaultdict(Counter)
    usable, batches, labels = set(), [], []
    for batch in batched(_entries(files, params, contents), _BATCH, strict=False):
        named = _with_masked([(source, item) for _, source, item in batch])
        batches.append(encode([item for _, item in named]))
        labels.append(_labels(named))
        for (file, source, _), traits in zip(batch, batches[-1].traits.tolist(), strict=False):
            contents[source]["generic" if traits & TOO_GENERIC else "items"] += 1
            if not traits & TOO_GENERIC:
                usable.add(file)
    for pattern in params.benchmarks:
        if usable.isdisjoint(file.resolve() for file in discover([pattern]).values()):
            raise TaojinError(
                f"The test set {pattern} has no items to look for: they are unreadable, or too short to tell from "
                "ordinary text. If its fields have unusual names, set decontaminate.question_field and choice_fields."
            )
    coded = Coded(*map(np.concatenate, zip(*batches, strict=True)))
    del batches
    arrays = {name: pa.array(values) for name, values in build_index(coded)._asdict().items()}
    arrays |= {"labels": pa.concat_arrays(labels), "contents": pa.array([json.dumps(contents)])}
    row = pa.record_batch(
        {name: pa.LargeListArray.from_arrays([0, len(values)], values) for name, values in arrays.items()}
    )
    with replacing(path) as partial, pa.ipc.new_file(str(partial), row.schema) as writer:
        writer.write(row)


@lru_cache(maxsize=1)
def open_library(path: Path) -> Library:
    row = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
    index = Index(*(row[name].values.to_numpy() for name in Index._fields))
    return Library(index, row["labels"].values, row["contents"].values[0].as_py())


def _entries(
    files: dict[str, Path], params: DecontaminateParams, contents: dict[str, Counter[str]]
) -> Iterator[tuple[Path, str, Item]]:
    for name, path in files.items():
        file = path.resolve()
        for source, item in read_items(name, path, params):
            if item is None:
                contents[source]["unreadable"] += 1
            else:
                yield file, source, item


def _with_masked(named: list[tuple[str, Item]]) -> list[tuple[str, Item]]:
    """The items, and then those with personal data again, as the safety stage would leave them."""
    texts = _array([[item.question, *item.choices] for _, item in named], pa.list_(pa.large_string()))
    masked, counts = pii.mask_all(texts.flatten())
    changed = np.unique(texts.value_parent_indices().to_numpy()[counts.any(axis=1)])
    copies = []
    for at, parts in zip(
        changed, pa.ListArray.from_arrays(texts.offsets, masked).take(changed).to_pylist(), strict=True
    ):
        source, item = named[at]
        copies.append((source, item._replace(question=parts[0], choices=parts[1:])))
    return named + copies


def _labels(named: list[tuple[str, Item]]) -> pa.StructArray:
    kind = pa.struct({"test_set": pa.string(), "test_item": pa.string(), "_test_question": pa.large_string()})
    return _array([(source, item.id, " / ".join([item.question, *item.choices])) for source, item in named], kind)


def _array(values: Sequence[object], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array(without_surrogates(values), kind)
