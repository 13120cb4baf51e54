"""Running `traceeval explore` in this process, on a suite with an old and a new subject."""

import contextlib
import io
import json
import os
import re
import shutil
import textwrap
from dataclasses import dataclass

import pytest

from pytest_traceeval.cli import main
from tests.project import CHECKOUT

FULL = bool(os.environ.get("TRACEEVAL_FULL"))
"""Whether to search at the sizes that docs/guides/explore.md states, which takes minutes."""

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


@dataclass
class Exploration:
    ret: int
    out: str
    err: str

    @property
    def finds(self):
        """The smallest input, by finding name."""
        blocks = re.findall(r"^(\S+)  .*?^  Smallest input[^\n]*\n((?:    [^\n]*\n)+)", self.out, re.M | re.S)
        return {name: json.loads(text) for name, text in blocks}

    def count(self, words):
        """The number that stands before these words."""
        return int(re.search(rf"([\d,]+) {words}", self.out)[1].replace(",", ""))


def explore(*args, suite="s", seed=0):
    out, err = io.StringIO(), io.StringIO()
    seeded = [] if seed is None or "--from" in args else ["--seed", str(seed)]
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        ret = main(["explore", str(suite), *seeded, *map(str, args)])
    return Exploration(ret, out.getvalue(), err.getvalue())


def pair(project, new, old="return x", inputs=([1, 2, 3],), settings="", repeat=1):
    """The suite `s`, whose subjects are `def f(x): NEW` and `def f(x): OLD`."""
    tables = f'subject = "candidate"\n{textwrap.dedent(settings)}\n[subjects.old]\npython = "old:f"\n'
    cases = [{"id": f"c{number}", "input": value} for number, value in enumerate(inputs)]
    project.suite(new, {"cases.json": cases} if cases else {}, tables, repeat=repeat)
    project.write("cases/s/old.py", "def f(x):\n" + textwrap.indent(textwrap.dedent(old), "    ") + "\n")


def saved(project, name="s"):
    return {file: json.loads(data) for file, data in project.tree(f"cases/{name}/found").items()}


def copy_suite(project, name, edit=lambda settings: settings):
    """One of this repository's suites, with its runs, and with its settings edited."""
    for folder in ("cases", "snapshots"):
        if (CHECKOUT / folder / name).is_dir():
            shutil.copytree(CHECKOUT / folder / name, project.path / folder / name)
    settings = project.path / "cases" / name / "traceeval.toml"
    settings.write_text(edit(settings.read_text()))


def nodes_of(graph):
    return [node for child in graph.get("children", []) for node in (child, *nodes_of(child))]
