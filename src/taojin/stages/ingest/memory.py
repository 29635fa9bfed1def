"""Records from Python enter as a file, so that they are hashed, cached and read like any other input."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.reading.dialogues import canonical
from taojin.stages.reading.shapes import ID_NAMES
from taojin.stages.reading.table import without_surrogates
from taojin.store.fields import to_column, to_json
from taojin.store.folder import RunFolder
from taojin.store.parquet import write_table


def save_records(source: Any, folder: RunFolder) -> Path:
    """A record with no id of its own gets its position in the list, or its label in the DataFrame's index."""
    with folder.locked():  # another run may be reading the file of that name
        return _save(source, folder)


def _save(source: Any, folder: RunFolder) -> Path:
    if not isinstance(source, list):
        path = folder.scratch / "dataframe.parquet"
        write_table(_to_arrow(source), path)
        return path
    path = folder.scratch / "list.jsonl"
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for position, item in enumerate(source):
            record = dict(item) if isinstance(item, Mapping) else {"text": item}
            file.write(to_json(record if _has_id(record) else {"id": position, **record}) + "\n")
    return path


def _has_id(names: Any) -> bool:
    return any(canonical(str(name)) in ID_NAMES for name in names)


def _to_arrow(frame: Any) -> pa.Table:
    if not hasattr(frame, "index"):
        return pa.table(frame)  # an Arrow table, or anything that can become one
    frame = frame.to_frame("text") if frame.ndim == 1 else frame
    if frame.columns.has_duplicates:
        raise TaojinError(f"The DataFrame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}.")
    columns = {} if _has_id(frame.columns) else {"id": pa.array(map(str, frame.index), pa.string())}
    for name, values in frame.items():
        with suppress(pa.ArrowException, TypeError):  # Arrow has no type for intervals, complex or sparse numbers
            # Objects may mix types, which Arrow would refuse or coerce.
            if values.dtype != object and _is_plain((typed := pa.array(values, from_pandas=True)).type):
                columns[str(name)] = typed
                continue
        items = [None if gap else item for item, gap in zip(values.tolist(), values.isna(), strict=True)]
        items = [item.tolist() if isinstance(item, np.generic | np.ndarray) else item for item in items]
        columns[str(name)] = to_column(without_surrogates(items))
    return pa.table(columns)


def _is_plain(kind: pa.DataType) -> bool:
    return not isinstance(kind.value_type if pa.types.is_dictionary(kind) else kind, pa.BaseExtensionType)
