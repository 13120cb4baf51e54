"""Stored files' names are safe on Windows and macOS, and never collide."""

import re
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from pytest_traceeval.runs.names import file_name

AWKWARD = [
    "a/b",
    "a:b",
    "ab",
    "AB",
    "../x",
    "CON",
    "x" * 400,
    "x" * 399 + "y",
    "con",
    "nul.txt",
    "a",
    "a.",
    "a ",
]
AWKWARD += ["a.json", "a.json/b", "/a", "a/", "a//b", ".", "..", "../../../x", ".hidden", "a\\b", "a\0b", "?"]
AWKWARD += ["\u00e9", "e\u0301", "\ud800", "😀" * 100, "/".join("d" * 200)]


def folded(name):
    return unicodedata.normalize("NFC", name).casefold()


def assert_safe(names):
    for name in names:
        assert len(name.encode()) < 200
        for part in name.split("/"):
            assert re.fullmatch(r'[^<>:"\\|?*\x00-\x1f]*[^<>:"\\|?*\x00-\x1f. ]', part), name
            assert not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", part), name
    assert len(set(map(folded, names))) == len(names)
    assert not any(folded(one).startswith(folded(other) + "/") for one in names for other in names)


def test_awkward_ids_each_keep_an_output_of_their_own_inside_the_run(project):
    project.suite(files={"c.json": [{"id": id, "input": number} for number, id in enumerate(AWKWARD)]})
    outside = project.tree("cases")
    assert len(project.approve("--traceeval-in-process", "--traceeval-freeze=run01").cases) == len(AWKWARD)
    for run in ("approved", "run01"):
        assert sorted(project.stored(run).values()) == list(range(len(AWKWARD)))
    assert_safe(list(project.tree()))
    assert project.tree("cases") == outside
    run = project.run("--traceeval-in-process", "--traceeval-against=run01")
    assert (run.ret, run.notes) == (0, {})

    project.write("cases/s/c.json", [{"id": "ab", "input": AWKWARD.index("ab")}])
    project.approve("--traceeval-in-process")
    assert project.stored() == {"c/ab": AWKWARD.index("ab")}


PARTS = st.sampled_from([*AWKWARD, "A", "COM1", "aux.json", "~", "-"]) | st.text(max_size=70)


@given(st.sets(st.lists(PARTS, min_size=1, max_size=4).map("/".join), min_size=2, max_size=8))
def test_any_keys_have_safe_and_distinct_files(keys):
    assert_safe([file_name(key) for key in keys])
