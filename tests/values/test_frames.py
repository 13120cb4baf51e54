"""Two frames are one output exactly when their own library's strictest comparison says so."""

import itertools
import math
import warnings
from decimal import Decimal

import pytest

from pytest_traceeval.checks.noise import sift
from pytest_traceeval.values.canonical import canonical
from pytest_traceeval.values.convert import NotJson, to_json
from pytest_traceeval.values.diff.differences import diff

pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
pl_testing = pytest.importorskip("polars.testing")
FLOATS = [[1.0, one] for one in (2.0, math.nextafter(2, 3), math.nan, math.inf, -math.inf, None)]


def output(value):
    return to_json(value, 100, blobs=True)


def pandas_columns():
    times = pd.to_datetime([0, 1]).as_unit("ns")
    for dtype in ("float64", "Float64", "complex128", "Sparse[float64]"):
        yield from (pd.Series(cells).astype(dtype) for cells in FLOATS[:-1])
    yield from (pd.Series([1, 2], dtype=dtype) for dtype in ("int64", "int8", "Int64", "float32", object))
    yield from (pd.Series(["a", one], dtype=object) for one in (None, math.nan, pd.NA, pd.NaT, "NaT", "NaN"))
    yield from (pd.Series(["a", one], dtype=dtype) for one in ("b", None) for dtype in ("str", "string"))
    for kinds, ordered in itertools.product((["a", "b"], ["b", "a"], ["a", "b", "c"]), (True, False)):
        yield pd.Series(pd.Categorical(["a", "b"], kinds, ordered))
    yield from (pd.Series(times.tz_localize(zone)) for zone in (None, "UTC", "Africa/Abidjan"))
    yield from map(pd.Series, (times[::-1], times.as_unit("s"), times - times[0], [times[0], pd.NaT]))
    yield from (pd.Series(times.to_period(unit)) for unit in "DM")
    yield from (pd.Series(pd.interval_range(0, 2, closed=side)) for side in ("left", "right"))


def pandas_labels():
    days = pd.date_range("2020-01-01", periods=2)
    yield from (pd.RangeIndex(2), pd.RangeIndex(2, name="n"), days, pd.DatetimeIndex(list(days)))
    yield from map(pd.Index, ([0, 1], [1, 0], [0.0, 1.0], ["0", "1"], ["a", "a"], ["0: a", "1: a"], [0, "0"]))
    yield from (days.tz_localize("UTC"), pd.CategoricalIndex(["0", "1"]), pd.Index([0, math.nan]))
    for last, names in itertools.product((2, 3, 2.0), (None, ["x", "y"])):
        yield pd.MultiIndex.from_tuples([("a", 1), ("a", last)], names=names)


def pandas_frames():
    yield from (pd.DataFrame({"a": column}) for column in pandas_columns())
    for axis, labels in itertools.product((0, 1), pandas_labels()):
        yield pd.DataFrame([[1, 2], [3, 4]]).set_axis(labels, axis=axis)
    two = pd.DataFrame({"a": [1], "b": [2]})
    yield from (two, two[["b", "a"]], two[:0], two[[]], two.set_flags(allows_duplicate_labels=False))
    yield from (pd.DataFrame([[one, 2]], columns=["a", "a"]) for one in (0, 1))


def pandas_series():
    yield from (pd.Series([1, 2], labels) for labels in pandas_labels())
    yield from (pd.Series([1, 2], name=name) for name in ("0", 0, ("a", 1)))


def polars_series():
    yield from (pl.Series("a", cells) for cells in (*FLOATS, ["a", "b"], ["a", None], [b"a", b"b"]))
    yield from (pl.Series("a", ["a", "b"], one) for one in (pl.Categorical, pl.Enum("ab"), pl.Enum("ba")))
    yield from (pl.Series("a", [Decimal(1)], pl.Decimal(9, scale)) for scale in (1, 2))
    times = [pl.Datetime("ns", zone) for zone in (None, "UTC", "Africa/Abidjan")]
    for dtype in (pl.Int8, pl.Float32, pl.Date, pl.Time, pl.Duration("ns"), pl.Datetime("ms"), *times):
        for last in (2, 3, None):
            yield (column := pl.Series("a", [1, last]).cast(dtype))
            if dtype == times[0]:
                yield from (column.implode(), column.reshape((1, 2)), column.to_frame().to_struct("a"))
    yield from (pl.Series("a", [{"x": 1}, last]) for last in (None, {"x": None}))
    yield from (pl.Series("a", [[1], last]) for last in (None, [], [None]))
    yield pl.Series("b", FLOATS[0])


def polars_frames():
    two = pl.DataFrame({"a": [1], "b": [2]})
    yield from (two, two["b", "a"], two[:0], *(one.to_frame() for one in polars_series()))


STRICT = {"check_exact": True, "check_index_type": True}
JUDGES = {
    pandas_frames: lambda a, b: pd.testing.assert_frame_equal(a, b, check_column_type=True, **STRICT),
    pandas_series: lambda a, b: pd.testing.assert_series_equal(a, b, **STRICT),
    pandas_labels: lambda a, b: pd.testing.assert_series_equal(pd.Series(0, a), pd.Series(0, b), **STRICT),
    polars_series: lambda a, b: pl_testing.assert_series_equal(a, b, check_exact=True),
    polars_frames: lambda a, b: pl_testing.assert_frame_equal(a, b, check_exact=True),
}


def judged_equal(judge, left, right):
    try:
        with warnings.catch_warnings(action="error"):
            judge(left, right)
    except (AssertionError, Warning):
        return False
    return True


@pytest.mark.parametrize(("make", "judge"), JUDGES.items(), ids=[make.__name__ for make in JUDGES])
def test_values_differ_whenever_their_library_tells_them_apart(make, judge):
    values, again = ([(one, canonical(output(one))) for one in make()] for _ in range(2))
    assert [text for _, text in values] == [text for _, text in again]
    for (left, ours), (right, theirs) in itertools.combinations(values, 2):
        assert ours != theirs or judged_equal(judge, left, right), (left, right)


def test_the_same_cells_in_another_container_are_another_output():
    values = [make([1]) for make in (list, pd.Series, pd.Index, pd.array, pd.DataFrame, pl.Series)]
    assert len({canonical(output(one)) for one in values}) == len(values)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_difference_names_the_column_and_row_and_noise_applies(frame):
    before, after = (output(frame({"n": [1, 2], "price": [1.0, last]})) for last in (2.0, 2.001))
    assert [one.path for one in diff(before, after)] == ["$['<frame>'].price[1]"]
    assert not sift(diff(before, after), 0.01, "approved", after)[0]
    after = output(frame({"n": [1, 2], "price": [1.0, math.nan]}))
    assert sift(diff(before, after), 1e300, "approved", after)[0]


def test_encode_still_comes_first_and_an_unknown_cell_is_refused_with_its_place():
    assert to_json(pd.DataFrame({"a": [1]}), 9, lambda one: one.to_dict("list"), blobs=True) == {"a": [1]}
    with pytest.raises(NotJson) as caught:
        output(pd.DataFrame({"a": [1, object()]}))
    assert caught.value.location == ["<frame>", "a", 1]


def test_a_subject_and_a_test_may_give_a_frame_and_only_its_library_is_loaded(project):
    source = """
        import sys, polars
        def frame(n): return polars.DataFrame({"x": [n, float("nan")]})
        def test_frame(traceeval):
            traceeval.check(frame(1.0))
            assert not {"pandas", "numpy"} & sys.modules.keys()
    """
    project.pytester.makepyfile(test_frame=source, **{"cases/f/framed": source})
    project.write("cases/f/traceeval.toml", 'repeat = 2\n[subjects.c]\npython = "framed:frame"')
    project.write("cases/f/a.json", {"input": 1.0})
    assert project.pytester.runpytest_subprocess("--snapshot-update").ret == 0
    stored = [path.read_text() for path in project.path.glob("snapshots/*/approved/**/*.json")]
    assert sum('"<special>": "NaN"' in text for text in stored) == 2
