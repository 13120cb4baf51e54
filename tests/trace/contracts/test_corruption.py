"""Corrupts sound instances one field at a time. Each corruption is caught by name, or is of a harmless sort.

The hashes are left out, as if the generator had made them right, so only the contract can catch a fault.
"""

import copy
import random
import re
from collections import Counter
from dataclasses import dataclass

import pytest

from pytest_traceeval.trace import Instance, integrity, verify
from pytest_traceeval.trace.contracts import boat_side_count, terrain_elevation
from pytest_traceeval.trace.dataset.files import Image
from pytest_traceeval.trace.dataset.rows import row_fault
from pytest_traceeval.trace.observation import Observation
from pytest_traceeval.trace.prompts import read_bundle
from tests.project import CHECKOUT
from tests.trace import datasets, samples

CONTRACTS = {module.CONTRACT.task: module.CONTRACT for module in (terrain_elevation, boat_side_count)}
DROP = object()
_MEMBER = r"\d+|[A-D]|boat_\d+|left|right"

# The fields that the two contracts name, as dotted paths in the record or the row, and then their repeats.
SOURCES = r"""
    row\.(query_id|prompt|prompt_variants|answer_gt|annotation_gt)
  | (answer_gt|annotation_gt) | query_spec\.query_id
  | scene_ir\.tiles(\.\d+(\.(tile_id|col|row|level|terrain|center|bbox|polygon).*)?)?$
  | scene_ir\.entities(\.\d+(\.(entity_id|object_type|tile_ids|level|bbox).*)?)?$
  | scene_ir\.entities\.\d+\.metadata\.(dock_side|water_tile_id|dock_tile_id)
  | scene_ir\.relations\.candidate_tile_ids_by_label
  | execution_trace\.renderer\.(levels|layout_family|farm_patches|projection)
  | render_map\.(candidate_(tile_ids|levels|label_bboxes_px)_by_label|selected_(label|tile_id|tile_bbox_px))
  | projected_annotation\.bbox$ | projected_annotation\.bbox\.
"""
REPEATS = r"""
    (scene_ir\.relations|render_map|query_spec\.params|execution_trace|render_spec\.style|projected_annotation)
    \.(candidate_(count$|labels|\w+_by_label)|selected_\w+|counted_\w+|boat_\w+|target_(side\w*|count)$
      |answer$|answer_count$|extremum|query_id$|levels|projection|bbox_set|pixel_bbox)
"""
SOURCE, REPEAT = (re.compile(pattern, re.VERBOSE) for pattern in (SOURCES, REPEATS))


@dataclass
class Corruption:
    sample: datasets.Sample
    steps: tuple
    how: str
    old: object
    new: object

    @property
    def path(self):
        return ".".join(map(str, self.steps))

    @property
    def owner(self):
        """The tile or the entity that the field belongs to."""
        if self.steps[0] == "scene_ir" and self.steps[1] in ("tiles", "entities") and len(self.steps) > 2:
            return self.sample.record["scene_ir"][self.steps[1]][self.steps[2]]
        return {}

    @property
    def in_harbor(self):
        return self.sample.row["task"] == samples.HARBOR

    def at(self, pattern):
        return re.fullmatch(pattern, self.path)


def still_on_its_tile(c):
    """The badge still holds the centre of its own tile, and of no other."""
    if not c.at(r"render_map\.candidate_label_bboxes_px_by_label\.\w\.\d") or isinstance(c.new, str):
        return False
    x0, y0, x1, y1 = corrupted(c.sample.record["render_map"][c.steps[1]][c.steps[2]], c.steps[3:], c.new)
    centres = {letter: c.sample.tile(letter)["center"] for letter in "ABCD"}
    return [letter for letter, (x, y) in centres.items() if x0 <= x <= x1 and y0 <= y <= y1] == [c.steps[2]]


HARMLESS = {
    "An optional repeat is left out; what it repeats is still checked": lambda c: (
        c.how == "drop"
        and (
            (
                REPEAT.match(c.path)
                and not SOURCE.match(c.path)
                and not REPEAT.match(c.path.rpartition(".")[0])
            )
            or c.at(r"scene_ir\.entities\.\d+\.level")
            or (c.at(r"render_map\.boat_counts_by_side\.\w+") and c.old == 0)
        )
    ),
    "The members of a set change places, or one is listed twice": lambda c: (
        (
            c.how == "swap"
            and c.at(r".*\.(tiles|entities|tile_ids|farm_patches|levels|candidate_labels|counted_\w+)")
        )
        or (c.how == "add" and c.at(r".*\.(tile_ids|farm_patches)"))
    ),
    "A key that means nothing is added": lambda c: (
        c.how == "add"
        and (
            c.at(r"scene_ir\.(tiles|entities)\.\d+|.*\.farm_patches\.\d+")
            or c.new == {"left": 0, "right": 0, "E": 0}
        )
    ),
    "A badge is a few pixels off, and still on its own tile": still_on_its_tile,
    "A name that nothing refers to is changed": lambda c: (
        c.how in ("rename", "borrow")
        and (
            c.at(r"execution_trace\.renderer\.layout_family")
            or (c.at(r"scene_ir\.entities\.\d+\.entity_id") and c.owner["object_type"] != "boat")
            or (
                c.at(r"scene_ir\.tiles\.\d+\.tile_id")
                and c.old not in str(c.sample.boats if c.in_harbor else c.sample.entities)
            )
        )
    ),
    "The harbor's cargo or posts change, which are never counted": lambda c: (
        c.in_harbor
        and c.at(r"scene_ir\.entities\.\d+\.(bbox|tile_ids|metadata).*")
        and c.owner["object_type"] != "boat"
    ),
}


def fields(value, steps, chosen):
    """Each field that a contract names. Of the tiles and entities, only the `chosen` ones."""
    path = ".".join(map(str, steps))
    if SOURCE.match(path) or REPEAT.match(path):
        yield steps, value
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for name, member in list(members):
        if path not in ("scene_ir.tiles", "scene_ir.entities") or member in chosen:
            yield from fields(member, (*steps, name), chosen)


def replacements(value, others, rng):
    """The ways to corrupt one value. `others` are the values of the same field elsewhere in the instance."""
    yield "drop", DROP
    yield "retype", [] if isinstance(value, str | dict) else "text"
    if others := [other for other in others if other != value]:
        yield "borrow", rng.choice(others)
    if isinstance(value, int | float):
        yield "nudge", value + rng.choice((-1, 1))
        yield "move", value + rng.choice((-1, 1)) * rng.randint(40, 200)
    elif isinstance(value, str):
        yield "rename", value + "x"
    elif isinstance(value, dict) and value:
        yield "add", value | {"E": rng.choice(list(value.values()))}
        if len(value) > 1 and all(re.fullmatch(_MEMBER, name) for name in value):
            one, two = rng.sample(list(value), 2)
            yield "swap", value | {one: value[two], two: value[one]}
    elif isinstance(value, list) and value:
        yield "add", [*value, rng.choice(value)]
        yield "swap", value[1:] + value[:1]


def corruptions(sample, rng):
    tiles = sample.record["scene_ir"]["tiles"]
    named = str(sample.record["scene_ir"].get("relations")) + str([boat["metadata"] for boat in sample.boats])
    chosen = [tile for tile in tiles if tile["tile_id"] in named] + rng.sample(tiles, 2)
    chosen += sample.boats + rng.choices(sample.entities, k=2)
    found = list(fields({"row": sample.row, **sample.record}, (), chosen))

    def field_of(steps):
        return ["*" if re.fullmatch(_MEMBER, str(step)) else step for step in steps]

    peers = {}
    for steps, value in found:
        peers.setdefault(str(field_of(steps)), []).append(value)
    for steps, value in found:
        for how, new in replacements(value, peers[str(field_of(steps))], rng):
            if new != value:
                yield Corruption(sample, steps, how, value, new)


def corrupted(value, steps, new):
    """A copy with one field replaced, which shares all else with the original."""
    value = copy.copy(value)
    if len(steps) > 1:
        value[steps[0]] = corrupted(value[steps[0]], steps[1:], new)
    elif new is DROP:
        del value[steps[0]]
    else:
        value[steps[0]] = new
    return value


def failing_names(row, record, bundles):
    if row_fault(row):
        return {"trace-integrity"}
    contract, instance = CONTRACTS[row["task"]], Instance(row, record)
    image = Image(format="png", size=(1200, 1200))
    solved = verify.solve(contract, instance)
    seen = Observation(instance, "", (image,), contract, *solved, bundles[contract.prompt_bundle])
    checks = [
        check for check in (*integrity.CHECKS, verify.against_contract) if check is not integrity.hashes
    ]
    return {finding.name for check in checks for finding in check(seen) if finding.fails}


def census(instances, prompts):
    """How many corruptions are caught, and how many are of each harmless sort. Any other fails the test."""
    bundles = {one.prompt_bundle: read_bundle(prompts, one.prompt_bundle) for one in CONTRACTS.values()}
    rng, counts, missed = random.Random(14), Counter(), []
    for sample in instances:
        assert failing_names(sample.row, sample.record, bundles) == set()
        for one in corruptions(sample, rng):
            record = corrupted({"row": sample.row, **sample.record}, one.steps, one.new)
            if names := failing_names(record.pop("row"), record, bundles):
                assert all(name.startswith("trace-") for name in names)
                counts["caught"] += 1
            elif sort := next((reason for reason, fits in HARMLESS.items() if fits(one)), None):
                counts[sort] += 1
            else:
                missed.append(f"{one.how} {one.path}: {str(one.old)[:60]} -> {str(one.new)[:60]}")
    if missed:
        pytest.fail("\n".join([f"{len(missed)} corruptions pass:", *missed]), pytrace=False)
    return counts


@pytest.mark.slow
def test_each_corruption_of_a_real_instance_is_caught_or_harmless_as_the_manual_counts(shared):
    data = shared / "data/trace"
    real = datasets.load(data / "two-tasks")
    # Each query of each task, and a harbor with no boat to count.
    instances = [
        next(one for one in real[4:] if one.row["query_id"] == query and one.row["answer_gt"]["value"])
        for contract in CONTRACTS.values()
        for query in contract.queries
    ]
    counts = census([*instances, real[20]], data / "prompts")
    manual = "".join(page.read_text() for page in (CHECKOUT / "docs").rglob("trace*.md"))
    stated = dict(re.findall(r"^\| (.+) \| ([\d,]+) \|$", manual, re.MULTILINE))
    counts["Caught, by a `trace-…` finding"] = counts.pop("caught")
    assert {sort: stated.get(sort) for sort in counts} == {sort: f"{n:,}" for sort, n in counts.items()}


def test_each_corruption_of_a_built_instance_is_caught_or_harmless(tmp_path):
    counts = census(
        datasets.load(datasets.write(tmp_path, [samples.terrain()])), samples.write_bundles(tmp_path)
    )
    assert counts["caught"] > 0.9 * counts.total()
