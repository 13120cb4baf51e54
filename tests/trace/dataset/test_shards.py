import random

import pytest
import zstandard

from pytest_traceeval.trace.dataset import shards
from pytest_traceeval.values.reading import Unreadable
from tests.trace.datasets import write_shard


def test_lines_of_several_shards_are_read_in_any_order_with_at_most_two_passes(tmp_path, monkeypatch):
    for name in "ab":
        write_shard(tmp_path, [f"{name}{n}".encode() for n in range(50)], name)
    passes, stream = [], shards.stream
    monkeypatch.setattr(shards, "stream", lambda *given: passes.append(given[1]) or stream(*given))
    wanted = [(name, n) for name in "ab" for n in range(50)]
    reader = shards.Shards(tmp_path)
    assert [reader.line(*place) for place in wanted[::3]] == [
        f"{name}{n}\n".encode() for name, n in wanted[::3]
    ]
    assert passes == ["a", "b"]
    random.Random(0).shuffle(wanted)
    assert [reader.line(*place) for place in wanted] == [f"{name}{n}\n".encode() for name, n in wanted]
    assert sorted(passes) == ["a", "a", "b", "b"]
    with pytest.raises(Unreadable, match="ends after 50 lines"):
        reader.line("a", 50)


def test_a_shard_may_hold_several_frames_and_those_before_damage_are_read(tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/a").write_bytes(
        zstandard.compress(b"1\n") + zstandard.compress(b"2\n") + b"not zstd at all"
    )
    reader = shards.Shards(tmp_path)
    assert [reader.line("a", 0), reader.line("a", 1)] == [b"1\n", b"2\n"]
    with pytest.raises(Unreadable, match="it is damaged"):
        reader.line("a", 2)


def test_a_line_past_the_limit_is_refused_and_the_next_is_read(tmp_path):
    write_shard(tmp_path, [b"x" * 100, b"short"], "a")
    reader = shards.Shards(tmp_path, line_bytes=10)
    with pytest.raises(Unreadable, match="longer than the limit of 10 bytes"):
        reader.line("a", 0)
    assert reader.line("a", 1) == b"short\n"
