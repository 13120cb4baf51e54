"""A record repeats the facts of its scene in many places. Each repeat must agree with the scene."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ...findings import Finding
from ...values.canonical import Json, compact, equal
from ...values.text.one_line import brief
from ..contract import Instance
from .scene import Part

_PLACES = (
    *("scene_ir", "scene_ir.relations", "query_spec", "query_spec.params"),
    *("render_spec", "render_spec.style"),
    *("render_map", "execution_trace", "execution_trace.renderer", "witness_symbolic"),
    *("projected_annotation", "taxonomy", "taxonomy.public"),
)


class AnyOrder(list[Json]):
    """A list whose repeats may give its members in another order."""


def repeats(instance: Instance, facts: Mapping[str, Json]) -> Iterator[Finding]:
    """Report each field of the record that has a fact's name and another value. A repeat may be absent."""
    wrong = []
    for path in _PLACES:
        place = instance.get(path)
        for name in sorted(facts.keys() & place.keys()) if isinstance(place, dict) else ():
            if not _agrees(place[name], facts[name]):
                wrong.append(f"{path}.{name} is {brief(place[name])}; the scene gives {brief(facts[name])}")
    if wrong:
        yield Finding("trace-record", "The record disagrees with its own scene:", tuple(wrong))


def facts_of_any_scene(instance: Instance, tiles: Mapping[str, Part], objects: list[Part]) -> dict[str, Json]:
    """The facts that both tasks repeat, by the names that the record gives them."""
    return {
        **dict.fromkeys(("query_id", "internal_query_id", "prompt_query_key"), instance.query_id),
        "task_id": instance.row["task"],
        "domain": instance.row["domain"],
        "scene_id": instance.row["scene_id"],
        "tile_count": len(tiles),
        "entity_count": len(objects),
        "context_object_counts": tally(thing["object_type"] for thing in objects),
    }


def tally(values: Iterable[Json]) -> Counter[str]:
    """Count the values by their text. A repeat of the result may also list values that occur 0 times."""
    return Counter(map(str, values))


def _agrees(repeat: Json, fact: Json) -> bool:
    if equal(repeat, fact):
        return True
    if isinstance(fact, Counter) and isinstance(repeat, dict):
        repeat = {name: times for name, times in repeat.items() if not equal(times, 0)}
    elif isinstance(fact, AnyOrder) and isinstance(repeat, list):
        repeat, fact = sorted(repeat, key=compact), sorted(fact, key=compact)
    return equal(repeat, fact)
