"""What is ignored or scrubbed is written nowhere."""

import base64
import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path

import pytest

from tests.gate.checkout import Checkout

SETTINGS = """
ignore = ["$.password", "$.pin"]
scrub = [{{ match = "sk-[a-z0-9]+" }}, {{ match = "tok[a-z0-9]+", path = "$.session" }}{}]
"""
SUBJECT = """
import sys
value = "plan" + "ted"
output = dict(name=x + "{}", password=value + "1", header="sk-" + value, session="tok" + value, port="p80")
output["pin"] = 7654320 + 1
if x == "raises":
    raise ValueError(output["header"])
print(output, file=sys.stderr)
return output
"""
REPORTS = [f"--traceeval-{name}=out/{name}" for name in ("html", "markdown", "pending")]


def contents(path):
    yield (data := path.read_bytes())
    for packed in re.findall(rb"[A-Za-z0-9+/]{40,}=*", data):
        for unpack in (bytes, gzip.decompress, zlib.decompress, lambda one: zlib.decompress(one, -15)):
            with suppress(ValueError, OSError, EOFError, zlib.error):
                yield unpack(base64.b64decode(packed))


def holding(project, value):
    folders = (project.path, Path(f"{project.path}.cache"))
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if path.suffix != ".pyc" and any(value in one for one in contents(path))]


@pytest.mark.parametrize("args", [(), pytest.param(("-n", "1"), marks=pytest.mark.slow)])
def test_no_file_that_a_session_writes_holds_a_hidden_value(project, monkeypatch, args):
    project.suite(SUBJECT.format(""), {"a.json": {"input": "a"}}, SETTINGS.format(""))
    project.approve("--traceeval-freeze=v1", *args)
    Checkout(project, monkeypatch).commit()
    project.subject(SUBJECT.format("-visible"))
    project.write("cases/s/b.json", {"input": "raises"})
    run = project.run(
        *REPORTS, "--junitxml=out/junit", "--traceeval-against=v1", "--traceeval-scope=*", *args
    )
    project.write("out/json", run.report)
    assert {path.name for path in holding(project, b"a-visible")} >= {"html", "json", "junit", "pending.json"}
    assert (holding(project, b"planted"), "planted" in run.out) == ([], False)
    assert holding(project, b"7654321") == []


def test_a_rule_that_is_added_after_a_freeze_applies_to_the_frozen_run(project):
    project.suite(SUBJECT.format(""), {"a.json": {"input": "a"}}, SETTINGS.format(""))
    project.approve("--traceeval-freeze=v1")
    project.settings(
        'preserve = { v1 = ["*"] }' + SETTINGS.format(', { match = "p[0-9]+", numbered = false }')
    )
    project.subject(SUBJECT.format("").replace("p80", "p81"))
    project.approve()


def test_settle_does_not_show_a_hidden_value_that_comes_back_elsewhere(project):
    case = {"a.json": {"input": "a", "settle": True}}
    project.suite("return {'name': x, 'password': 'plan' + 'ted'}", case, 'ignore = "$.password"')
    run = project.run("-vv", *REPORTS)
    assert ("unsettled" in run.failing["a"], holding(project, b"planted"), "planted" in run.out) == (
        True,
        [],
        False,
    )
