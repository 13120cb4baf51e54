import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.values.cleaning.ignoring import repeatable
from pytest_traceeval.values.paths import locate, without

SEGMENTS = [".a", ".b", ".a", "..a", "[0]", "[1]", "[-1]", "[1:]", "[*]", "..[0]", "[?@.a]", "[?@.a==1]"]
SEGMENTS += [
    "[?!@.a]",
    "[?@.a!=1]",
    "[?length(@)==1]",
    "[?@[0]==1]",
    "[?@.a==@.b]",
    "[?@==$.a]",
    "..[?@.b>0]",
]
PATHS = st.lists(st.sampled_from(SEGMENTS), min_size=1, max_size=3).map(lambda parts: "$" + "".join(parts))
ROW = {"a": 1, "b": [1, 1, {"a": 1, "b": 0}, {"a": 0, "b": 1}]}
ROWS = [1, ROW, ROW, [ROW, ROW, 1], {"b": 1}, [1, 1], ROW]


@settings(max_examples=400)
@given(st.lists(PATHS, min_size=1, max_size=3))
def test_a_repeatable_path_finds_nothing_the_second_time(paths):
    for output in (ROWS, {"a": ROWS, "b": ROW}):
        assert not locate(repeatable(tuple(paths), ignore=tuple(paths)), without(paths, output))


@pytest.mark.parametrize(
    "paths",
    [
        ("$.time", "$..id", "$.rows[*].x"),
        ("$.rows[1].x",),
        ("$.log[?@.level=='debug']", "$.rows[1].x"),
        ("$.rows[?@.id=='a' && @.n>2].x",),
    ],
)
def test_everyday_paths_take_effect_without_an_approval(paths):
    assert repeatable(paths, ignore=paths, scrubbed=True) == list(paths)


def test_a_path_is_not_repeated_on_what_scrubbing_or_sorting_has_changed():
    assert repeatable(("$[?search(@.id, '<')]", "$[?@.id<'a']"), ignore=(), scrubbed=True) == []
    assert repeatable(("$.a[0].x",), ignore=(), unordered=("$.a",)) == []


@pytest.mark.parametrize(
    "ignore", ['["$.rows[0]", "$.rows[1].x"]', """["$.rows[?@=='top']", "$.rows[1].x"]"""]
)
def test_the_approved_output_passes_and_a_changed_one_fails(project, ignore):
    body = 'return {"rows": ["top", {"x": 1}, {"x": 2, "y": 2}]}'
    project.suite(body, {"a.json": {"input": 0}}, f"ignore = {ignore}")
    project.approve("--traceeval-in-process")
    assert project.run("--traceeval-in-process").ret == 0
    project.subject(body.replace('"x": 2, ', ""))
    assert project.run("--traceeval-in-process").failing == {"a": ["unapproved-change"]}
