import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from pytest_traceeval.checks.portability import cause_in_key, cause_in_output, check_portable
from pytest_traceeval.values.cleaning.scrub import rule, scrub
from tests.cli.calling import traceeval

FAST = "--traceeval-in-process"


@pytest.fixture
def moved(project):
    """Runs a copy of the project from another folder."""

    def run(*args):
        # Under this name, its modules are forgotten after each run, as the project's are.
        copy = shutil.copytree(project.path, f"{project.path}-elsewhere", dirs_exist_ok=True)
        return project.run(copy, "--import-mode=importlib", *args)

    return run


def test_the_checkouts_path_is_noted_named_elsewhere_and_cured_by_its_scrub(project, moved):
    project.suite("return f'read\\n{__file__}'", {"a.json": {"input": 0}})
    project.run(FAST)
    assert "machine-specific (note)  a  The output holds the checkout" in traceeval("review", "--list").out
    assert "machine-specific" in project.approve(FAST).notes["a"]
    assert project.run(FAST).notes == {}
    told = moved(FAST).finding("a", "unapproved-change")["message"]
    assert f"the checkout's path was {project.path}." in told and 'match = "project-path"' in told
    told = moved(FAST, "--traceeval-subject=candidate").finding("a", "unapproved-change")["message"]
    assert "Only the machine differs" in told and "--snapshot-update" not in told

    project.settings('scrub = [{ match = "project-path" }]')
    assert "machine-specific" not in project.approve(FAST).notes["a"]
    assert project.stored() == {"a": "read\n<project-path>/cases/s/subject.py"}
    assert moved(FAST).ret == 0


def test_a_fixtures_key_that_holds_the_path_is_noted_and_named_elsewhere(project, moved):
    source = """
        import pytest
        @pytest.mark.parametrize("p", [1], ids=[__file__])
        def test_a(traceeval, p): traceeval.check(1)
    """
    project.write("test_a.py", source)
    assert ["machine-specific" in names for names in project.approve().notes.values()] == [True]
    assert "Only the checkout's path in its key differs" in json.dumps(moved().report)


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        (
            {"/ci/x/a": "/Users/b/.rc"},
            {"/home/me/p/a": "/home/me/.rc"},
            "was /ci/x and the home folder was /Users/b",
        ),
        (["/ci/x/a", 1], ["/home/me/p/a", 2], None),
        (["/ci/x/a", "/ci/y/a"], ["/home/me/p/a", "/home/me/p/a"], None),
        ("/home/me/p/old/a", "/home/me/p/a", None),
        (["<timestamp-1>", "<timestamp-1>"], ["<timestamp-1>", "<timestamp-2>"], "`numbered = false`"),
    ],
)
def test_a_cause_is_named_only_where_it_is_all_that_differs(monkeypatch, before, after, cause):
    monkeypatch.setenv("HOME", "/home/me")
    told = cause_in_output(before, after, Path("/home/me/p"), "s.toml")
    assert cause in told if cause else not told


@pytest.mark.parametrize(
    ("text", "noted"), [("a\n/app/x", 1), ("/apple", 0), ("/my/app", 0), ("/home/me", 1), ("/home/meg", 0)]
)
def test_a_path_that_only_starts_or_ends_alike_is_not_this_machines(monkeypatch, text, noted):
    monkeypatch.setenv("HOME", "/home/me")
    assert len(list(check_portable("a", text, Path("/app"), "s.toml"))) == noted


def test_times_that_are_only_sometimes_equal_pass_without_their_numbers(project):
    body = "f.n = getattr(f, 'n', 0) + 1\nreturn ['2020-01-01 10:00:00', f'2020-01-01 10:00:0{f.n % 2}']"
    project.suite(body, {"a.json": {"input": 0}}, 'scrub = [{ match = "timestamp" }]', repeat=2)
    told = project.run().finding("a", "nondeterminism")["message"]
    assert "`numbered = false`" in told and "belongs in `scrub`" not in told
    project.settings('scrub = [{ match = "timestamp", numbered = false }]', repeat=2)
    project.approve(FAST)
    assert project.stored() == {"a": ["<timestamp>", "<timestamp>"]}


def test_keys_keep_their_numbers_so_that_no_member_is_lost():
    assert scrub([rule(r"k\d", numbered=False)], {"k1": "k1", "k2": 2}) == {
        "<match-1>": "<match>",
        "<match-2>": 2,
    }


def test_a_path_beyond_ascii_is_found_in_a_key_though_pytest_escapes_it():
    key, rootdir = r"test_a.py::test_a[/srv/zo\xeb/\u5e97/a.txt]", Path("/srv/zoë/店")
    assert [finding.name for finding in check_portable(key, 1, rootdir, "")] == ["machine-specific"]
    assert "Only the checkout's path" in cause_in_key(key, ["test_a.py::test_a[/ci/shop/a.txt]"], rootdir)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT%H:%M",
        "r_%Y%m%d.csv",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%B %d, %Y",
        "%d %b %Y",
        "%c",
        "%s",
    ],
)
def test_todays_date_is_noted_however_it_is_spelt_and_another_day_is_not(form, tmp_path):
    def notes(moment):
        return [one.name for one in check_portable("a", [f"on {moment:{form}}"], tmp_path, "settings")]

    assert notes(datetime.now()) == ["machine-specific"]
    assert notes(datetime.now() - timedelta(days=800)) == []
