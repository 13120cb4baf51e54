"""The core's manual: its examples run, and it names everything that the source has.

A page is a session in one project. A block after "`PATH`:" is written to that file, and one after "`PATH`
holds:" must equal it. In a console block, each command must exit 0 or as its "# exit N" says, and print the
lines below it.
"""

import ast
import json
import pkgutil
import re
import shlex
import subprocess
from dataclasses import fields

import pytest

from pytest_traceeval import Kind
from pytest_traceeval.checks.answers import NAMES
from pytest_traceeval.cli import commands
from pytest_traceeval.findings import LEAK
from pytest_traceeval.suites import settings, subject_tables, suite
from pytest_traceeval.suites.entries import FIELDS
from pytest_traceeval.values.limits import Limits
from tests.cli.calling import traceeval
from tests.gate.checkout import Checkout
from tests.project import CHECKOUT

DOCS, PACKAGE = CHECKOUT / "docs", CHECKOUT / "pytest_traceeval"
PAGES = [
    "configuration",
    "case-files",
    "subjects",
    "approving",
    "store",
    "review",
    "declaring",
    "reports",
    "kinds",
]
BLOCK = re.compile(r"(?:^([^\n]*)\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (DOCS / f"{page}.md").read_text()


def quoted(page):
    """The first word of each span of code."""
    return set(re.findall(r"`([^`\s]+)[^`\n]*`", re.sub(r"```.*?```", "", text_of(page), flags=re.DOTALL)))


def run(project, line):
    program, *args = shlex.split(line, comments=True)
    if program == "pytest":
        done = project.pytester.runpytest_inprocess(*args, "-p", "no:hypothesispytest")
        return done.ret, f"{done.stdout}\n{done.stderr}"
    if program == "traceeval":
        return traceeval(*args)
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_do_what_the_page_says(project, monkeypatch, page):
    Checkout(project, monkeypatch)
    blocks = BLOCK.findall(text_of(page))
    assert 0 < 2 * len(blocks) == text_of(page).count("```")
    for lead, language, body in blocks:
        if language == "console":
            for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                line, *printed = step.splitlines()
                code, out = run(project, line)
                assert code == int(line.partition("# exit ")[2] or 0), f"{line}\n{out}"
                assert [one for one in printed if one not in out] == [], f"{line}\n{out}"
        elif lead.endswith(" holds:"):
            assert json.loads((project.path / lead.split("`")[1]).read_text()) == json.loads(body)
        else:
            project.write(re.fullmatch(r"`(.+)`:", lead)[1], body)


def finding_names():
    """Each name that `Finding` is called with, and each text that has the form of a kind's."""
    names = {LEAK, *NAMES.values()}
    for path in PACKAGE.rglob("*.py"):
        source = path.read_text()
        names |= set(re.findall(r'"((?:layout|trace)-[a-z]+)"', source)) - {"trace-dataset"}
        for node in ast.walk(ast.parse(source)) if "Finding(" in source else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Finding" and node.args:
                names |= {node.args[0].value} if isinstance(node.args[0], ast.Constant) else set()
    return names


def test_the_findings_listed_are_those_of_the_source():
    first_cells = " ".join(re.findall(r"^\| ([^|]*)", text_of("findings"), re.MULTILINE))
    assert set(re.findall(r"`([a-z-]+)`", first_cells)) == finding_names()


def test_every_setting_flag_and_command_is_listed():
    tables = (suite.Scope, suite.Explained, suite.Declaration, suite.Condition, suite.Exploration, Limits)
    keys = {*settings._SUITE_KEYS, *subject_tables._SORTS, *subject_tables.OPTIONS, "fields", "variants"}
    keys |= {field.name for table in tables for field in fields(table)} - {"from_flags"}
    flags = re.findall(r'"(--traceeval-[a-z-]+)"', (PACKAGE / "plugin/flags.py").read_text())
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert flags and {*keys, *flags, *names, "traceeval_snapshots"} - quoted("configuration") == set()


def test_every_field_of_a_case_and_part_of_a_kind_is_listed():
    assert set(FIELDS) - quoted("case-files") == set()
    assert {part.name for part in fields(Kind)} - quoted("kinds") == set()


@pytest.mark.parametrize("page", [*PAGES, "findings"])
def test_a_link_to_a_section_finds_its_heading(page):
    for target, anchor in re.findall(r"\]\((?:([\w-]+)\.md)?#([\w-]+)\)", text_of(page)):
        headings = re.findall(r"^#+ (.*)", text_of(target or page), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
