"""The one exception that users are meant to read, and the failures that become it."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_STORAGE_CLIENTS = ("aiobotocore", "aiohttp", "botocore", "fsspec", "s3fs")


class TaojinError(Exception):
    """Something the user can put right. The message says what, in a line or two, and needs no traceback."""


def missing_extra(library: str, extra: str) -> TaojinError:
    return TaojinError(f"This needs {library}. In taojin's folder, run: pip install -e '.[{extra}]'")


def store_failure(place: object, error: Exception) -> TaojinError:
    return TaojinError(f"Cannot use {place}: {str(error).rstrip('.') or type(error).__name__}.")


@contextmanager
def explaining_storage(place: object) -> Iterator[None]:
    """Name the cause when a disk is full or an object store fails, while working on `place`."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise TaojinError(
                f"The disk is full, so {place} is unfinished. Make room and run again; finished shards are kept."
            ) from None
        causes = (type(each).__module__.partition(".")[0] for each in (error, error.__cause__))
        if any(cause in _STORAGE_CLIENTS for cause in causes):
            raise store_failure(place, error) from None
        raise
