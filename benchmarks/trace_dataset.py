"""What checking a Trace dataset costs, beside the least that any checker must do.

    python benchmarks/trace_dataset.py DATASET PROMPTS

DATASET's instances are repeated, under new seeds, to 400 and to 4,000. Every figure is of a whole process.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import zstandard
from blake3 import blake3

SIZES = (400, 4000)
ROUNDS = 3
SHARD = "shard.jsonl.zst"
IDENTITY = (
    *("instance_version", "instance_seed", "domain", "task", "prompt", "prompt_variants"),
    *("answer_gt", "annotation_gt", "reward_contract", "versions"),
)
COUNTER = """
import os
from pytest_traceeval.trace import dataset

def counted(line, read=dataset.read_record):
    with open(f"parsed-{os.environ.get('PYTEST_XDIST_WORKER', 'controller')}", "a") as tally:
        tally.write(".")
    return read(line)

dataset.read_record = counted
"""


def whole(token):
    number = float(token)
    return int(number) if number.is_integer() else number


def digest(value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "blake3:" + blake3(text.encode()).hexdigest()


def instance_id(row):
    images = [{key: image[key] for key in ("image_id", "format", "image_hash")} for image in row["images"]]
    return digest({**{key: row[key] for key in IDENTITY}, "images": images})


def lines(root):
    (shard,) = (root / "traces").iterdir()
    with (root / "train_instances.jsonl").open("rb") as rows, shard.open("rb") as file:
        records = io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file), 2**16)
        yield from zip(rows, records, strict=True)


def parsed(pair):
    return [json.loads(line, parse_float=whole) for line in pair]


def bare(root):
    """Decompress, parse and hash, and nothing else."""
    for row, record in map(parsed, lines(root)):
        assert digest(record) == row["trace_ref"]["trace_record_hash"]
        assert instance_id(row) == row["instance_id"]
        for image in row["images"]:
            assert "blake3:" + blake3((root / image["path"]).read_bytes()).hexdigest() == image["image_hash"]


def memory_for_records(root, step):
    """How far the resident size rises above what the index of the rows takes."""
    import psutil

    from pytest_traceeval.trace.dataset.folder import Dataset
    from pytest_traceeval.trace.dataset.rows import index

    dataset, process = Dataset(root), psutil.Process()
    entries = list(index(dataset.rows))[::step]
    before = process.memory_info().rss
    peak = max(process.memory_info().rss for _ in map(dataset.load, entries))
    print(f"{(peak - before) / 2**20:.1f}")


def build(source, prompts, root, size):
    for image in (source / "images").rglob("*.*"):
        copy = root / image.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(image.read_bytes())
    (root / "traces").mkdir()
    counts = Counter()
    with (
        (root / "train_instances.jsonl").open("w") as rows,
        zstandard.ZstdCompressor().stream_writer((root / "traces" / SHARD).open("wb")) as shard,
    ):
        for seed, pair in zip(range(size), cycle(lines(source)), strict=False):
            row, record = parsed(pair)
            old_id = row["instance_id"]
            row["instance_seed"] = seed
            row["instance_id"] = record["instance_id"] = instance_id(row)
            row["trace_ref"] = {"shard_id": SHARD, "line_index": seed, "trace_record_hash": digest(record)}
            counts[row["task"]] += 1
            rows.write(json.dumps(row) + "\n")
            # The generator's own text is kept, since parsing it is most of the cost.
            shard.write(pair[1].replace(old_id.encode(), row["instance_id"].encode()))
    manifest = {"shards": [{"shard_id": SHARD, "record_count": size}]}
    report = {"accepted_counts_by_task": counts, "trace_shard_manifest": manifest}
    (root / "build_report.json").write_text(json.dumps(report))
    (root / "traceeval.toml").write_text(f'kind = "trace-dataset"\nprompts = {json.dumps(str(prompts))}\n')
    (root / "pytest.ini").write_text("[pytest]\n")
    (root / "counter.py").write_text(COUNTER)


def measure(root, *arguments):
    """CPU seconds, peak megabytes, and the last line printed."""
    with tempfile.TemporaryFile("w+") as out:
        child = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=root, stdout=out)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        printed = out.read()
    # pytest exits 1 for a dataset with faults, which is still a whole run.
    if child.returncode not in ((0, 1) if "pytest" in arguments else (0,)) or "kind-error" in printed:
        sys.exit(printed)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, printed.strip().rpartition("\n")[2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("prompts", type=Path)
    args = parser.parse_args()
    script, check = Path(__file__).resolve(), ("-m", "pytest", "-q", "-p", "no:cacheprovider")
    peaks = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            build(args.dataset, args.prompts.resolve(), root, size)
            rounds = [(measure(root, script, "--bare"), measure(root, *check)) for _ in range(ROUNDS)]
            least, ours = (statistics.median(pair[side][0] for pair in rounds) for side in (0, 1))
            peaks.append(rounds[0][1][1])
            print(f"{size:,} instances: {rounds[0][1][2]}")
            print(f"  CPU: bare {least:.2f} s, pytest {ours:.2f} s, ratio {ours / least:.2f}")
            for order in ("forwards", "backwards"):
                print(f"  reading every record {order} adds {measure(root, script, f'--{order}')[2]} MB")
            print(f"  peak of the whole run, with pytest's items and reports: {peaks[-1]:.0f} MB")
            measure(root, *check, "-n", "2", "-p", "counter")
            tally = {path.name[7:]: path.stat().st_size for path in sorted(root.glob("parsed-*"))}
            print(f"  records parsed with -n 2: {sum(tally.values()):,} in all, {tally}")
    print(
        f"growth of the whole run: {(peaks[1] - peaks[0]) * 1024 / (SIZES[1] - SIZES[0]):.1f} KB an instance"
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--bare"]:
            bare(Path.cwd())
        case ["--forwards" | "--backwards" as order]:
            memory_for_records(Path.cwd(), 1 if order == "--forwards" else -1)
        case _:
            main()
