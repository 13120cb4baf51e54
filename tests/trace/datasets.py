"""Reading and writing datasets in Trace's format, with no code of the kind that they test."""

import copy
import json
from collections import Counter
from dataclasses import dataclass

import rfc8785
import zstandard
from blake3 import blake3

SHARD = "trace_shard_0001.jsonl.zst"
IDENTITY = "instance_version instance_seed domain task prompt prompt_variants answer_gt annotation_gt"


@dataclass
class Sample:
    row: dict
    record: dict
    image: bytes

    @property
    def key(self):
        return f"{self.row['task']}/{self.row['instance_seed']}"

    @property
    def entities(self):
        return self.record["scene_ir"]["entities"]

    @property
    def boats(self):
        return [entity for entity in self.entities if entity["object_type"] == "boat"]

    @property
    def letters(self):
        return self.record["scene_ir"]["relations"]["candidate_tile_ids_by_label"]

    def tile(self, name):
        """By id, or by the letter that it bears."""
        tile_id = self.letters[name] if len(name) == 1 else name
        return next(tile for tile in self.record["scene_ir"]["tiles"] if tile["tile_id"] == tile_id)

    def reseeded(self, seed):
        twin = copy.deepcopy(self)
        twin.row["instance_seed"] = seed
        return twin

    def answer(self, value, sort=None):
        """Change the answer in the row and the record alike, as a faulty generator would."""
        for place in (self.row, self.record):
            place["answer_gt"] = {"type": sort or place["answer_gt"]["type"], "value": value}
            place["reward_contract"]["answer"]["type"] = place["answer_gt"]["type"]

    def annotate(self, value, sort=None):
        sort = sort or self.row["annotation_gt"]["type"]
        for place in (self.row, self.record):
            place["annotation_gt"] = {"type": sort, "value": value}
            place["reward_contract"]["annotation"]["type"] = sort
        self.record["projected_annotation"] = {"type": sort, sort: value}

    def ask(self, query_id):
        self.row["query_id"] = self.record["query_spec"]["query_id"] = query_id

    def reword(self, old, new, slots=False):
        """Change every prompt. With `slots`, the bundle's templates still rebuild the result."""
        spec = self.record["query_spec"]
        self.row["prompt"] = self.row["prompt"].replace(old, new)
        for name, variant in spec["prompt_variants"].items():
            variant["prompt"] = self.row["prompt_variants"][name] = variant["prompt"].replace(old, new)
        for source in self.sources if slots else ():
            values = source["slot_values_rendered"]
            values.update({slot: text.replace(old, new) for slot, text in values.items()})

    @property
    def sources(self):
        spec = self.record["query_spec"]
        return [
            spec["prompt_variant"],
            *(variant["metadata"] for variant in spec["prompt_variants"].values()),
        ]


def digest(value):
    return "blake3:" + blake3(value if isinstance(value, bytes) else rfc8785.dumps(value)).hexdigest()


def shard_lines(root):
    with (root / "traces" / SHARD).open("rb") as file:
        return zstandard.ZstdDecompressor().stream_reader(file).read().splitlines()


def write_shard(root, lines, name=SHARD):
    """A block a line, so that damage late in the file leaves the lines before it readable."""
    (root / "traces").mkdir(parents=True, exist_ok=True)
    with zstandard.ZstdCompressor().stream_writer((root / "traces" / name).open("wb")) as writer:
        for line in lines:
            writer.write(line + b"\n")
            writer.flush()


def read_rows(root):
    return [json.loads(line) for line in (root / "train_instances.jsonl").read_text().splitlines()]


def write_rows(root, rows):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    (root / "train_instances.jsonl").write_text("".join(f"{line}\n" for line in lines))


def load(root):
    return [
        Sample(row, json.loads(line), (root / row["images"][0]["path"]).read_bytes())
        for row, line in zip(read_rows(root), shard_lines(root), strict=True)
    ]


def write(root, samples):
    """A dataset of these samples, with every hash, reference and count right."""
    counts, rows, lines = Counter(), [], []
    for index, sample in enumerate(samples):
        row, task = copy.deepcopy(sample.row), sample.row["task"]
        path = root / "images" / row["domain"] / task / f"{counts[task]:06}.png"
        counts[task] += 1
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sample.image)
        image = {"image_id": "img0", "format": "png", "image_hash": digest(sample.image)}
        hashed = {name: row[name] for name in (*IDENTITY.split(), "reward_contract", "versions")}
        row["instance_id"] = digest({**hashed, "images": [image]})
        row["images"] = [{**image, "path": path.relative_to(root).as_posix()}]
        record = {**sample.record, "instance_id": row["instance_id"]}
        row["trace_ref"] = {"shard_id": SHARD, "line_index": index, "trace_record_hash": digest(record)}
        rows.append(row)
        lines.append(json.dumps(record).encode())
    write_shard(root, lines)
    write_rows(root, rows)
    shards = [{"shard_id": SHARD, "path": f"traces/{SHARD}", "record_count": len(rows)}]
    report = {"accepted_counts_by_task": counts, "trace_shard_manifest": {"shards": shards}}
    (root / "build_report.json").write_text(json.dumps(report))
    return root
