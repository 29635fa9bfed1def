"""What the training scripts share: their arguments, and reading a data set."""

import argparse
import json
from pathlib import Path
from typing import Any

import pyarrow as pa

from taojin.hashing import PACKAGE


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and training/")
    parser.add_argument("--out", type=_folder, default=PACKAGE / "models", help="a folder; by default, the package's")
    return parser


def _folder(name: str) -> Path:
    Path(name).mkdir(parents=True, exist_ok=True)
    return Path(name)


def read(path: Path) -> list[dict[str, Any]]:
    """The rows of a JSON Lines file. A name with no ending stands for `NAME.jsonl.zst`."""
    with pa.input_stream(path if path.suffix else f"{path}.jsonl.zst") as file:
        return [json.loads(line) for line in file.read().splitlines() if line]
