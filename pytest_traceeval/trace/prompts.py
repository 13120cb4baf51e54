"""Prompt bundles, and rebuilding an instance's prompts from one."""

import codecs
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..findings import Finding
from ..values.canonical import Json
from ..values.limits import DEFAULTS, Limits, read_within
from ..values.reading import Unreadable
from ..values.text.one_line import brief, printable
from .contract import Instance

# Each part of a prompt, and where a bundle of schema v0 keeps its templates.
_PARTS = {
    "scene": "scene_templates",
    "task": "task_templates",
    "query": "query_templates",
    "output": "answer_or_annotation_templates",
}
_SLOT = re.compile(r"\{(\w+)\}")
_DROPPED = "Use a valid JSON object with key"


@dataclass(frozen=True)
class Bundle:
    """The templates in one file of prompts, or why they cannot be read."""

    id: str
    templates: Mapping[str, Json] = field(default_factory=dict)
    hashes: tuple[str, ...] = ()
    """SHA-256 of the file as it is, and as it was before a Windows checkout or editor."""
    fault: str | None = None


class _Unbuildable(Exception):
    pass


def read_bundle(folder: Path, bundle_id: str, limits: Limits = DEFAULTS) -> Bundle:
    """Read the bundle with this id. It may lie at any depth, as it does in Trace's own folder of prompts."""
    found = sorted(path for path in folder.rglob("*.json") if path.stem == bundle_id and path.is_file())
    if len(found) != 1:
        return Bundle(bundle_id, fault=f"{folder} holds {len(found) or 'no'} files named {bundle_id}.json")
    try:
        value = read_within(found[0], limits)
    except Unreadable as error:
        return Bundle(bundle_id, fault=error.at(str(found[0])))
    if not isinstance(value, dict):
        return Bundle(bundle_id, fault=f"{found[0]} is not a JSON object")
    templates = value.get("templates")
    if not isinstance(templates, dict):
        templates = {part: value.get(key) for part, key in _PARTS.items()}
    data = found[0].read_bytes()
    forms = (data, data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))
    return Bundle(bundle_id, templates, tuple(hashlib.sha256(form).hexdigest() for form in forms))


def from_bundle(instance: Instance, bundle_id: str, bundle: Bundle | None) -> Iterator[Finding]:
    """Check that each prompt comes from the bundle. Without `bundle`, check only what the record states."""
    if bundle and bundle.fault:
        message = f"The prompt bundle cannot be read: {printable(bundle.fault)}."
        remedy = "Set `prompts` to the folder of bundles that the dataset was built with."
        yield Finding("trace-prompt", message, remedy=remedy)
        bundle = None
    variants = instance.require("query_spec.prompt_variants", dict)
    sources = [("prompt", instance.row["prompt"], None, instance.require("query_spec.prompt_variant", dict))]
    for name, text in instance.row["prompt_variants"].items():
        variant = variants.get(name)
        metadata = variant.get("metadata") if isinstance(variant, dict) else None
        sources.append((f"prompt_variants.{name}", text, name, metadata))
    faults = []
    for place, text, name, source in sources:
        try:
            _check_source(source, bundle_id, instance.query_id, name)
            if bundle:
                _check_text(text, source, bundle)
        except _Unbuildable as error:
            faults.append(printable(f"{place}: {error}"))
    if faults:
        message = f"A prompt does not come from the bundle {bundle_id}:"
        yield Finding("trace-prompt", message, tuple(faults), paths=("$.prompt", "$.prompt_variants"))


def _check_source(source: Json, bundle_id: str, query_id: str, variant: str | None) -> None:
    for key in ("selected_keys", "selected_indices", "slot_values_rendered"):
        if not isinstance(source, dict) or not isinstance(source.get(key), dict):
            raise _Unbuildable(f"the record has no {key} for it")
    if source.get("prompt_bundle_id") != bundle_id:
        raise _Unbuildable(f"the record takes it from {brief(source.get('prompt_bundle_id'))}")
    keys = source["selected_keys"]
    if keys.get("query") != query_id:
        raise _Unbuildable(f"it asks {brief(keys.get('query'))}, and the query is {query_id}")
    if variant is not None and keys.get("output") != variant:
        raise _Unbuildable(f"it has the output instructions of {brief(keys.get('output'))}")


def _check_text(text: str, source: Json, bundle: Bundle) -> None:
    if source.get("prompt_bundle_hash") not in bundle.hashes:
        stated = brief(source.get("prompt_bundle_hash"), 70)
        raise _Unbuildable(f"it was built from a file with SHA-256 {stated}; this one has {bundle.hashes[0]}")
    *question, output = (_render(part, source, bundle) for part in _PARTS)
    output = "\n".join(line for line in output.split("\n") if not line.startswith(_DROPPED))
    rebuilt = "\n".join(filter(None, (" ".join(filter(None, question)), output)))
    if text != rebuilt:
        at = next(n for n in range(len(text) + 1) if text[n : n + 1] != rebuilt[n : n + 1])
        raise _Unbuildable(
            f"at character {at} it has {text[at : at + 40]!r}; the bundle gives {rebuilt[at : at + 40]!r}"
        )


def _render(part: str, source: Json, bundle: Bundle) -> str:
    key, index = source["selected_keys"].get(part), source["selected_indices"].get(part)
    table = bundle.templates.get(part)
    choices = table.get(key) if isinstance(table, dict) and isinstance(key, str) else None
    if not (isinstance(choices, list) and type(index) is int and 0 <= index < len(choices)):
        raise _Unbuildable(f"the bundle has no {part} template {brief(key)} number {brief(index)}")
    try:
        return _SLOT.sub(
            lambda slot: str(source["slot_values_rendered"][slot[1]]), str(choices[index])
        ).strip()
    except KeyError as error:
        raise _Unbuildable(f"the record has no value for the slot {error}") from None
