"""Time taojin, and print Markdown tables. docs/speed.md gives the method.

DATA holds four JSON Lines files, plain or compressed:

    zh.jsonl      Chinese documents, in a field `text`
    en.jsonl      English documents
    posts.jsonl   short posts
    pages.jsonl   English web pages, in a field `html`

A peer is a command that cleans the JSONL file {input} into the new folder {out}. {language} becomes zh or en, and
{html} becomes --html for web pages.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import cleaning
import interfaces
import scale
from bench import Bench, adopt_orphans

PARTS = {
    part.__name__: part
    for part in (
        cleaning.peers,
        cleaning.inputs,
        cleaning.formats,
        cleaning.options,
        interfaces.interfaces,
        interfaces.workbench,
        interfaces.questions,
        scale.sizing,
        scale.shapes,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"))
    parser.add_argument("--workers", type=int, default=os.process_cpu_count())
    parser.add_argument("--small-mb", type=float, default=10)
    parser.add_argument("--large-mb", type=float, default=100, help="or all that DATA holds of a kind")
    parser.add_argument("--workbench-mb", type=float, default=1000)
    ways = ("clean", "python", "repro", "exp")
    parser.add_argument("--cold", nargs="*", choices=ways, default=["clean", "repro"], help="each compiles anew")
    parser.add_argument("--language-model", metavar="NAME", help="also time quality.neural with this model")
    options = parser.parse_args()
    adopt_orphans()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for kind in ("zh", "en", "pages"):  # compiles the kernels, if this installation has yet to
            bench.clean(bench.input(kind, 1).path)
        for name in options.parts:
            began = time.monotonic()
            PARTS[name](bench)
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
