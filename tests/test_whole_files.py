import pytest

from pytest_traceeval.whole_files import replacing


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(OSError, match="full"), replacing(path) as ready:
        ready.write_bytes(b"half")
        raise OSError("full")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_file_that_appears_meanwhile_is_replaced(tmp_path):
    with replacing(path := tmp_path / "file") as ready:
        ready.write_bytes(b"ours")
        path.write_bytes(b"theirs")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"ours")
