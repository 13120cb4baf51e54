"""`pattern` and `parse` on the test files of real releases."""

import shutil
import tarfile
import tomllib

import pytest

from pytest_traceeval.suites.reading.cutting import cut
from tests.doc_blocks import examples
from tests.gate.scene import sha256
from tests.releases import copy_release, release

pytestmark = pytest.mark.slow


def test_sqlglots_pairs_pass_as_they_lie_and_an_approval_changes_one_span(project):
    old = release("sqlglot==25.0.0", sdist=True)
    shutil.copytree(old / "sqlglot", project.path / "cases/s/sqlglot")
    before = (old / "tests/fixtures/pretty.sql").read_bytes()
    settings = 'files = "pretty.sql"\n' + examples("text-files.md", "toml")[2]
    project.suite(
        "import sqlglot\nreturn sqlglot.transpile(x, pretty=True)[0]", {"pretty.sql": before}, settings
    )
    assert list(project.run().outcomes.values()) == ["passed"] * 20
    shutil.rmtree(project.path / "cases/s/sqlglot")
    copy_release(project.path / "cases/s", "sqlglot==25.20.0")
    run = project.run()
    assert list(run.failing.values()) == [["unapproved-change"]]
    project.approve()
    after = (project.path / "cases/s/pretty.sql").read_bytes()
    pairs = enumerate(zip(before.split(b";"), after.split(b";"), strict=True))
    (changed,) = (index for index, (was, now) in pairs if was != now)
    given = before.split(b";")[changed - 1].decode().strip()
    assert changed % 2 and [f"pretty/{sha256(given)[7:17]}"] == list(run.failing)
    assert project.run().ret == 0


def test_mistunes_own_normalising_leaves_55_of_177_differences(project):
    top = release("mistune==3.0.2", sdist=True)
    shutil.copytree(top / "src/mistune", project.path / "cases/s/mistune")
    source = (top / "tests/__init__.py").read_text()
    files = {
        "commonmark.json": (top / "tests/fixtures/commonmark.json").read_bytes(),
        "theirs.py": "import re\n" + source[source.index("def normalize_html") :],
    }
    settings = (
        'files = "commonmark.json"\nfields = { id = "example", input = "markdown", expected = "html" }\n'
    )
    for parse, differing in (("", 177), ('parse = [{ as = "theirs:normalize_html" }]', 55)):
        project.suite("import mistune\nreturn mistune.html(x)", files, settings + parse)
        run = project.run()
        assert (len(run.cases), list(run.failing.values())) == (652, [["expected-mismatch"]] * differing)


def pieces(number, text):
    settings = tomllib.loads(examples("text-files.md", "toml")[number])
    found = list(cut(text, settings["pattern"], settings.get("between")))
    assert not any(piece.cause for piece in found)
    return found


def test_the_guides_pattern_finds_each_of_mistunes_examples():
    files = (release("mistune==3.0.2", sdist=True) / "tests/fixtures").glob("*.txt")
    texts = [file.read_text(encoding="utf-8") for file in files]
    assert [len(pieces(0, text)) for text in texts] == [text.count("` example") for text in texts] != []


def test_the_guides_pattern_cuts_blacks_files_at_the_marker():
    files = list((release("black==24.4.2", sdist=True) / "tests/data/cases").glob("*.py"))
    assert len(files) == 168
    for text in (file.read_text(encoding="utf-8") for file in files):
        (piece,), (given, marker, expected) = pieces(1, text), text.partition("\n# output\n")
        assert given.strip().endswith(piece.input["input"].strip())
        assert (piece.span and piece.span.text) == (expected.lstrip("\n") if marker else None)


def test_the_guides_pattern_finds_each_of_jqs_tests():
    with tarfile.open(release("jq==1.4.1", sdist=True) / "deps/jq-1.6.tar.gz") as tar:
        text = tar.extractfile("jq-1.6/tests/jq.test").read().decode()
    lines = "\n".join("" if line.startswith("#") else line for line in text.split("\n"))
    programs = [block.strip("\n").split("\n")[0] for block in lines.split("\n\n") if block.strip()]
    assert [one.input["program"] for one in pieces(3, text)] == [one for one in programs if one[0] != "%"]
