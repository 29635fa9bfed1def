"""The parser, the commands that do work, and how errors end."""

import argparse
import gc
import os
import sys
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from taojin.cli.labelling import add_labelling
from taojin.cli.questions import add_questions, add_settings
from taojin.engine.process import prepare, spare_pandas
from taojin.errors import TaojinError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="taojin", description="Clean text corpora for training language models.")
    parser.add_argument("--version", action="version", version=f"taojin {version('taojin')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    clean = commands.add_parser("clean", help="clean files into a run folder; needs no workbench")
    clean.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, folder or glob, also as an s3:// URL")
    clean.add_argument(
        "--out", required=True, metavar="RUN", help="the run folder; what is still valid there is reused"
    )
    add_settings(clean)
    clean.add_argument("--only", metavar="STAGE,...", help="the stages to run besides ingest and export")
    clean.add_argument("--workers", type=int, metavar="N", help="processes to use (default: one per core)")
    clean.set_defaults(command=_clean)

    add_questions(commands)
    add_labelling(commands)

    init = commands.add_parser("init", help="make a new workbench, with git, DVC and the sample")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(command=_init)

    params = commands.add_parser("params", help="print every parameter with its default and meaning")
    params.add_argument("preset", nargs="?", metavar="PRESET", help="light, strict, cautious, gopher or fineweb")
    params.set_defaults(command=_params)

    stage = commands.add_parser("stage", help="run one stage of a workbench; DVC calls this")
    stage.add_argument("name", metavar="NAME")
    stage.set_defaults(command=_stage)
    return parser


def _clean(arguments: argparse.Namespace) -> None:
    began = time.monotonic()
    from taojin.stages.params import parse_settings

    settings = parse_settings(arguments.set)
    spare_pandas()
    from taojin.analysis.summary import summary
    from taojin.api import clean
    from taojin.paths import as_path

    inputs = arguments.inputs[0] if len(arguments.inputs) == 1 else map(as_path, arguments.inputs)
    options = {"params_file": arguments.params, "only": arguments.only, "workers": arguments.workers}
    run = clean(inputs, arguments.out, params=settings, progress=True, **options)
    print(summary(run, run.folder.report, time.monotonic() - began))


def _init(arguments: argparse.Namespace) -> None:
    from taojin.workbench.init import init

    print(init(arguments.folder))


def _params(arguments: argparse.Namespace) -> None:
    from taojin.stages.params import default_yaml, read_file_or_preset

    print(default_yaml(read_file_or_preset(arguments.preset) if arguments.preset else {}), end="")


def _stage(arguments: argparse.Namespace) -> None:
    from taojin.workbench.runner import run_dvc_stage

    run_dvc_stage(arguments.name)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.command(arguments)
    except TaojinError as error:
        print(f"taojin: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"taojin: {error.strerror or error}{f': {error.filename}' if error.filename else ''}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("taojin: Interrupted. Run again to go on from the finished shards.", file=sys.stderr)
        return 130
    return 0


def entry() -> int:
    """The `taojin` command: `main`, in a process of its own."""
    prepare()
    status = main()
    if "torch" not in sys.modules:  # its bindings would report every object as leaked
        gc.freeze()  # or Python would walk every imported object once more on its way out
    return status
