"""`parse`, on each thing that an output is compared with."""

import json
import re

import pytest

from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, Checkout, follow
from tests.gate.scene import quickly

JSON = 'parse = [{ as = "json" }]\n'
GOLDEN = 'files = "*.in"\ngolden = "{stem}.out"\nfields.input = "$text"\n'
CASE = {"a.json": {"input": 1}}


def gives(project, output):
    project.subject(f"return {output!r}")


def failing(project, *args):
    return project.run(*quickly(args)).failing.get("a")


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ('{"a":1}', '{"a": 1}', "json"),
        ("[1]\n[2]", "[ 1]\n[2]", "jsonl"),
        ("a,b", 'a,"b"', "csv"),
        ("a\nb\n", "b\na\n", "lines"),
        ("t=0.3 s", "t=0.30000000000000004 s", "numbers"),
    ],
)
def test_the_setting_that_a_failure_names_makes_it_pass_with_no_approval(project, before, after, name):
    project.suite(f"return {{'out': {before!r}}}", CASE)
    project.approve(*quickly())
    gives(project, {"out": after})
    setting = re.search(r"equal under (.*)\)", project.run(*quickly()).out)[1]
    assert f'as = "{name}"' in setting
    project.settings(setting.replace(" and ", "\n"))
    assert project.run(*quickly()).ret == 0
    gives(project, {"out": after.replace("a", "c").replace("2", "4").replace("0.3", "0.4")})
    assert failing(project) == ["unapproved-change"]


@pytest.mark.parametrize("against", ["approved", "run01"])
def test_a_stored_value_is_not_parsed_again(project, against):
    project.suite("return '\"1\"'", CASE, JSON)
    project.approve(*quickly(["--traceeval-freeze=run01"] * (against != "approved")))
    assert failing(project, f"--traceeval-against={against}") is None
    gives(project, "1")
    assert failing(project, f"--traceeval-against={against}")


def test_an_expected_value_may_be_text_or_parsed_but_the_output_must_be_text(project):
    cases = {"a.json": {"input": 1, "expected": "[1,2]"}, "b.json": {"input": 1, "expected": [1, 2]}}
    project.suite("return '[1, 2]'", cases, JSON)
    assert project.run(*quickly()).ret == 0
    for output, cause in (([1, 2], "neither text nor bytes"), ("[1,]", "trailing comma")):
        gives(project, output)
        assert cause in project.run(*quickly()).finding("b", "invalid-output")["message"]


def test_a_golden_file_that_cannot_be_parsed_is_not_the_string_that_it_spells(project):
    project.suite("return '\"abc\"'", {"a.in": "x", "a.out": "abc"}, GOLDEN + JSON)
    assert "cannot be parsed as json" in project.run(*quickly()).out
    project.approve(*quickly())
    assert (project.path / "cases/s/a.out").read_text() == '"abc"'


def test_a_golden_file_keeps_the_programs_text_and_changes_only_with_its_value(project):
    settings = GOLDEN + 'parse = [{ as = "lines" }]\nignore = "$[0]"'
    project.suite("return 'now\\nb\\nc'", {"a.in": "x", "a.out": "then\nb\nc\n"}, settings)
    golden = project.path / "cases/s/a.out"
    project.approve(*quickly())
    assert (golden.read_text(), project.ledger()) == ("then\nb\nc\n", [])
    project.subject("return 'PLAN' + 'TED\\nb\\nd'")
    assert failing(project, "--traceeval-scope=path:$[0]") == ["scope-leakage"]
    assert failing(project, "--traceeval-scope=path:$[1]", "--traceeval-html=a.html") == ["unapproved-change"]
    assert not any(
        b"PLANTED" in data for name, data in project.tree(".").items() if not name.endswith(".pyc")
    )
    done = traceeval("review", "--accept=a", "--reason=meant")
    assert golden.read_text() == "<ignored>\nb\nd", done.out
    assert failing(project, "--traceeval-scope=path:$[0]") is None


def test_what_is_scrubbed_reaches_no_golden_file(project):
    settings = GOLDEN + JSON + "scrub = { match = 'key\\d+' }"
    project.suite("return '[ \"key123\" ]'", {"a.in": "x"}, settings)
    project.approve(*quickly())
    assert re.fullmatch(r'\[ "<.*>" \]', (project.path / "cases/s/a.out").read_text())
    assert failing(project) is None


@pytest.mark.parametrize(
    ("setting", "kept"),
    [
        ('ignore = "$.b"', '{"a":  1, "b": ["<ignored>", 0]}'),
        ("scrub = { match = 'PL.*', path = '$.b' }", '{"a":  1, "b": ["<match-1>", 1234.50]}'),
    ],
)
def test_a_golden_file_keeps_the_text_around_a_hidden_value(project, setting, kept):
    text = '{"a":  1, "b": ["PL\\u00c5NTED", 1234.50]}'
    project.suite(f"return {text!r}", {"a.in": "x"}, GOLDEN + JSON + setting)
    project.approve(*quickly())
    assert ((project.path / "cases/s/a.out").read_text(), failing(project)) == (kept, None)


def test_a_text_whose_hidden_value_cannot_be_masked_is_not_approved(project):
    project.suite("return 'planted'", {"a.in": "x"}, GOLDEN + 'parse = { as = "p:f" }\nignore = "$[0]"')
    project.write("cases/s/p.py", "def f(text): return [text[::-1], 1]")
    assert "cannot be masked" in project.run(*quickly(["--snapshot-update"])).out
    assert not (project.path / "cases/s/a.out").exists()


def test_what_is_ignored_in_a_parsed_value_is_not_stored(project):
    project.suite('return \'{"a": 1, "b": "PLANTED"}\'', CASE, JSON + 'ignore = "$.b"')
    project.approve(*quickly(["--traceeval-freeze=run01"]))
    assert project.stored() == {"a": {"a": 1}}
    assert b"PLANTED" not in b"".join(project.tree().values())


@pytest.mark.parametrize("where", ["", GOLDEN])
@pytest.mark.parametrize("setting", [JSON, 'parse = { as = "numbers" }\nnoise = [{ relative = 0.1 }]'])
def test_a_new_parse_is_a_weaker_check_only_if_it_hides_a_change(project, monkeypatch, where, setting):
    project.suite("return '[1.0]'", {"a.in": "x"} if where else CASE, where)
    project.approve(*quickly())
    Checkout(project, monkeypatch).branch()
    project.settings(where + setting)
    assert project.run(*quickly([GATE])).ret == 0
    gives(project, "[1.00]" if setting == JSON else "[1.05]")
    run = project.run(*quickly([GATE]))
    assert run.failing == {"a": ["checks-weakened"]}
    follow(project, run)
    assert project.run(*quickly([GATE])).ret == 0


def test_a_short_input_is_stored_unless_it_holds_what_is_scrubbed(project):
    inputs = {"short": [1], "long": "x" * 300, "secret": "key1"}
    files = {f"{key}.json": {"input": one} for key, one in inputs.items()}
    project.suite("return 1", files, "scrub = { match = 'key\\d', path = '$.a' }")
    project.approve(*quickly())
    stored = {
        name: json.loads(data).get("input_value")
        for name, data in project.tree("snapshots/s/approved").items()
    }
    assert stored == {"short.json": [1], "long.json": None, "secret.json": None}


def test_review_refuses_a_text_whose_value_is_not_the_one_that_it_shows(project, monkeypatch):
    settings = GOLDEN + 'parse = { as = "lines" }\nignore = "$[0]"'
    project.suite("import os\nreturn 'a\\n' + os.environ['WORD']", {"a.in": "x", "a.out": "a\nb"}, settings)
    monkeypatch.setenv("WORD", "c")
    assert failing(project) == ["unapproved-change"]
    monkeypatch.setenv("WORD", "d")
    assert "a new call gives another output" in traceeval("review", "--accept=a", "--reason=meant").out
    assert (project.path / "cases/s/a.out").read_text() == "a\nb"
