"""The arguments that every training script takes."""

import argparse
from pathlib import Path

from taojin.hashing import PACKAGE


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and training/")
    parser.add_argument("--out", type=_folder, default=PACKAGE / "models", help="a folder; by default, the package's")
    return parser


def _folder(name: str) -> Path:
    Path(name).mkdir(parents=True, exist_ok=True)
    return Path(name)
