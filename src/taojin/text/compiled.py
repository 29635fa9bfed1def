"""Compile kernels and build tables once per version of the source, not once per process or checkout."""

import functools
import importlib
import inspect
import sys
import unicodedata
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, UserProvidedCacheLocator
from numba.core.runtime import rtsys

from taojin.hashing import PACKAGE, hash_values
from taojin.paths import replacing, user_cache
from taojin.text.reach import hash_reachable

type Array = np.ndarray[Any, Any]


@functools.cache
def _cache_folder(source: str) -> Path:
    """numba freezes callees and constants into a kernel, so all that its module can reach names its cache."""
    # This module's own imports only find and write the cache.
    return user_cache() / hash_reachable(Path(source), PACKAGE, leaf=Path(__file__))


def _kernel_folder(source: str) -> Path:
    return _cache_folder(source) / ("checked" if numba.config.BOUNDSCHECK else "fast")


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """numba's own cache misses edits to a callee in another file, and starts empty in every DVC experiment."""

    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._cache_path = str(_kernel_folder(py_file))

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> _Locator:
        return cls(py_func, py_file)


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler. Compiled code needs only the runtime."""
        rtsys.initialize(target_context)
        _import_array_math()
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@functools.cache
def _import_array_math() -> None:
    """Kernels that sum an array need this module. It would import SciPy's BLAS, which takes a sixth of a second."""
    blocks_scipy = sys.modules.setdefault("scipy.linalg", None) is None  # type: ignore[arg-type]
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        if blocks_scipy:
            del sys.modules["scipy.linalg"]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` with numba on first use. It checks no bounds, except under the tests."""
    return _compile(function, counts_references=True)


def lean[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that neither makes nor returns an array. It counts no references, which can take a fifth of the time."""
    return _compile(function, counts_references=False)


def _compile[Function: Callable[..., Any]](function: Function, counts_references: bool) -> Function:
    # Without the GIL, a long kernel does not stall the threads that renew a lock or watch a parent.
    compiled = numba.njit(error_model="numpy", nogil=True, _nrt=counts_references)(function)
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_Locator.__name__}"
    try:
        compiled._cache = _Cache(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual
    return cast(Function, compiled)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A small `lean` function that only kernels call, and that is compiled into each of them."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", _nrt=False)(function))


def stored_table[Function: Callable[..., Any]](*libraries: str) -> Callable[[Function], Function]:
    """Keep on disk the array that a slow function builds from its arguments and these libraries."""

    def decorate(build: Function) -> Function:
        @functools.cache
        @functools.wraps(build)
        def load(*arguments: object) -> Array:
            key = hash_values(arguments, [version(name) for name in libraries], unicodedata.unidata_version)
            path = _cache_folder(inspect.getfile(build)) / f"{build.__name__}-{key}.npy"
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
    is_first_time = not _kernel_folder(__file__).exists()
    _nothing()
    return is_first_time
