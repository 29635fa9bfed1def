"""A user's own rules: a pattern or a Python function gives a signal, which `min` and `max` bound."""

import math
import numbers
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field, model_validator

from taojin.errors import TaojinError
from taojin.paths import locate
from taojin.stages.section import DECIDES, Limit, OneOrMore, Section
from taojin.text.content.types import ContentType

PREFIX = "custom_"  # keeps the user's names apart from every stage's signals


def _name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("a rule's name should be one word of letters, digits and underscores")
    return name


def _pattern(pattern: str) -> str:
    try:
        matches_nothing = pc.match_substring_regex(pa.array([""]), pattern)[0].as_py()
    except pa.ArrowInvalid as error:
        raise ValueError(f"it should be an RE2 pattern ({str(error).partition(': ')[2]})") from None
    if matches_nothing:
        raise ValueError("it should match at least one character")
    return pattern


def _function(name: str) -> str:
    file, _, function = name.rpartition(":")
    if not file.endswith(".py") or not function.isidentifier():
        raise ValueError("it should look like my_rules.py:function")
    return name


RuleName = Annotated[str, AfterValidator(_name)]


class CustomRule(Section):
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    """An RE2 regular expression."""
    measure: Literal["count", "share"] = "count"
    """For a pattern: the number of matches, or the share of characters in them."""
    function: Annotated[str, AfterValidator(_function)] | None = None
    """file.py:function. It takes a text, and returns a number, or None where the rule does not apply."""
    types: Annotated[OneOrMore[ContentType], Field(min_length=1)] | None = None
    """The content types that the rule applies to. null: all."""
    min: Annotated[float | None, DECIDES] = None
    max: Annotated[float | None, DECIDES] = None
    meaning: Annotated[str | None, DECIDES] = None
    """What the report says of the rule."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.pattern is None) == (self.function is None):
            raise ValueError("a rule needs either `pattern` or `function`")
        if not {"min", "max"} & self.model_fields_set:
            raise ValueError("a rule needs `min` or `max`; `max: 0` drops every text that matches")
        return self

    def limits_named(self, name: str) -> Iterator[Limit]:
        source = f"Result of {self.function}." if self.function else f"{self.measure.title()} of your pattern."
        for side, bound in (("min", self.min), ("max", self.max)):
            if bound is not None:
                yield Limit(f"{side}_{PREFIX}{name}", bound, self.meaning or source)

    def file(self) -> Path | None:
        return locate(self.function.rpartition(":")[0]) if self.function else None

    def load(self, name: str) -> Callable[[str], Any]:
        path, wanted = self.file(), str(self.function).rpartition(":")[2]
        assert path is not None
        try:
            function = getattr(_module(path, path.read_bytes()), wanted, None)
        except (Exception, SystemExit) as error:
            raise TaojinError(f"rules.custom.{name}: loading {path} raised {_describe(error, path)}.") from None
        if not callable(function):
            raise TaojinError(f"rules.custom.{name}: {path} has no function {wanted}.")
        return function

    def signal(self, name: str, texts: pa.Array, types: pa.Array, ids: pa.Array) -> pa.Array:
        """A value for each text, or null where the rule does not apply."""
        rows = np.arange(len(texts))
        if self.types:
            rows = rows[pc.is_in(types, pa.array(self.types)).to_numpy(zero_copy_only=False)]
            texts, ids = texts.take(rows), ids.take(rows)
        values = np.full(len(types), np.nan)
        values[rows] = self._call(name, texts, ids) if self.function else self._match(texts)
        return pa.array(values, mask=np.isnan(values))

    def _match(self, texts: pa.Array) -> Any:
        def length_with(replacement: str) -> Any:
            return pc.utf8_length(pc.replace_substring_regex(texts, self.pattern, replacement)).to_numpy()

        if self.measure == "count":  # count_substring_regex would let ^ match again after each match
            return length_with("x") - length_with("")
        lengths = pc.utf8_length(texts).to_numpy()
        return (lengths - length_with("")) / np.maximum(lengths, 1)

    def _call(self, name: str, texts: pa.Array, ids: pa.Array) -> list[float]:
        function, values = self.load(name), []
        for text, document in zip(texts.to_pylist(), ids, strict=True):
            try:
                value = function(text)
            except (Exception, SystemExit) as error:
                raise self._failure(name, f"raised {_describe(error, self.file())}", document) from None
            if value is not None and (not isinstance(value, numbers.Real | np.bool_) or math.isinf(value)):
                raise self._failure(name, f"returned a {type(value).__name__}, not a finite number or None,", document)
            values.append(np.nan if value is None else float(value))
        return values

    def _failure(self, name: str, what: str, document: pa.Scalar) -> TaojinError:
        from taojin.text.excerpt import excerpt

        return TaojinError(f"rules.custom.{name}: {self.function} {what} on document {excerpt(str(document), 80)}.")


@cache
def _module(path: Path, source: bytes) -> ModuleType:
    """Cached by content, so that a notebook's kernel sees edits to the file."""
    module = ModuleType(f"taojin_rules_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module  # dataclasses look their module up
    exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return module


def _describe(error: BaseException, path: Path | None) -> str:
    """The kind of error and its line. Its message may quote the corpus, so that is left out."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    return type(error).__name__ + (f" at line {line}" if line else "")
