import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_traceeval.findings import Finding
from pytest_traceeval.report.terminal import finding_lines
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.explain import explain
from pytest_traceeval.values.reading import MAX_NESTING
from tests.values.patching import patched
from tests.values.strategies import any_values, exact, pairs

PIECES = [
    "a",
    "b",
    " ",
    "\n",
    "\n",
    "\t",
    "\\t",
    "\\",
    "\r",
    "é",
    "e\u0301",
    "##[",
    "::",
    "@@ line 1",
    " -> ",
    '"',
]
pieces = st.sampled_from([*PIECES, "x" * 60, "long words " * 20])
texts = st.lists(st.tuples(pieces, st.none() | st.none() | st.just("") | pieces), max_size=14).map(
    lambda parts: (
        "".join(old for old, _ in parts),
        "".join(old if new is None else new for old, new in parts),
    )
)


def shown(before, after, verbosity=2):
    finding = Finding("unapproved-change", "It differs:", explain(diff(before, after)).details)
    return [line.removeprefix("    ") for line in list(finding_lines(finding, "s/k", verbosity))[2:]]


@settings(max_examples=300)
@given(
    pairs | texts | st.tuples(any_values, any_values) | texts.map(lambda two: ({"a": two[0]}, {"b": two[1]}))
)
@example(([1, [1, 2, 3], 4], [[0, 2], 5, 6, 7]))
@example(("a\tb\n", "a\\tb\n"))
@example(([0] * 1500, [1] * 1500))
def test_applying_what_vv_shows_to_the_first_value_gives_the_second(pair):
    before, after = pair
    assert exact(patched(before, shown(before, after))) == exact(after)


@pytest.mark.parametrize("around", ["", "first\n"])
def test_both_changes_in_a_long_line_are_shown_even_in_short(around):
    line = around + "word " * 500 + "{}" + "x" * 5000 + "{}" + " word" * 200
    text = "\n".join(shown(line.format("ONE", "TWO"), line.format("1", "2"), verbosity=0))
    assert "ONE" in text and "TWO" in text and len(text) < 500


def test_a_change_after_many_thousand_lines_is_shown():
    old = [f"line {number}\n" for number in range(20_000)]
    lines = shown("".join(old), "".join(["first\n", *old[1:-1], "last\n"]))
    assert "  +first" in lines and "  +last" in lines and len(lines) < 12


def test_texts_too_unlike_to_line_up_are_still_shown_whole():
    before, after = "ab" * 200_000, "cd" * 200_000
    assert patched(before, shown(before, after)) == after


def test_a_removed_object_is_shown_with_all_its_keys():
    gone = {f"key_{number}": number for number in range(15)}
    assert all(key in shown({"a": gone}, {})[0] for key in gone)


@pytest.mark.parametrize(
    "within",
    [lambda text: text, lambda text: f"a\n{text}\n", lambda text: text + "x" * 300, lambda text: {text: 1}],
)
@pytest.mark.parametrize(
    ("before", "after", "points"),
    [
        ("Zoë", unicodedata.normalize("NFD", "Zoë"), "U+00EB -> U+0065 U+0308"),
        ("p a", "p \u0430", "U+0061 -> U+0430"),
        ("\u212b", "\u00c5", "U+212B -> U+00C5"),
    ],
)
def test_texts_that_look_alike_get_their_code_points(within, before, after, points):
    assert points in "\n".join(shown(within(before), within(after)))


def test_an_ordinary_change_in_another_script_gets_no_code_points():
    assert shown("да", "нет") == ['$   "да" -> "нет"']


def test_a_new_file_of_a_command_is_named_and_reads_as_a_diff():
    lines = shown({"files": {}}, {"files": {"a.py": "x = 1\ny = 2\n"}})
    assert lines == ["$.files['a.py']   added these lines", "  @@ line 1", "  +x = 1", "  +y = 2"]


def test_a_changed_member_of_a_resized_list_is_paired_with_the_one_most_like_it():
    lines = shown([{"a": 1, "b": 2, "c": 3}], [{"z": 0}, {"a": 1, "b": 2, "c": 4}])
    assert [" ".join(line.split()) for line in lines[1:]] == ["[0].c 3 -> 4", '[0] added {"z": 0}']


def test_lists_that_are_resized_at_every_level_that_may_nest_are_explained():
    before, after = "old", "new"
    for _ in range(MAX_NESTING):
        before, after = [before], [after, 0]
    told = explain(diff(before, after))
    assert sum('"old" -> "new"' in line for line in told.details) == 1
    assert sum(edit.sort == "text" for edit in told.edits) == 1


def test_a_short_view_names_each_changed_file_and_shows_a_change_in_it():
    before, after = ({f"{name}.py": f"{word} {name}\n" * 50 for name in "abc"} for word in ("old", "new"))
    lines = shown(before, after, verbosity=0)
    assert all(f"$['{name}.py']" in "".join(lines) and f"  -old {name}" in lines for name in "abc")
    kept = [line for line in lines[:-1] if line != "  ..."]
    assert lines[-1] == f"{len(shown(before, after)) - len(kept)} more; -vv shows all" and len(lines) < 40


@pytest.mark.parametrize(
    ("before", "after", "remarks"),
    [
        ({}, {"a": None}, ["  the call now deletes this file"]),
        ({"a": "x"}, {"a": None}, ["  the call now deletes this file"]),
        ({"a": None}, {}, ["  the call no longer deletes this file"]),
        ({"a": None}, {"a": "x"}, ["  the call no longer deletes this file"]),
        ({}, {"a": "x"}, []),
        ({"a": "x"}, {}, []),
    ],
)
def test_null_among_a_commands_files_is_told_as_a_deletion(before, after, remarks):
    streams = {"exit": 0, "stdout": "", "stderr": ""}
    of_a_command = explain(diff({**streams, "files": before}, {**streams, "files": after}))
    assert list(of_a_command.details[1:]) == remarks
    assert explain(diff({"files": before}, {"files": after})).details[1:] == ()
