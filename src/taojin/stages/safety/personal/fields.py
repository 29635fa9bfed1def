"""Mask personal data in a record's other fields, at any depth: in strings, keys, and numbers with a telling name."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.store import fields
from taojin.store.documents import where_changed
from taojin.text.compiled import Array
from taojin.text.pii.json_texts import keep_valid

type Mask = Callable[[pa.Array], tuple[pa.Array, Array]]
type Rewrite = Callable[[str], str]

# A key that says what its value is stands in for the cue word that running text would have.
_CUES = {
    "phone: ": r"(?:tele|cell|mobile)?phone|mobile|tel|fax|(?:.*(?:电话|手机)|联系方式)",
    "id card: ": r"id_?card|sfz|身份证",
    "bank card: ": r"(?:bank|credit|debit)_?card|card(?=_?n)|银行卡|卡号",
    "passport: ": r"passport|护照",
    "ssn: ": r"ssn",
    "wechat: ": r"wechat|weixin|微信",
    "qq: ": r"qq",
    "ip: ": r"ip(?:_?addr(?:ess)?)?",
    "secret: ": r"(?:api|access|secret)_?key|secret|token|password",
}
_KEY = re.compile(
    rf"(?:^|[_ .-]|(?-i:(?<=[a-z])(?=[A-Z])))(?:{'|'.join(f'({keys})' for keys in _CUES.values())})"
    r"[_ -]?(?:number|num|no|id|号码?)?s?\d?\Z",
    re.IGNORECASE,
)
# The cue also holds for the members of an object, but for those that are named as something else.
_OTHER_KEY = re.compile(
    r"(?:time|timestamp|date|_at|created|updated|count|views|price|amount|size|level|sales|model|sku"
    r"|时间|日期|价格|[数销]量|型号)\Z",
    re.IGNORECASE,
)
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())
_LONGEST_KEY = 40


def mask_field(column: pa.Array, name: str, mask: Mask) -> tuple[pa.Array, Array] | None:
    """The edit to `column` and the count of each kind per row, or None if it needs no edit."""
    cue = _cue(name)
    if fields.is_text(column.type) and not cue:
        masked, counts = mask(column)
    elif cue or _may_hold_values(column.type):
        masked, counts = _mask_values(column, cue, mask)
    else:
        return None
    return (where_changed(masked, counts.sum(axis=1) > 0), counts) if counts.any() else None


def _cue(key: object) -> str:
    match = _KEY.search(key) if isinstance(key, str) and len(key) <= _LONGEST_KEY else None
    return list(_CUES)[match.lastindex - 1] if match and match.lastindex else ""


def _member_cue(key: object, outer: str) -> str:
    return _cue(key) or ("" if outer and _OTHER_KEY.search(str(key)) else outer)


def _may_hold_values(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _may_hold_values(kind.value_type)
    if kind in _BYTES:
        return True
    inner = (kind.field(i) for i in range(kind.num_fields))
    return kind == fields.JSON or fields.is_text(kind) or any(_cue(f.name) or _may_hold_values(f.type) for f in inner)


def _mask_values(column: pa.Array, cue: str, mask: Mask) -> tuple[pa.Array, Array]:
    """Walk the values twice: to gather their strings for one call of `mask`, and to put its results back."""
    values, is_json = fields.to_values(column), column.type == fields.JSON
    strings: list[str] = []
    offsets = [0]

    def gather(text: str) -> str:
        strings.append(text)
        return text

    for value in values:
        _rewrite(value, cue, gather, is_json)
        offsets.append(len(strings))
    masked, per_string = mask(pa.array(strings, pa.large_string()))
    counts = np.diff(np.pad(per_string, ((1, 0), (0, 0))).cumsum(axis=0, dtype=np.int32)[offsets], axis=0)
    for row in np.flatnonzero(counts.any(axis=1)):
        results = iter(masked[offsets[row] : offsets[row + 1]].to_pylist())
        values[row] = _rewrite(values[row], cue, _taking(results), is_json)
    return (fields.to_column(values, column.type) if counts.any() else column), counts


def _taking(results: Iterator[str]) -> Rewrite:
    return lambda _: next(results)


def _rewrite(value: Any, cue: str, rewrite: Rewrite, is_json: bool) -> Any:
    """`value` with every string in it rewritten. Outside JSON, the types and a struct's keys must stay."""
    if isinstance(value, str):
        masked = rewrite(cue + value).removeprefix(cue)
        return keep_valid(value, masked) if cue else masked  # behind its cue, it did not look like JSON
    if isinstance(value, bytes):
        try:
            text = value.decode()
        except UnicodeDecodeError:  # a picture or the like
            return value
        return _rewrite(text, cue, rewrite, is_json).encode()
    if isinstance(value, list):
        return [_rewrite(item, cue, rewrite, is_json) for item in value]
    if isinstance(value, tuple):  # an entry of an Arrow map
        return _rewrite(value[0], "", rewrite, is_json), _rewrite(
            value[1], _member_cue(value[0], cue), rewrite, is_json
        )
    if isinstance(value, dict):
        members: dict[str, Any] = {}
        for key, member in value.items():
            new_key = rewrite(key) if is_json else key
            if new_key in members:  # two keys became one placeholder
                new_key = f"{new_key} {len(members) + 1}"
            members[new_key] = _rewrite(member, _member_cue(key, cue), rewrite, is_json)
        return members
    if cue and isinstance(value, int | float) and value % 1 == 0:
        digits = str(int(value))
        if (masked := _rewrite(digits, cue, rewrite, is_json)) != digits:
            return masked if is_json else 0
    return value
