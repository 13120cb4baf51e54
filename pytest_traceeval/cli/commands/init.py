"""Write a small working suite into this project.

It overwrites nothing.
"""

import argparse
import shlex
from pathlib import Path

from ...errors import TraceevalError
from ...values.text import printable
from ..project import configuration

_FILES = {
    "traceeval.toml": """\
# Each case is called ten times. It must give the same output every time, and that output must be
# the expected one, or else the approved one.

[subjects.candidate]
python = "subject:run"             # a function from JSON to JSON; this folder is on the import path
# command = ["./engine"]           # or a process a call: JSON on stdin, JSON on stdout
# server = ["node", "engine.mjs"]  # or a long-lived process: a line in, a line out
""",
    "subject.py": '''\
"""The program under test. Replace it with a call to your own."""


def run(text: str) -> dict[str, object]:
    words = text.lower().split()
    if not words:
        raise ValueError("there is no word in the text")
    return {"slug": "-".join(words), "words": len(words)}
''',
    "titles.json": """\
[
  {"id": "two-words", "input": "Hello World", "expected": {"slug": "hello-world", "words": 2}},
  {"id": "extra-spaces", "input": "  a   b ", "expected": {"slug": "a-b", "words": 2}},
  {"id": "blank", "input": " ", "error": true}
]
""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("cases/example"), help="default: cases/example"
    )


def run(args: argparse.Namespace) -> int:
    folder: Path = args.folder
    if taken := [
        str(folder / name) for name in _FILES if (folder / name).exists() or (folder / name).is_symlink()
    ]:
        raise TraceevalError(
            f"{taken[0]} exists, so nothing was written. Name another folder: traceeval init cases/NAME"
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in _FILES.items():
            with open(folder / name, "x", encoding="utf-8") as file:
                file.write(content)
            print(f"Wrote {printable(str(folder / name))}")
    except OSError as error:
        raise TraceevalError(f"{error.filename} cannot be written: {error.strerror}") from None
    rootdir, ini = configuration(folder.absolute())
    paths = ini.get("testpaths", [])
    paths = shlex.split(paths) if isinstance(paths, str) else paths
    if paths and not any(folder.absolute().is_relative_to(rootdir / path) for path in paths):
        print(
            f"\nAdd {printable(str(folder))} to pytest's `testpaths`, or plain `pytest` will not run this "
            "suite."
        )
    print(f"\nNext: pytest {printable(shlex.quote(str(folder)))}")
    return 0
