import json

import pytest
import zstandard

from pytest_traceeval.trace.dataset.shards import Shards
from pytest_traceeval.values.reading import Unreadable
from tests.trace import datasets, samples


def refused(run, key, cause):
    return (
        run.failing == {key: ["trace-integrity"]} and cause in run.finding(key, "trace-integrity")["message"]
    )


@pytest.mark.parametrize("part", ["row", "record"])
def test_a_line_is_read_up_to_line_bytes_and_the_next_is_read_after_a_longer_one(suite, part):
    long, short = samples.dots(1, 1), samples.dots(2, 1)
    getattr(long, part)["padding"] = "x" * 50_000
    suite.build([long, short])
    rows = (suite.root / "train_instances.jsonl").read_bytes().splitlines()
    size = len((rows if part == "row" else datasets.shard_lines(suite.root))[0]) + 1
    assert suite.run(settings=f"limits.line_bytes = {size}").ret == 0
    run = suite.run(settings=f"limits.line_bytes = {size - 1}")
    key = long.key if part == "record" else "train_instances.jsonl/line-1"
    assert refused(run, key, f"limit of {size - 1:,} bytes; see [limits]")


@pytest.mark.parametrize("part", ["row", "record"])
def test_a_line_is_read_up_to_the_nesting_limit(suite, part):
    at, past = samples.dots(1, 1), samples.dots(2, 1)
    for sample, depth in ((at, 499), (past, 500)):
        getattr(sample, part)["padding"] = json.loads("[" * depth + "]" * depth)
    # Copying a row takes two frames a level.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets.copy, "deepcopy", lambda row: json.loads(json.dumps(row)))
        suite.build([at, past])
    key = past.key if part == "record" else "train_instances.jsonl/line-2"
    assert refused(suite.run(), key, "limit of 500 levels")
    assert len(suite.run(settings="limits.nesting = 20").failing) == 2


def test_images_and_the_build_report_are_read_up_to_file_bytes(suite):
    sample = samples.dots(1, 1)
    sample.image += bytes(5000)
    suite.build([sample])
    size = len(sample.image)
    assert suite.run(settings=f"limits.file_bytes = {size}").ret == 0
    report = suite.root / "build_report.json"
    report.write_text(report.read_text().ljust(size))
    run = suite.run(settings=f"limits.file_bytes = {size - 1}")
    assert refused(run, sample.key, f"over the limit of {size - 1:,}")
    assert run.of_suites == ["trace-integrity"]


def test_a_shard_is_given_up_at_a_line_that_would_take_minutes_to_pass_over(tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/a").write_bytes(zstandard.compress(b"1\n") + zstandard.compress(bytes(2**24)) * 2**13)
    reader = Shards(tmp_path, line_bytes=1000)
    assert reader.line("a", 0) == b"1\n"
    with pytest.raises(Unreadable, match="so far past the limit of 1,000 bytes"):
        reader.line("a", 1)
