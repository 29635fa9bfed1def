"""Settings for a process that does nothing but taojin's work. Call `prepare` before the heavy imports."""

import contextlib
import ctypes
import gc
import os
import sys
import time

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -2, -3, -8  # from glibc's malloc.h
_MB = 1 << 20
_RELEASE_SECONDS = 4  # of CPU; seldom, because the pages that it needs again must be zeroed
_released_at = 0.0


def prepare() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would only spin: the parallelism is ours
    gc.set_threshold(100_000)  # imports and parsing make many objects and next to no cycles
    # Each shard needs the same few large buffers as the last. Keep them, rather than have them zeroed page by page.
    with contextlib.suppress(OSError, AttributeError):  # not glibc
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        for option, size in ((_M_TRIM_THRESHOLD, 256 * _MB), (_M_TOP_PAD, 16 * _MB), (_M_MMAP_THRESHOLD, 32 * _MB)):
            mallopt(option, size)
        mallopt(_M_ARENA_MAX, 1)  # or each thread that talks to a worker would keep such buffers too
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def release_free_memory() -> None:
    """Call between tasks. Small survivors split the heap's free blocks, so that it would grow with every shard."""
    global _released_at
    if abs(time.process_time() - _released_at) >= _RELEASE_SECONDS:  # a fork starts the clock again
        _released_at = time.process_time()
        with contextlib.suppress(OSError, AttributeError):  # not glibc
            ctypes.CDLL("libc.so.6").malloc_trim(0)


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_pandas() -> None:
    """Arrow imports pandas to ask if its first list is a Series. After a refusal it asks again only when it must."""
    import pyarrow as pa

    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(refusal)
