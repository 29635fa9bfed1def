"""The command line: parse, call, print. Heavy imports wait until a command needs them."""

from taojin.cli.program import entry, main

__all__ = ["entry", "main"]
