"""The manual: its examples run, its links lead somewhere, and it names everything that the source has."""

import ast
import importlib.util
import pkgutil
import re
import shutil
from dataclasses import fields

import pytest

from pytest_traceeval import Kind
from pytest_traceeval.checks.answers import NAMES
from pytest_traceeval.cli import commands
from pytest_traceeval.findings import TRAITS
from pytest_traceeval.suites.reading.case_fields import FIELDS
from pytest_traceeval.suites.settings import loading as settings
from pytest_traceeval.suites.settings import subject_tables, tables
from pytest_traceeval.values.limits import Limits
from tests.doc_blocks import DOCS, follow, text_of
from tests.gate.checkout import Checkout
from tests.project import CHECKOUT

PACKAGE = CHECKOUT / "pytest_traceeval"
PAGES = {path.relative_to(DOCS).as_posix(): path.read_text("utf-8") for path in sorted(DOCS.rglob("*.md"))}
WITH_EXAMPLES = [page for page, text in PAGES.items() if re.search("^```(console|pycon)", text, re.MULTILINE)]


def prose(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.DOTALL | re.MULTILINE)


def quoted(page):
    """The first word of each span of code."""
    return set(re.findall(r"`([^`\s]+)[^`\n]*`", prose(text_of(f"{page}.md"))))


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_a_reader_who_follows_the_page_sees_what_it_shows(project, monkeypatch, page):
    text = PAGES[page]
    if elsewhere := re.search(r"<!-- tested by (\S+) -->", text):
        assert page.rpartition("/")[2] in (CHECKOUT / elsewhere[1]).read_text()
        return
    for need in " ".join(re.findall(r"<!-- needs: (.*?) -->", text)).split():
        if not (shutil.which(need) or importlib.util.find_spec(need)):
            pytest.skip(f"{need} is not installed")
    Checkout(project, monkeypatch)
    follow(project, text)


def finding_names():
    """Each name that `Finding` is called with, and each text that has the form of a kind's."""
    names = set(NAMES.values())
    for path in PACKAGE.rglob("*.py"):
        source = path.read_text()
        names |= set(re.findall(r'"((?:layout|trace)-[a-z]+)"', source)) - {"trace-dataset"}
        for node in ast.walk(ast.parse(source)) if "findings import" in source else ():
            if (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", "") in ("Finding", "note")
                and node.args
            ):
                names |= {node.args[0].value} if isinstance(node.args[0], ast.Constant) else set()
    assert {name for name in names if not name.startswith(("layout-", "trace-"))} <= TRAITS.keys()
    return names | TRAITS.keys()


def test_the_findings_listed_are_those_of_the_source():
    first_cells = " ".join(re.findall(r"^\| ([^|]*)", text_of("findings.md"), re.MULTILINE))
    assert set(re.findall(r"`([a-z-]+)`", first_cells)) == finding_names()


def test_every_setting_flag_and_command_is_listed():
    classes = (
        tables.Scope,
        tables.Explained,
        tables.Declaration,
        tables.Condition,
        tables.Exploration,
        Limits,
    )
    keys = {*settings._SUITE_KEYS, *subject_tables._SORTS, *subject_tables.OPTIONS, "fields", "variants"}
    keys |= {field.name for table in classes for field in fields(table)} - {"from_flags"}
    flags = re.findall(r'"(--traceeval-[a-z-]+)"', (PACKAGE / "plugin/flags.py").read_text())
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert flags and {*keys, *flags, *names, "traceeval_snapshots"} - quoted("configuration") == set()


def test_every_field_of_a_case_and_part_of_a_kind_is_listed():
    assert set(FIELDS) - quoted("case-files") == set()
    assert {part.name for part in fields(Kind)} - quoted("writing") == set()


@pytest.mark.parametrize("page", [*(f"../{path.name}" for path in sorted(CHECKOUT.glob("*.md"))), *PAGES])
def test_every_link_leads_to_a_file_and_its_heading(page):
    path = DOCS / page
    for file, anchor in re.findall(
        r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", prose(path.read_text("utf-8"))
    ):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target.read_text("utf-8")), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_index_and_the_sites_menu_lead_to_every_page():
    assert set(re.findall(r'"(\S+\.md)"', (CHECKOUT / "zensical.toml").read_text())) == PAGES.keys()
    assert PAGES.keys() - set(re.findall(r"\]\(([\w./-]+)\)", PAGES["index.md"])) == {"index.md"}
