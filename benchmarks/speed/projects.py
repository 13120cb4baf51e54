"""The projects that are timed: one small program, tested in each tool's own way."""

import json
from pathlib import Path

PROGRAM = """\
import time

def summarise(record):
    values = sorted(record["values"])
    return {"name": record["name"].upper(), "low": values[0], "high": values[-1], "values": values}

def huge(record):
    return [
        {"id": f"n{n}", "x": n * 1.5, "y": n % 977, "label": f"node number {n}", "ports": [1, 2]}
        for n in range(112000)
    ]

def slow(record):
    end = time.process_time() + 0.02
    while time.process_time() < end:
        pass
    return summarise(record)
"""
_HEAD = """\
import json, pathlib, pytest
from program import summarise

CASES = json.loads(pathlib.Path(__file__).with_suffix(".data").read_text())
"""
_EACH = '@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])\n'
_TEN_CALLS = """\
    output = summarise(case["input"])
    for _ in range(9):
        assert summarise(case["input"]) == output
"""
TESTS = {
    "floor": "import pytest\n@pytest.mark.parametrize('case', range(PER_FILE))\ndef test(case):\n    pass\n",
    "syrupy": f"{_HEAD}{_EACH}def test(case, snapshot):\n{_TEN_CALLS}    assert output == snapshot\n",
    "syrupy JSON": (
        f"from syrupy.extensions.json import JSONSnapshotExtension\n{_HEAD}{_EACH}def test(case, snapshot):\n"
        f"{_TEN_CALLS}    assert output == snapshot(extension_class=JSONSnapshotExtension)\n"
    ),
    "pytest-regressions": (
        f"{_HEAD}{_EACH}def test(case, data_regression):\n{_TEN_CALLS}    data_regression.check(output)\n"
    ),
}


def cases(start: int, number: int) -> str:
    inputs = (
        {"name": f"record {n}", "values": [n * k % 97 for k in (3, 5, 7, 11)]}
        for n in range(start, start + number)
    )
    return json.dumps(
        [{"id": f"c{start + index}", "input": one} for index, one in enumerate(inputs)], indent=1
    )


def _start(folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\npythonpath = .\n")
    (folder / "program.py").write_text(PROGRAM)


def of_tests(folder: Path, tool: str, files: int, per_file: int) -> Path:
    _start(folder)
    for file in range(files):
        (folder / f"test_{file}.py").write_text(TESTS[tool].replace("PER_FILE", str(per_file)))
        if tool != "floor":
            (folder / f"test_{file}.data").write_text(cases(file * per_file, per_file))
    return folder


def of_cases(
    folder: Path, files: int, per_file: int, function: str = "summarise", settings: str = ""
) -> Path:
    _start(folder)
    suite = folder / "cases" / "s"
    suite.mkdir(parents=True)
    (suite / "traceeval.toml").write_text(f'{settings}\n[subjects.program]\npython = "program:{function}"\n')
    for file in range(files):
        (suite / f"f{file}.json").write_text(cases(file * per_file, per_file))
    return folder


def of_suites(folder: Path, number: int) -> Path:
    """A project of many suites, each with two cases."""
    _start(folder)
    for index in range(number):
        suite = folder / "cases" / f"s{index}"
        suite.mkdir(parents=True)
        (suite / "traceeval.toml").write_text('[subjects.program]\npython = "program:summarise"\n')
        (suite / "f.json").write_text(cases(0, 2))
    return folder


def twins(prefix: str, number: int) -> str:
    """A file of cases that all have one input."""
    one = {"name": "twin", "values": [1]}
    return json.dumps([{"id": f"{prefix}{index}", "input": one} for index in range(number)])
