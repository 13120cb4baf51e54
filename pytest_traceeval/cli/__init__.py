"""The `traceeval` command: what is not a test run."""

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module, metadata

from ..errors import TraceevalError
from ..values.text.one_line import printable
from . import commands
from .interrupts import no_interrupt_lost

# pytest's exit codes.
INTERRUPTED = 2
USAGE_ERROR = 4


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return the exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 gets escapes for users' text, and not a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="traceeval", description="To run the gate itself, use pytest.")
    parser.add_argument("--version", action="version", version=metadata.version("pytest-traceeval"))
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        text = module.__doc__ or ""
        command = choices.add_parser(found.name, help=text.partition("\n")[0], description=text)
        module.add_arguments(command)
        command.set_defaults(run_command=module.run)
    try:
        args = _parsed(parser, list(sys.argv[1:] if argv is None else argv), choices.choices)
        with no_interrupt_lost():
            return int(args.run_command(args))
    except SystemExit as stop:
        return USAGE_ERROR if stop.code else 0
    except TraceevalError as error:
        print("traceeval:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has gone; keep Python from flushing to it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return INTERRUPTED


def _parsed(
    parser: argparse.ArgumentParser, words: list[str], by_name: Mapping[str, argparse.ArgumentParser]
) -> argparse.Namespace:
    """For a command that has `pytest_arguments`, those are the words after `--`."""
    command = by_name.get(words[0]) if "--" in words else None
    if not command or command.get_default("pytest_arguments") is None:
        return parser.parse_args(words)
    args = parser.parse_args(words[: words.index("--")])
    args.pytest_arguments = words[words.index("--") + 1 :]
    return args
