"""The `traceeval` command. It has a subcommand for each job other than running the tests."""

import argparse
import ast
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path

from ..errors import TraceevalError
from ..values.text.one_line import printable
from .interrupts import no_interrupt_lost

# pytest's exit codes.
INTERRUPTED = 2
USAGE_ERROR = 4


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return the exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 gets escapes for users' text, and not a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with no_interrupt_lost():
            args = _parsed(list(sys.argv[1:] if argv is None else argv))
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


def _parsed(words: list[str]) -> argparse.Namespace:
    """Parse the command line. Only the command that it names is imported, so that each starts quickly."""
    parser = argparse.ArgumentParser(prog="traceeval", description="To run the gate itself, use pytest.")
    parser.add_argument("--version", action="version", version=metadata.version("pytest-traceeval"))
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for file in sorted(Path(__file__).with_name("commands").glob("[a-z]*.py")):
        text = ast.get_docstring(ast.parse(file.read_bytes())) or ""
        choices.add_parser(file.stem, help=text.partition("\n")[0], description=text)
    name = next((word for word in words if not word.startswith("-")), "")
    if command := choices.choices.get(name):
        module = import_module(f"{__name__}.commands.{name}")
        module.add_arguments(command)
        command.set_defaults(run_command=module.run)
        if "--" in words and command.get_default("pytest_arguments") is not None:
            command.set_defaults(pytest_arguments=words[words.index("--") + 1 :])
            words = words[: words.index("--")]
    return parser.parse_args(words)
