"""The commands that collect labels and use them."""

import argparse
from typing import Any

import taojin
from taojin.cli.questions import add_question


def add_labelling(commands: Any) -> None:
    review = add_question(commands, "review", "write a sample to mark in a spreadsheet, or read it back", _review)
    review.add_argument("--size", type=int, default=200, metavar="N", help="how many to draw (default: 200)")
    review.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives another sample")
    review.add_argument("--only", action="append", default=[], metavar="REASON", help="a reason, a stage, or `kept`")
    review.add_argument("--by", metavar="NAME", help="whose marks these are (default: git's user.name)")
    sheet = review.add_mutually_exclusive_group()
    sheet.add_argument("--out", metavar="FILE", help="an .xlsx or .csv file (default: in labels/sheets)")
    sheet.add_argument("--csv", action="store_true", help="write CSV in labels/sheets")
    sheet.add_argument("--read", metavar="FILE", help="save the marks in this spreadsheet as labels")

    tune = add_question(commands, "tune", "error rates and better thresholds, from labels", _tune)
    for parser in (review, tune):
        parser.add_argument("--labels", metavar="DIR", help="default: labels/ in the workbench, or beside the run")


def _tune(arguments: argparse.Namespace) -> Any:
    return taojin.tune(arguments.run, arguments.labels)


def _review(arguments: argparse.Namespace) -> Any:
    whose = {"labels": arguments.labels, "by": arguments.by}
    if arguments.read:
        return taojin.read_labels(arguments.run, arguments.read, **whose)
    sample = taojin.review(arguments.run, arguments.size, arguments.seed, arguments.only, **whose)
    sample.to_sheet(arguments.out, "csv" if arguments.csv else "xlsx")
    return sample
