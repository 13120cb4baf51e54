"""The text of a new suite's files."""

import json
from pathlib import Path
from typing import Any

from ...errors import TraceevalError
from .inputs import Inputs
from .subjects import ADAPTER, Starter

_HEAD = """\
# Each case is called ten times. It must give the same output every time, and that output must be
# the expected one, or else the approved one.
vary = true  # the calls differ in time zone, locale, terminal width, home folder and umask
"""
_EXAMPLE_SUBJECT = """
[subjects.candidate]
python = "subject:run"             # a function from JSON to JSON; this folder is on the import path
# command = ["./engine"]           # or a process a call: JSON on stdin, JSON on stdout
# server = ["node", "engine.mjs"]  # or a long-lived process: a line in, a line out
"""
_EXAMPLE_PROGRAM = '''\
"""The program under test. Replace it with a call to your own."""


def run(text: str) -> dict[str, object]:
    words = text.lower().split()
    if not words:
        raise ValueError("there is no word in the text")
    return {"slug": "-".join(words), "words": len(words)}
'''
_EXAMPLE_CASES = """\
[
  {"id": "two-words", "input": "Hello World", "expected": {"slug": "hello-world", "words": 2}},
  {"id": "extra-spaces", "input": "  a   b ", "expected": {"slug": "a-b", "words": 2}},
  {"id": "blank", "input": " ", "error": true}
]
"""
_STUB = '''\
"""The program under test. Replace it with a call to your own."""

from pathlib import Path


def run(path: str) -> str:
    return {}
'''
FIRST_CASES = "inputs.json"


def suite_files(folder: Path, subject: Starter | None, inputs: Inputs | None) -> dict[Path, str]:
    """Return the text of each file. An example stands in for a subject or inputs that are not given."""
    settings, files = _HEAD, {}
    if inputs and "pattern" in inputs.settings:
        settings += _keys(inputs.settings)
    elif inputs:
        form = subject.input_form if subject else "$dir" if inputs.are_folders else "$file"
        settings += _keys(inputs.settings) + "\n[fields]\n" + _keys({"input": form})
    elif subject:
        case = json.dumps({"id": "first", "input": subject.sample}, ensure_ascii=False)
        files[FIRST_CASES] = f"[\n  {case}\n]\n"
    if subject:
        settings += "\n[subjects.candidate]\n" + _keys(subject.table)
        files |= {f"{ADAPTER}.py": subject.adapter} if subject.adapter else {}
    elif inputs:
        settings += _EXAMPLE_SUBJECT
        read = 'Path(path).read_text(encoding="utf-8")'
        listed = '" ".join(sorted(one.name for one in Path(path).iterdir()))'
        files["subject.py"] = _STUB.format(listed if inputs.are_folders else read)
    else:
        settings += _EXAMPLE_SUBJECT
        files = {"subject.py": _EXAMPLE_PROGRAM, "titles.json": _EXAMPLE_CASES}
    try:
        settings.encode()
    except UnicodeEncodeError:
        raise TraceevalError("an argument is not valid UTF-8, so TOML cannot hold it") from None
    return {folder / name: text for name, text in {"traceeval.toml": settings, **files}.items()}


def _keys(table: dict[str, Any]) -> str:
    """Return a table as lines of TOML. JSON's strings and lists are valid TOML too."""
    lines = []
    for key, value in table.items():
        members = (
            {f"{key}.{name}": one for name, one in value.items()} if isinstance(value, dict) else {key: value}
        )
        lines += [f"{name} = {json.dumps(one, ensure_ascii=False)}\n" for name, one in members.items()]
    return "".join(lines)
