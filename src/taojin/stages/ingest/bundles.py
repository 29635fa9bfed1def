"""Input files in bundles. A bundle's shards are cached under the names and checksums of its own files alone.

So other files can come and go, and a bundle that is in the cache is not read again.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.stages.reading.files import read_file
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Piece, pack
from taojin.store.checksums import Checked, stamp
from taojin.text.excerpt import excerpt


class InputFile(NamedTuple):
    name: str
    path: Path
    checked: Checked

    def require_unchanged(self) -> None:
        """Or the cache would hold new text under the old checksum."""
        if stamp(self.path) != self.checked.stamp:
            raise TaojinError(f"{excerpt(self.name)} changed while it was being read. Run again.")


class Bundle(NamedTuple):
    key: str
    files: list[InputFile]

    @classmethod
    def of(cls, files: list[InputFile], how: str) -> Bundle:
        """`how` names the way in which they are read."""
        return cls(hash_values(how, [(file.name, file.checked.checksum) for file in files]), files)

    @property
    def size(self) -> int:
        return sum(file.checked.stamp.size for file in self.files)

    def pieces(self, params: IngestParams) -> Iterator[Piece]:
        for file in self.files:
            for piece in read_file(file.name, file.path, params):
                file.require_unchanged()
                yield piece
            file.require_unchanged()

    def shards(self, pieces: Iterable[Piece], shard_bytes: int) -> Iterator[tuple[str, list[Piece]]]:
        """Each shard's cache key and pieces. The last key is marked, to tell a whole bundle from a killed run's."""
        shards, number = pack(pieces, shard_bytes), 0
        shard = next(shards, None)
        while shard is not None:
            following = next(shards, None)
            yield hash_values(self.key, number, following is None), shard
            shard, number = following, number + 1

    def cached_shards(self, cached: set[str]) -> list[str] | None:
        """The keys of its shards, if all are among `cached`."""
        keys: list[str] = []
        for number in count():
            if (last := hash_values(self.key, number, True)) in cached:
                return [*keys, last]
            keys.append(hash_values(self.key, number, False))
            if keys[-1] not in cached:
                break
        return None


def in_bundles(files: Iterable[InputFile], limit: int) -> Iterator[list[InputFile]]:
    """A large file is a bundle. Small ones share one of at most `limit` bytes, and their names decide where it ends.

    So a new file changes the bundle that it falls into, and seldom another.
    """
    bundle: list[InputFile] = []
    total = 0
    for file in files:
        size = max(file.checked.stamp.size, 1)
        is_large = size >= limit / 4
        if bundle and (is_large or total + size > limit):
            yield bundle
            bundle, total = [], 0
        bundle.append(file)
        total += size
        if is_large or int(hash_values(file.name)[:8], 16) / 16**8 < 2 * size / limit:
            yield bundle
            bundle, total = [], 0
    if bundle:
        yield bundle
