"""The checks that hold for an instance of any task."""

from collections.abc import Iterator

from ..errors import suggest
from ..findings import Finding
from ..values.canonical import equal
from ..values.text.one_line import brief, printable
from .hashing import instance_id
from .observation import Observation
from .value_types import ANNOTATION_TYPES, ANSWER_TYPES, annotation_faults

RESTORE = "Build the dataset again, or fetch it again if this copy is damaged."

_PARTS = (
    *("scene_ir", "query_spec", "render_spec", "render_map"),
    *("execution_trace", "witness_symbolic", "projected_annotation", "taxonomy"),
)
# The finding, a field of the row, and where the record repeats it.
_COPIES = (
    ("trace-integrity", "instance_id", "instance_id"),
    ("trace-integrity", "task", "taxonomy.task_id"),
    ("trace-integrity", "domain", "taxonomy.domain"),
    ("trace-integrity", "scene_id", "taxonomy.scene_id"),
    ("trace-integrity", "reward_contract", "reward_contract"),
    ("trace-query", "query_id", "query_spec.query_id"),
    ("trace-answer", "answer_gt", "answer_gt"),
    ("trace-annotation", "annotation_gt", "annotation_gt"),
)


def hashes(seen: Observation) -> Iterator[Finding]:
    """Check each hash that the row states against the one computed."""
    row = seen.instance.row
    pairs = [("trace_record_hash", row["trace_ref"]["trace_record_hash"], seen.record_hash)]
    try:
        pairs.append(("instance_id", row["instance_id"], instance_id(row)))
    except (ValueError, RecursionError) as error:
        yield Finding("trace-integrity", f"The row has no RFC 8785 form, so it has no hash: {error}.")
    for stated, image in zip(row["images"], seen.images, strict=True):
        if image.hash:
            pairs.append((f"image_hash of {printable(stated['path'])}", stated["image_hash"], image.hash))
    wrong = [
        f"{name}: stated {brief(stated, 80)}, computed {brief(real, 80)}"
        for name, stated, real in pairs
        if stated != real
    ]
    if wrong:
        yield Finding(
            "trace-integrity", "The row states a hash that its content does not have:", tuple(wrong), RESTORE
        )


def images(seen: Observation) -> Iterator[Finding]:
    """Check that each image can be read, and has the format that the row states."""
    for number, (stated, image) in enumerate(zip(seen.instance.row["images"], seen.images, strict=True)):
        fault = image.fault
        if not fault and image.format != stated["format"].lower().replace("jpg", "jpeg"):
            fault = f"it is {image.format}, and the row says {brief(stated['format'])}"
        if fault:
            message = f"The image {printable(stated['path'])} cannot be used: {fault}."
            yield Finding("trace-integrity", message, remedy=RESTORE, paths=(f"$.images[{number}]",))


def row_against_record(seen: Observation) -> Iterator[Finding]:
    """Check that the record has every part, and agrees with the fields that the row copies."""
    instance, row = seen.instance, seen.instance.row
    absent = [part for part in _PARTS if not isinstance(instance.get(part), dict)]
    if absent:
        yield Finding("trace-record", f"The record has no {', '.join(absent)}.")
    for name, field, path in _COPIES:
        if path.partition(".")[0] not in absent and not equal(row[field], copy := instance.get(path)):
            details = (f"row     {field}: {brief(row[field], 100)}", f"record  {path}: {brief(copy, 100)}")
            paths = () if field in ("instance_id", "task") else (f"$.{field}",)
            yield Finding(name, f"The row and its record disagree on {field}:", details, RESTORE, paths)
    sort, value = row["annotation_gt"]["type"], row["annotation_gt"]["value"]
    projected = instance.get(f"projected_annotation.{sort}")
    if projected is not None and not equal(value, projected):
        details = (f"row     {brief(value, 100)}", f"record  {brief(projected, 100)}")
        message = "The annotation is not the record's projected_annotation:"
        yield Finding("trace-annotation", message, details, paths=("$.annotation_gt.value",))


def prompts_against_record(seen: Observation) -> Iterator[Finding]:
    """Check that the row's prompts are those in its record."""
    row, variants = seen.instance.row, seen.instance.get("query_spec.prompt_variants")
    if not isinstance(variants, dict):
        variants = {}
    recorded = {
        name: variant.get("prompt") for name, variant in variants.items() if isinstance(variant, dict)
    }
    shown = row["prompt_variants"]
    wrong = [
        f"prompt_variants.{name}"
        for name in sorted({*recorded, *shown})
        if recorded.get(name) != shown.get(name)
    ]
    active = seen.instance.get("query_spec.prompt_variant_active_key")
    if isinstance(active, str) and recorded and row["prompt"] != recorded.get(active):
        wrong.insert(0, "prompt")
    if wrong:
        message = f"The row and its record disagree on {printable(', '.join(wrong))}."
        yield Finding("trace-prompt", message, remedy=RESTORE, paths=("$.prompt", "$.prompt_variants"))


def types(seen: Observation) -> Iterator[Finding]:
    """Check that the answer's and the annotation's types are known, and are those that are rewarded."""
    row = seen.instance.row
    for part, known in (("answer", ANSWER_TYPES), ("annotation", ANNOTATION_TYPES)):
        sort, rewarded = row[f"{part}_gt"]["type"], row["reward_contract"][part]["type"]
        paths = (f"$.{part}_gt.type",)
        if sort not in known:
            yield Finding(
                f"trace-{part}", f"The {part} type {brief(sort)} is unknown.", (), suggest(sort, known), paths
            )
        elif sort != rewarded:
            message = f"The {part} has type {sort}, but reward_contract scores it as {brief(rewarded)}."
            yield Finding(f"trace-{part}", message, paths=paths)


def answer_shape(seen: Observation) -> Iterator[Finding]:
    """Check that the answer is a value of its type."""
    answer = seen.instance.row["answer_gt"]
    if (fits := ANSWER_TYPES.get(answer["type"])) and not fits(answer["value"]):
        message = f"The answer {brief(answer['value'])} is not of its type, {answer['type']}."
        yield Finding("trace-answer", message, paths=("$.answer_gt.value",))


def annotation_shape(seen: Observation) -> Iterator[Finding]:
    """Check that the annotation is a value of its type."""
    annotation, at = seen.instance.row["annotation_gt"], "$.annotation_gt.value"
    layers = ANNOTATION_TYPES.get(annotation["type"])
    if layers and (faults := tuple(annotation_faults(layers, annotation["value"], seen.images[0].size, at))):
        yield Finding(
            "trace-annotation", f"The annotation is not a valid {annotation['type']}:", faults, paths=(at,)
        )


CHECKS = (hashes, images, row_against_record, prompts_against_record, types, answer_shape, annotation_shape)
