"""Cutting a text file into cases, and approving outputs into it."""

import codecs
import re
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.findings import Rejected
from pytest_traceeval.gate.state import open_store
from pytest_traceeval.runs.stored import Stored
from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.reading.catalog import Catalog
from pytest_traceeval.suites.reading.cutting import cut
from pytest_traceeval.suites.settings.loading import read_suite
from tests.doc_blocks import examples

COMMONMARK, BLACK, SQLGLOT, JQ = map(tomllib.loads, examples("text-files.md", "toml"))
FENCE = "`" * 32


def pieces(text, settings):
    found = cut(text, settings["pattern"], settings.get("between"))
    return [
        (one.line, "invalid") if one.cause else (one.line, one.input, one.span and one.span.text)
        for one in found
    ]


def test_the_commonmark_pattern_passes_over_prose_but_not_over_a_mistyped_example():
    good = f"{FENCE} example\n# a\n.\n<h1>a</h1>\n{FENCE}\n"
    case = "# a\n", "<h1>a</h1>\n"
    assert pieces(f"# Title\n\n{good}\nProse.\n{good}", COMMONMARK) == [(3, *case), (10, *case)]
    for typo in (good.replace("example", "exmaple"), good.replace("\n.\n", "\n"), good[:-2] + "\n"):
        assert "invalid" in [one[1] for one in pieces(typo + good, COMMONMARK)], typo


def test_blacks_pattern_reads_flags_and_a_file_without_an_output():
    assert pieces("# flags: -C\nx=1\n\n# output\n\nx = 1\n", BLACK) == [
        (1, {"flags": "-C", "input": "x=1\n\n"}, "x = 1\n")
    ]
    assert pieces("x = 1\n", BLACK) == [(1, {"flags": None, "input": "x = 1\n"}, None)]


def test_jqs_pattern_reads_any_number_of_outputs_and_reports_a_test_without_an_input():
    text = "# c\n.[]\n[1,2]\n1\n2\n\n%%FAIL\n{\njq: error\n\nempty\nnull\n\nlonely\n\n.\n1\n1\n"
    assert [one[1:] for one in pieces(text, JQ)] == [
        ({"program": ".[]", "input": "[1,2]"}, "1\n2\n"),
        ({"program": "empty", "input": "null"}, ""),
        ("invalid",),
        ({"program": ".", "input": "1"}, "1\n"),
    ]


def test_text_that_is_left_over_and_a_file_without_cases_are_reported():
    assert pieces("a;\r\nA;\r\n\r\nb;\r\nB\r\n", SQLGLOT) == [(1, "a", "A"), (4, "invalid")]
    assert pieces(" \n", SQLGLOT) == [(1, "invalid")]
    assert pieces("Only prose.\n", COMMONMARK) == [(1, "invalid")]


ENCODINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")]
words = st.text("abé😀", min_size=1, max_size=3)
texts = st.lists(words, min_size=1, max_size=3).map("\n".join)
outputs = st.none() | texts | st.text("a; \n\r\udc80\ufeff", max_size=4)


def approving_gives_the_outputs_and_keeps_every_other_byte_or_is_refused(cases, encoding, line_end):
    def file(expected):
        text = "".join(f"{one[0]};{one[1]}{text};{one[1]}" for one, text in zip(cases, expected, strict=True))
        return encoding[0] + text.replace("\n", line_end).encode(encoding[1])

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (path := folder / "a.sql").write_bytes(file([one[2] for one in cases]))
        source = f"name='s'\nfiles='a.sql'\npattern='{SQLGLOT['pattern']}'\nsubjects.a.python='a:b'"
        suite = read_suite(
            folder / "traceeval.toml", Project(folder, folder / "snapshots"), source=source.encode()
        )
        store = open_store(suite, catalog := Catalog(suite))
        keys = [case.key for case in catalog]
        new = [Stored(key, "", one[3]) for key, one in zip(keys, cases, strict=True) if one[3] is not None]
        wanted = [one[2] if one[3] is None else one[3] for one in cases]
        try:
            with store.writing():
                store.approve(new[::-1], (), {})
        except Rejected:
            assert path.read_bytes() == file([one[2] for one in cases])
            assert any(re.search(r"\A\s|\A\Z|;|\r|\udc80", one.output) for one in new)
        else:
            assert path.read_bytes() == file(wanted)
            again = open_store(suite, Catalog(suite)).approved
            assert [again.get(key).output for key in keys] == wanted


@pytest.mark.parametrize("count", [40, pytest.param(500, marks=pytest.mark.slow)])
def test_approving_gives_the_outputs_and_keeps_every_other_byte_or_is_refused(count):
    cases = st.lists(st.tuples(texts, st.text(" \n", max_size=3), texts, outputs), min_size=1, max_size=4)
    # A file needs a line end to show which sort it has.
    cases = cases.map(lambda some: [*some, ("z", "\n", "z", None)])
    check = given(cases, st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n"]))
    settings(max_examples=count, derandomize=True, deadline=None)(
        check(approving_gives_the_outputs_and_keeps_every_other_byte_or_is_refused)
    )()
