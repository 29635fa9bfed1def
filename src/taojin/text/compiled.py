"""Compile kernels and build tables once per version of the source, not once per process or checkout."""

import functools
import inspect
import unicodedata
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import UserProvidedCacheLocator

from taojin.hashing import PACKAGE, hash_source, hash_values
from taojin.paths import replacing, user_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, Any]


@functools.cache
def _source_hash(folder: Path) -> str:
    return hash_source([folder])


def _cache_folder(function: Callable[..., Any]) -> Path:
    """A kernel may call kernels in its own folder and in `text`, so both name its cache."""
    own = Path(inspect.getfile(function)).parent
    return user_cache() / hash_values(_source_hash(own), _source_hash(PACKAGE / "text"))


def _variant() -> str:
    return "checked" if numba.config.BOUNDSCHECK else "fast"


class SourceHashLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """numba's own cache misses edits to a callee in another file, and starts empty in every DVC experiment."""

    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._cache_path = str(_cache_folder(py_func) / _variant())

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "SourceHashLocator":
        return cls(py_func, py_file)


def kernel(function: Function) -> Function:
    """Compile `function` with numba on first use. It checks no bounds, except under the tests."""
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{SourceHashLocator.__name__}"
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual


def inline(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it, which spares the reference counting of its arrays."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def stored_table(*libraries: str) -> Callable[[Function], Function]:
    """Keep on disk the array that a slow function builds from its arguments and these libraries."""

    def decorate(build: Function) -> Function:
        @functools.cache
        @functools.wraps(build)
        def load(*arguments: object) -> Array:
            key = hash_values(arguments, [version(name) for name in libraries], unicodedata.unidata_version)
            path = _cache_folder(build) / f"{build.__name__}-{key}.npy"
            if not path.exists():
                with replacing(path) as partial, partial.open("wb") as file:
                    np.save(file, build(*arguments))
            return np.load(path)

        return cast(Function, load)

    return decorate


@kernel
def _nothing() -> None:
    pass


def start_compiler() -> bool:
    """Set numba up now, so that forked workers inherit it. Return whether the kernels have yet to be compiled."""
    is_first_time = not _cache_folder(start_compiler).joinpath(_variant()).exists()
    _nothing()
    return is_first_time
