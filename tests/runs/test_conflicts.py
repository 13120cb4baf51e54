import pytest

from pytest_traceeval.runs.conflicts import our_side


@pytest.mark.parametrize(
    ("data", "kept"),
    [
        (b"a\n<<<<<<< x\nb\n=======\nc\n>>>>>>> y\nd\n" * 2, b"a\nb\nd\n" * 2),
        (b"<<<<<<< x\r\nb\r\n||||||| o\r\ne\r\n=======\r\nc\r\n>>>>>>> y", b"b\r\n"),
        (b"<<<<<<< x\nb\n>>>>>>> y\n", None),
        (b"<<<<<<<x\nb\n=======\nc\n>>>>>>> y\n", None),
    ],
)
def test_the_first_side_of_each_whole_conflict_is_kept(data, kept):
    assert our_side(data) == kept


def test_markers_that_are_never_closed_are_read_once():
    assert our_side(b"\n>>>>>>> y\n" + b"<<<<<<< x\n=======\n" * 100_000) is None
