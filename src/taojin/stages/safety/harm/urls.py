"""Block lists of sites, and of pages under them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from taojin.text.harm.lists import lines

_HOSTS_FILE = re.compile(r"^(?:0\.0\.0\.0|127\.0\.0\.1|::1?)\s+")
_URL = re.compile(r"(?:[a-z][a-z\d+]*://|//|\|\||\*?\.)?(?:[^/?#@\s]*@)?([^/?#:^\s]*)(?::\d*)?(/[^#^\s]*)?")
_IN_TEXT = re.compile(r"(?<![a-z\d-])[a-z\d-]++(?:\.[a-z\d-]++)++(?::\d++)?(?:/[\w./%?=&~+-]*+)?", re.ASCII | re.I)
_STEP = re.compile(r"[/?&]|$")
_MOST_STEPS = 8  # of a host's labels and of a path's parts, which bounds the work on an endless address


def _split(url: str) -> tuple[str, str]:
    found = _URL.match(unicodedata.normalize("NFKC", url).strip().lower())
    host, path = found.groups("") if found else ("", "")
    if not host.isascii():
        labels = host.split(".")[-_MOST_STEPS:]
        host = ".".join(part if part.isascii() else "xn--" + part[:63].encode("punycode").decode() for part in labels)
    return host.strip("."), path.rstrip("/.")


class BlockList:
    """An entry blocks its host and that host's subdomains; with a path, only the pages under it."""

    def __init__(self, paths: Iterable[Path]) -> None:
        entries = (entry for path in paths for line in lines(path) for entry in _HOSTS_FILE.sub("", line).split())
        self._entries = {host.removeprefix("www.") + path for host, path in map(_split, entries) if host}

    def entry_for(self, url: str) -> str | None:
        host, path = _split(url)
        labels = host.split(".")[-_MOST_STEPS:]
        ends = [step.start() for step, _ in zip(_STEP.finditer(path), range(_MOST_STEPS), strict=False)]
        candidates = (".".join(labels[i:]) + path[:end] for i in range(len(labels)) for end in ends)
        return next((each for each in candidates if each in self._entries), None)

    def found_in(self, text: str) -> Iterator[tuple[str, int]]:
        """Each entry that an address in the text falls under, and where."""
        for address in _IN_TEXT.finditer(text):
            # A bare ending, such as `top`, would match `window.top` and `self.top`.
            if (entry := self.entry_for(address[0])) and "." in entry:
                yield entry, address.start()
