"""The commands that ask a question of finished runs."""

import argparse
import json
from collections.abc import Callable
from functools import partial
from typing import Any

import taojin

type Ask = Callable[[argparse.Namespace], Any]

_RUN_HELP = "a run folder, a DVC experiment, a git revision, or `workspace`"


def add_question(commands: Any, name: str, purpose: str, ask: Ask, runs: str | None = None) -> argparse.ArgumentParser:
    """A command that takes a run, or with `runs="+"` several, and prints the answer that `ask` gives."""
    parser = commands.add_parser(name, help=purpose, description=purpose)
    parser.add_argument("run", metavar="RUN", nargs=runs, help=_RUN_HELP)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(command=lambda arguments: _print(ask(arguments), arguments.json))
    return parser


def add_questions(commands: Any) -> None:
    question = partial(add_question, commands)
    explain = question("explain", "follow one record through the stages", lambda a: taojin.explain(a.run, a.id))
    explain.add_argument("id", metavar="ID")

    sweep = question("sweep", "try values of a threshold on stored signals", _sweep)
    sweep.add_argument("key", metavar="KEY")
    sweep.add_argument("values", nargs="+", metavar="VALUE")
    sweep.add_argument("--all-ids", action="store_true", help="in JSON, list every id that changes sides, not 20")

    question("compare", "set two or more runs side by side", lambda a: taojin.compare(*a.run), runs="+")

    ablate = question("ablate", "train a small language model on each run, and see which does best", _ablate, runs="+")
    ablate.add_argument(
        "--eval", action="append", default=[], metavar="FILE", help="text to score on; by default, some that all kept"
    )
    ablate.add_argument("--budget", type=int, metavar="CHARS", help="characters to train each model on (2000000)")
    ablate.add_argument("--seeds", type=int, metavar="N", help="models to train for each run (5)")

    costs = question("costs", "CPU time and storage per stage", lambda a: taojin.costs(a.run, a.cpu_hour, a.gb_month))
    costs.add_argument("--cpu-hour", type=float, metavar="PRICE", help="the price of one core for an hour")
    costs.add_argument("--gb-month", type=float, metavar="PRICE", help="the price of storing one GB for a month")

    add_settings(question("plan", "which stages a change would run again, and what they took", _plan))


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--params", metavar="FILE", help="a file like params.yaml, or a preset: light, strict, ...")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=YAML", help="e.g. language.keep=[zh]")


def _print(answer: Any, as_json: bool) -> None:
    print(json.dumps(answer.to_json(), ensure_ascii=False, indent=2) if as_json else answer)


def _sweep(arguments: argparse.Namespace) -> Any:
    from taojin.stages.params import parse_yaml

    values = [parse_yaml(value, f"The value {value}") for value in arguments.values]
    return taojin.sweep(arguments.run, arguments.key, values, **({"listed": None} if arguments.all_ids else {}))


def _ablate(arguments: argparse.Namespace) -> Any:
    return taojin.ablate(*arguments.run, eval=arguments.eval, budget=arguments.budget, seeds=arguments.seeds)


def _plan(arguments: argparse.Namespace) -> Any:
    from taojin.stages.params import parse_settings

    return taojin.plan(arguments.run, parse_settings(arguments.set), arguments.params)
