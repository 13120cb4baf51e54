"""The layout options that the judge needs, read as the suite's engine reads them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...values.canonical import Json
from ...values.text.one_line import brief
from .malformed import Malformed

OPTION_TABLES = ("properties", "layoutOptions")
OF_COORDINATES = frozenset({"edgeRouting", "edgeCoords", "shapeCoords"})
"""The options that say how to read an output's numbers. An output has to carry these itself."""

_FLAG = ("FALSE", "TRUE")
# Each option's values in ELK's order, since ELK also takes a value's number. None takes any text.
_VALUES: dict[str, tuple[str, ...] | None] = {
    "algorithm": None,
    "aspectRatio": None,
    "bendPoints": None,
    "direction": ("UNDEFINED", "RIGHT", "LEFT", "DOWN", "UP"),
    "edgeRouting": ("UNDEFINED", "POLYLINE", "ORTHOGONAL", "SPLINES"),
    "hierarchyHandling": ("INHERIT", "INCLUDE_CHILDREN", "SEPARATE_CHILDREN"),
    "insideSelfLoops.activate": _FLAG,
    "insideSelfLoops.yo": _FLAG,
    "json.edgeCoords": ("INHERIT", "CONTAINER", "PARENT", "ROOT"),
    "json.shapeCoords": ("INHERIT", "PARENT", "ROOT"),
    "layered.allowNonFlowPortsToSwitchSides": _FLAG,
    "noLayout": _FLAG,
    "nodeSize.constraints": None,
    "port.anchor": None,
    "port.borderOffset": None,
    "port.side": ("UNDEFINED", "NORTH", "EAST", "SOUTH", "WEST"),
    "portConstraints": ("UNDEFINED", "FREE", "FIXED_SIDE", "FIXED_ORDER", "FIXED_RATIO", "FIXED_POS"),
    "scaleFactor": None,
}
_FORMER_NAMES = {"layered.northOrSouthPort": "layered.allowNonFlowPortsToSwitchSides"}
# A key may be any tail of the option's full name. Here an option goes by the last word of it.
_KEYS = {
    ".".join(parts[start:]): (option.split(".")[-1], _VALUES[option])
    for spelling, option in ({option: option for option in _VALUES} | _FORMER_NAMES).items()
    for parts in [f"org.eclipse.elk.{spelling}".split(".")]
    for start in range(len(parts))
}
# Several of ELK's options end in each of these words, so ELK ignores the bare word as a key.
_AMBIGUOUS = frozenset({"direction", "constraints", "activate", "scaleFactor"})
# These options excuse some faults. dagre and dot never receive them, so there they excuse nothing.
_REQUESTS = frozenset({"algorithm", "activate", "anchor", "constraints", "noLayout", "scaleFactor"})
_UNSET = ("INHERIT", "UNDEFINED")
RANKDIRS = {"LR": "RIGHT", "RL": "LEFT", "TB": "DOWN", "BT": "UP"}


@dataclass(frozen=True)
class Dialect:
    """Reads options as one engine does, given the `options` of its subject.

    With no engine it is lenient: any spelling counts, and a node inherits its parent's direction.
    """

    engine: str | None = None
    options: Mapping[str, Json] = field(default_factory=dict)

    @cached_property
    def for_outputs(self) -> "Dialect":
        """This dialect without its coordinate options, since a baseline's subject may have used others."""
        kept = {key: one for key, one in self.options.items() if key.split(".")[-1] not in OF_COORDINATES}
        return Dialect(self.engine, kept)

    def of(self, raw: Json) -> dict[str, str]:
        """Returns an element's own options by the last word of their keys, in upper case."""
        found = self._defaults.copy()
        alone = self.engine == "elkjs" and raw.get("layoutOptions") is not None
        for table in ("layoutOptions",) if alone else OPTION_TABLES:
            if table in raw:
                self._read(raw[table], table, found)
        return found

    def asked_by(self, raw: Json) -> dict[str, str]:
        """Returns the options of an edge or a label. A malformed table counts as empty."""
        try:
            return self.of(raw)
        except Malformed:
            return {}

    def of_node(self, raw: Json, outer: Mapping[str, str] | None) -> dict[str, str]:
        """Returns a node's options with those it inherits from `outer`, which is None for the root."""
        found = self.of(raw)
        if outer:
            for name in ("edgeCoords", "shapeCoords"):
                if name in outer:
                    found.setdefault(name, outer[name])
        if self.engine == "elkjs":
            if outer is None or raw.get("children"):
                _inherit_as_elk(found, outer or {})
        elif self.engine is None:
            if outer and "direction" in outer:
                found.setdefault("direction", outer["direction"])
        elif outer is not None:
            # dagre and dot have one direction for the whole graph.
            found["direction"] = outer.get("direction", "RIGHT")
        elif (rankdir := str(self.options.get("rankdir")).upper()) in RANKDIRS:
            found["direction"] = RANKDIRS[rankdir]
        return found

    @cached_property
    def _defaults(self) -> dict[str, str]:
        found: dict[str, str] = {}
        if self.engine == "elkjs":
            self._read(dict(self.options), "options", found)
        return found

    def _read(self, given: Json, table: str, found: dict[str, str]) -> None:
        """Reads one table of options into `found`, overriding what is there."""
        if given and not isinstance(given, dict):
            raise Malformed(f"`{table}` is {brief(given)}, not an object")
        for key in given or ():
            if key in _KEYS:
                name, values = _KEYS[key]
                if self.engine in ("dagre", "dot") and name in _REQUESTS:
                    continue
                if self.engine != "elkjs":
                    value: str | None = str(given[key]).strip().upper()
                else:
                    value = None if key in _AMBIGUOUS else _as_elk(name, values, str(given[key]))
                if value in _UNSET:
                    found.pop(name, None)
                elif value is not None:
                    found[name] = value


def _as_elk(name: str, values: tuple[str, ...] | None, text: str) -> str | None:
    """Returns an option's value as ELK parses `text`, or None if ELK would ignore it."""
    if name == "constraints":
        words = set(re.findall(r"[^][\s,]+", text))
        known = {"PORTS", "PORT_LABELS", "NODE_LABELS", "MINIMUM_SIZE", *"0123"}
        return ",".join(sorted(words)) if words <= known else None
    if values is None:
        return text.upper() or None
    if values is _FLAG:
        return text.upper() if text.upper() in values else None
    return text if text in values else {str(number): one for number, one in enumerate(values)}.get(text)


def _inherit_as_elk(found: dict[str, str], outer: Mapping[str, str]) -> None:
    """Sets a parent's direction as ELK does: inherited under INCLUDE_CHILDREN, else its own or a default."""
    if "hierarchyHandling" in outer:
        found.setdefault("hierarchyHandling", outer["hierarchyHandling"])
    handling = {outer.get("hierarchyHandling"), found.get("hierarchyHandling")}
    if handling == {"INCLUDE_CHILDREN"} and algorithm_of(outer) == algorithm_of(found) == "LAYERED":
        found["direction"] = outer["direction"]
    elif algorithm_of(found) == "MRTREE" or 0 < number_of(found, "aspectRatio") < 1:
        found.setdefault("direction", "DOWN")
    else:
        found.setdefault("direction", "RIGHT")


def algorithm_of(options: Mapping[str, str]) -> str:
    """Returns the short name, in upper case, of the algorithm that lays out a node's children."""
    return options.get("algorithm", "LAYERED").split(".")[-1]


def number_of(options: Mapping[str, str], name: str) -> float:
    """Returns a numeric option, or 0 if it is missing or is no number."""
    try:
        return float(options.get(name, 0))
    except ValueError:
        return 0


LENIENT = Dialect()
