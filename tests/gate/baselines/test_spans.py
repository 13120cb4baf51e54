"""Expected outputs that lie in the case file itself."""

import shutil
import textwrap

import pytest

from tests.cli.calling import traceeval
from tests.doc_blocks import examples
from tests.gate.checkout import GATE, Checkout, follow
from tests.gate.scene import UPDATE, quickly

PATTERN = r"""
files = "*.txt"
pattern = '(?m)^(?P<id>\w+): (?P<input>\w+)(?: -> (?P<expected>.*))?$'
"""
FILE = b"\xef\xbb\xbfa: x -> X\r\n\nb: y -> Y\r\n"


def change(project, *inputs, by="!"):
    project.subject(f"return x.upper() + {by!r} * (x in {inputs!r})")


@pytest.fixture
def file(project):
    project.suite("return x.upper()", settings=PATTERN)
    return project.write("cases/s/t.txt", FILE)


def test_a_change_names_its_line_and_review_rewrites_only_its_span(project, file):
    change(project, "x", "y")
    assert "cases/s/t.txt:3" in project.run(*quickly()).out
    assert "scope-leakage" in project.run(*quickly([*UPDATE, "--traceeval-scope=t/a"])).failing["t/b"]
    assert project.run(*quickly()).failing == {"t/a": ["unapproved-change"], "t/b": ["unapproved-change"]}
    traceeval("review", "--accept=t/b", "--reason=meant")
    assert file.read_bytes() == FILE.replace(b"Y", b"Y!")
    assert [one["case"] for one in project.ledger()[0]["changes"]] == ["t/b"]


def test_a_match_without_a_span_is_kept_in_the_store(project, file):
    file.write_bytes(FILE + b"c: z\n")
    project.approve(*quickly())
    assert (file.read_bytes(), project.stored()) == (FILE + b"c: z\n", {"t/c": "Z"})


@pytest.mark.parametrize(
    ("more", "by", "why"),
    [
        (b"", "\nc: z -> Z", "the output of t/a would break cases/s/t.txt:1"),
        (b"c z\n", "!", "t.txt:4: this text"),
    ],
)
def test_nothing_is_written_to_a_file_that_is_broken_or_would_be(project, file, more, by, why):
    file.write_bytes(FILE + more)
    change(project, "x", "y", by=by)
    run = project.run(*quickly(UPDATE))
    assert (run.ret, file.read_bytes(), project.ledger()) == (1, FILE + more, [])
    assert "nothing was written" in run.out and why in run.out


def test_a_value_is_not_the_text_that_spells_it(project, file):
    file.write_text("a: x -> 1\n")
    project.subject("return 1")
    assert "invalid-output" in project.run(*quickly(UPDATE)).failing["t/a"]


def test_the_git_gate_passes_an_approved_span_and_fails_one_edited_by_hand(project, file, monkeypatch):
    Checkout(project, monkeypatch).branch()
    change(project, "x")
    project.approve(*quickly())
    assert project.run(*quickly([GATE])).ret == 0
    change(project, "x", "y")
    file.write_bytes(file.read_bytes().replace(b"Y", b"Y!"))
    assert list(project.run(*quickly([GATE])).failing) == ["t/b"]


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        (PATTERN + "between = 'b.*'", FILE.replace(b"b:", b"b")),
        (PATTERN.replace(r"<id>\w+", "<id>a") + "between = 'b.*'", FILE),
        (PATTERN.replace("<expected>.*)", "<expected>.).*"), FILE.replace(b"Y", b"Y!")),
    ],
)
def test_settings_that_pass_over_a_case_or_a_part_of_it_are_weaker_checks(
    project, file, monkeypatch, settings, text
):
    Checkout(project, monkeypatch).branch()
    project.settings(settings)
    file.write_bytes(text)
    run = project.run(*quickly([GATE]))
    assert "checks-weakened" in run.of_suites
    follow(project, run, "pytest")
    assert project.run(*quickly([GATE])).ret == 0


def test_a_pattern_that_finds_the_same_cases_is_no_weaker(project, file, monkeypatch):
    Checkout(project, monkeypatch).branch()
    project.settings(PATTERN.replace(r"\w+", "[a-z]+") + "between = '#.*'")
    assert project.run(*quickly([GATE])).ret == 0


def test_why_and_an_older_version_judge_parsed_spans(project, file, monkeypatch):
    project.settings(PATTERN + 'parse = { as = "builtins:str.strip" }')
    Checkout(project, monkeypatch).branch()
    project.subject("return ' ' + x.upper() + '!' * (x == 'y')")
    assert project.run(*quickly(["--traceeval-against=code:main"])).failing == {"t/b": ["changed"]}
    told = traceeval("why", "s").out
    assert "subject.py" in told and "t/b" in told and "t/a" not in told


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize("io", ["", 'io = "cli"'])
def test_jq_gets_its_program_as_a_word_and_a_span_keeps_its_own_layout(project, io):
    project.write(
        "s/traceeval.toml", f'repeat = 1\nfiles = "a.test"\n{io}\n' + examples("text-files.md", "toml")[3]
    )
    text = '{file}\n{"file": 1}\n{ "file" : 1 }\n\n-1, .\n2\n-1\n3\n'
    file = project.write("s/a.test", text)
    project.approve()
    assert file.read_text() == text.replace("3", "2")
    # To jq, a line of blanks ends a test. The span must not take in the next, which an approval would delete.
    file.write_text(text := text.replace("\n\n", "\n \n"))
    assert project.run("--snapshot-update", "--traceeval-reason=r").ret == 1 and file.read_text() == text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("files = 'a'\npattern = '(?P<expected>.)'", "needs a group named input"),
        ("pattern = '(?P<input>.)'", "needs `files`"),
        ("between = '.'", "needs `pattern`"),
        (PATTERN + "snapshot = false", "would go unchecked"),
    ],
)
def test_settings_that_cannot_work_are_refused(project, settings, cause):
    project.suite(settings=settings)
    assert cause in project.run(*quickly()).out


def test_a_kind_builds_cases_with_expectations_from_public_names(project):
    kind = """
        from pytest_traceeval import Case, OneOf, Raises

        def read_cases(suite):
            for key, expectation in {"a": OneOf((1,)), "b": OneOf((2,)), "c": Raises()}.items():
                yield Case(key, 1, suite.path, expectation=expectation)
    """
    project.suite(
        files={
            "mine.py": "import types\n"
            + textwrap.dedent(kind)
            + "KIND = types.SimpleNamespace(read_cases=read_cases)"
        },
        settings='kind = "mine:KIND"',
    )
    assert project.run(*quickly()).failing == {"b": ["expected-mismatch"], "c": ["expected-mismatch"]}
