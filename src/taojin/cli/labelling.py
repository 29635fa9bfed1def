"""The commands that collect labels and use them."""

import argparse
from typing import Any

import taojin
from taojin.cli.questions import RUN_HELP, print_answer


def add_labelling(commands: Any) -> None:
    def command(name: str, purpose: str, ask: Any) -> Any:
        parser = commands.add_parser(name, help=purpose, description=purpose)
        parser.add_argument("run", metavar="RUN", help=RUN_HELP)
        parser.add_argument("--labels", metavar="DIR", help="default: labels/ in the workbench, or beside the run")
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.set_defaults(command=lambda arguments: print_answer(ask(arguments), arguments.json))
        return parser

    review = command("review", "write a sample to mark in a spreadsheet, or read the marks back", _review)
    review.add_argument("--size", type=int, default=200, metavar="N", help="how many to draw (default: 200)")
    review.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives another sample")
    review.add_argument("--only", action="append", default=[], metavar="REASON", help="a reason, a stage, or `kept`")
    review.add_argument("--by", metavar="NAME", help="whose marks these are (default: git's user.name)")
    sheet = review.add_mutually_exclusive_group()
    sheet.add_argument("--out", metavar="FILE", help="an .xlsx or .csv file (default: in labels/sheets)")
    sheet.add_argument("--csv", action="store_true", help="write CSV in labels/sheets")
    sheet.add_argument("--read", metavar="FILE", help="save the marks in this spreadsheet as labels")

    command("tune", "error rates and better thresholds, from labels", lambda a: taojin.tune(a.run, a.labels))


def _review(arguments: argparse.Namespace) -> Any:
    whose = {"labels": arguments.labels, "by": arguments.by}
    if arguments.read:
        return taojin.read_labels(arguments.run, arguments.read, **whose)
    sample = taojin.review(arguments.run, arguments.size, arguments.seed, arguments.only, **whose)
    sample.to_sheet(arguments.out, "csv" if arguments.csv else "xlsx")
    return sample
