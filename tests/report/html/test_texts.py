"""The changed lines and words that the page marks."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.report.html.texts import Texts, readable, text_diff

TEXT = st.lists(st.sampled_from(["a", "bc", " ", "\t", "\n", "\n", "||", "\r", "\U0001f600"])).map("".join)


@settings(max_examples=300)
@given(TEXT, TEXT)
def test_all_that_differs_is_in_a_changed_block_and_each_mark_is_within_its_line(before, after):
    found = text_diff(before, after, Texts())
    old, new = (
        [line.decode() for line in text.replace("\r", "R").encode().splitlines(True)]
        for text in (before, after)
    )
    rebuilt = list(old)
    for old_start, old_end, new_start, new_end in reversed(found["blocks"]):
        rebuilt[old_start:old_end] = new[new_start:new_end]
    assert rebuilt == new
    for lines, marks in zip((old, new), found["marks"], strict=True):
        assert all(0 <= start < end <= len(lines[at]) for at, spans in marks.items() for start, end in spans)


def test_both_changes_in_a_long_line_and_a_change_after_many_lines_are_marked():
    line = "word " * 1700
    before, after = ("same\n" * 5000 + f"{one} {line}{two}\n" for one, two in (("a", "b"), ("x", "y")))
    assert text_diff(before, after, Texts())["marks"][1] == {5000: [[0, 1], [8502, 8503]]}


def test_strings_within_json_are_written_without_escapes():
    value = {'a"b': "plain", "path": "C:\\x", "text": ["one\n\ttwo"]}
    assert readable(value).split("\n") == [
        *("{", '  "a\\"b": "plain",', '  "path": """C:\\x""",'),
        *('  "text": [', '    """', "      one", '      \ttwo"""', "  ]", "}"),
    ]
