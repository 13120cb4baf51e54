import subprocess
import sys
from dataclasses import dataclass, fields
from pathlib import Path

import pytest

import pytest_traceeval
from pytest_traceeval import TraceevalError, diff, measure


def test_diff_is_exact_names_members_by_id_and_converts_python_values():
    @dataclass
    class Node:
        id: str
        y: float

    (added, changed) = diff([{"y": 1, "id": "a"}], (Node("new", 0), Node("a", 1.0)))
    assert (added.path, added.change, added.before_at) == ("$[?@.id=='new']", "added", None)
    assert (changed.path, changed.before_at, changed.after_at) == ("$[?@.id=='a'].y", (0, "y"), (1, "y"))
    assert changed.gap == 0 and isinstance(changed, pytest_traceeval.Difference)


def test_diff_ignores_paths_without_changing_its_arguments():
    before = {"took": 1, "v": 1}
    assert diff(before, {"v": 1}, ignore=["$.took"]) == diff(before, {"v": 1}, ignore="$.took") == []
    assert before == {"took": 1, "v": 1}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: diff(1, {"a": [float("nan")]}), r"after, at \$\.a\[0\]: JSON has no NaN"),
        (lambda: diff(1, 1, ignore=["took"]), "ignore: 'took' is not an RFC 9535 path"),
        (lambda: diff({}, {}, ignore=["$"]), "nothing to compare"),
        (lambda: measure([]), "cannot be measured"),
        (lambda: measure({"id": "root"}, tolerance=float("nan")), "tolerance is nan"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(TraceevalError, match=cause):
        call()


def test_the_reference_page_has_every_public_name_and_each_resolves():
    page = (Path(__file__).parents[1] / "docs/reference/api.md").read_text()
    assert [name for name in pytest_traceeval.__all__ if f"`{name}" not in page] == []
    assert all(getattr(pytest_traceeval, name) for name in pytest_traceeval.__all__)


def test_importing_the_package_imports_nothing_more_and_diff_imports_no_library():
    code = """if True:
        import sys, pytest_traceeval
        print([name for name in sys.modules if name.startswith("pytest_traceeval.")])
        pytest_traceeval.diff([1], [2])
        print(sorted({"pytest", "numpy", "pydantic", "attr", "syrupy", "shapely"} & sys.modules.keys()))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "[]"]


# As 0.1.0 had them. A caller may give them by position, so a new field goes after these.
RELEASED_FIELDS = {
    "Finding": "name message details remedy paths fails",
    "Evidence": "suite case output observed metrics baseline controls",
    "Kind": "settings case_fields is_input read_cases subjects output check_input observe metrics checks "
    "suite_checks summary snapshot scope_tests variants picture strategy reductions",
    "Case": "key input file line id tags skip xfail expectation repeat exact settle variants extra "
    "written_fields problem whole_file",
}


@pytest.mark.parametrize("name", RELEASED_FIELDS)
def test_a_released_class_keeps_its_fields_in_their_order(name):
    released = RELEASED_FIELDS[name].split()
    assert [field.name for field in fields(getattr(pytest_traceeval, name))][: len(released)] == released
