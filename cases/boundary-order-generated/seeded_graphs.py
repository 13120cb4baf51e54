"""Small compound graphs, each made from a seed. Each family stresses another part of the contract."""

from dataclasses import dataclass
from itertools import count, pairwise
from random import Random

from pytest_traceeval.values.canonical import Json

_SIZES = ((120, 64), (64, 48), (96, 80), (260, 128))
_HEADER, _PORT = 28, 8


@dataclass(frozen=True)
class Level:
    """The children of each parent at one depth. A pair is the fewest and the most, and a float a chance."""

    ranks: tuple[int, int]
    width: tuple[int, int]
    """Blocks in a rank."""
    parents: float = 0
    rings: float = 0


@dataclass(frozen=True)
class Family:
    """What the graphs of one family hold. Each float is the chance of a feature, wherever it could go."""

    graphs: int
    levels: tuple[Level, ...]
    dense: bool = True
    """Dense graphs test order. Their routes are too many to be held to `traceable`."""
    back: float = 0
    undirected: float = 0
    twins: float = 0.1
    folds: float = 0
    pins: float = 0
    ports: float = 0
    labels: float = 0
    loops: float = 0
    """Edges from a node to itself, or between it and a node that it holds."""


_PAIR, _CHAIN = Level((2, 2), (1, 1), parents=1), Level((6, 6), (1, 1), parents=1)
_COLUMN, _SMALL = Level((1, 1), (2, 4)), Level((1, 2), (2, 2))
_MIXED, _WRAPPER = Level((1, 1), (2, 2), parents=0.7), Level((1, 1), (1, 1), parents=1)
FAMILIES = {
    "flat": Family(8, (Level((3, 4), (2, 3), rings=0.15),), undirected=0.15, twins=0.3),
    "column": Family(10, (_PAIR, Level((1, 1), (3, 5))), twins=0.3),
    "ranks": Family(14, (_PAIR, Level((2, 4), (2, 3))), twins=0.2),
    "chain": Family(6, (_CHAIN, Level((1, 1), (3, 3)))),
    "wide": Family(12, (Level((2, 3), (2, 3), parents=0.8), Level((1, 1), (2, 3)))),
    "deep": Family(10, (_PAIR, _MIXED, _MIXED, Level((1, 1), (2, 3)))),
    "wrapped": Family(4, (_PAIR, _WRAPPER, _WRAPPER, _MIXED, _COLUMN)),
    "rings": Family(16, (_PAIR, Level((1, 1), (2, 3), rings=0.7))),
    "opposed": Family(16, (Level((2, 3), (1, 1), parents=1), Level((1, 1), (2, 3))), back=0.4),
    "undirected": Family(12, (_PAIR, Level((1, 2), (2, 3))), undirected=0.4),
    "folds": Family(10, (_PAIR, Level((1, 1), (2, 3), parents=0.6), _COLUMN), folds=0.3, ports=0.15),
    "overview": Family(8, (Level((2, 2), (1, 2), parents=1), Level((1, 1), (2, 3))), folds=0.4),
    "pins": Family(6, (_PAIR, _COLUMN), pins=0.3),
    "ports": Family(10, (_PAIR, Level((1, 1), (2, 2), rings=0.3)), dense=False, ports=0.7, labels=0.2),
    "loops": Family(6, (_PAIR, _SMALL), dense=False, loops=0.4, ports=0.3, undirected=0.15),
}


class _Builder:
    def __init__(self, family: Family, seed: str) -> None:
        self._family, self._random, self._serial = family, Random(seed), count()
        self._root: Json = {"id": "root", "width": 900, "height": 900, "edges": []}
        self._edges: list[tuple[Json, Json]] = []

    def _chance(self, chance: float) -> bool:
        # Only `random()` is promised to give the same numbers in every version of Python.
        return self._random.random() < chance

    def _between(self, least: int, most: int) -> int:
        return least + int(self._random.random() * (most - least + 1))

    def _pick(self, options: Json) -> Json:
        return options[self._between(0, len(options) - 1)]

    def _shuffled(self, members: list[Json]) -> list[Json]:
        return sorted(members, key=lambda _: self._random.random())

    def _element(self, sort: str) -> Json:
        """Its id says nothing of when it was made, and it may have a key that no engine knows."""
        name = f"{sort}{self._pick('abcdefgh')}{next(self._serial)}"
        return {"id": name} | ({"x-note": {"kept": [name]}} if self._chance(0.2) else {})

    def graph(self) -> Json:
        """Returns the graph, with ids, labels, storage and authored positions in unrelated orders."""
        if self._chance(0.3):
            self._root["layoutOptions"] = {"elk.spacing.nodeNode": 64, "elk.padding": "[top=48,left=40]"}
        self._fill(self._root, 0, hidden=False)
        for lister, edge in self._shuffled(self._edges):
            lister.setdefault("edges", []).append(edge)
        return self._root

    def _node(self, depth: int, *, hidden: bool) -> Json:
        width, height = self._pick(_SIZES if self._family.dense else _SIZES[::2])
        node = self._element("n") | {"width": width, "height": height}
        node |= {"x": self._between(32, 400), "y": self._between(64, 400)}
        node["labels"] = [{"text": self._pick("ABCD")}]
        if self._chance(self._family.levels[depth].parents):
            node["traceeval"] = {"header": _HEADER}
            if folded := self._chance(self._family.folds):
                node["traceeval"]["folded"] = {"width": 800, "height": 800}
            self._fill(node, depth + 1, hidden=hidden or folded)
        return node

    def _fill(self, parent: Json, depth: int, *, hidden: bool) -> None:
        """Gives a parent ranks of blocks, and the edges whose ends lie in two of its children."""
        family, level = self._family, self._family.levels[depth]
        ranks: list[list[Json]] = []
        for _ in range(self._between(*level.ranks)):
            rank: list[Json] = []
            for _ in range(self._between(*level.width)):
                size = self._between(2, 5 if family.dense else 3) if self._chance(level.rings) else 1
                block = [self._node(depth, hidden=hidden) for _ in range(size)]
                rank += block
                links = list(pairwise([*block, block[0]])) if size > 1 else []
                if size > 3 and self._chance(0.5):
                    links.append((block[0], self._pick(block[2:])))
                for number in range(self._feeds(block) if ranks else 0):
                    link = self._pick(self._pick(ranks) if number % 4 == 3 else ranks[-1]), self._pick(block)
                    links.append(link[::-1] if self._chance(family.back) else link)
                links += [(node, node) for node in block if self._chance(family.loops)]
                for one, other in links:
                    ends = self._within(one), other if one is other else self._within(other)
                    listers = [parent] if hidden else [self._root, parent, *[one] * _is_open(one)]
                    source, target = self._shuffled(list(ends)) if one is other else ends
                    self._join(self._pick(listers), source, target, hidden=hidden)
            ranks.append(rank)
        parent["children"] = self._shuffled([node for rank in ranks for node in rank])
        if self._chance(2 * family.pins):
            parent["children"][0].setdefault("traceeval", {})["pinned"] = True

    def _feeds(self, block: list[Json]) -> int:
        """Returns how many edges enter a block: about one for each leaf, so that most have a hint."""
        leaves = sum(map(_leaves, block))
        return (
            self._between(min(leaves, 10), min(leaves + 2, 12)) if self._family.dense else min(leaves + 1, 4)
        )

    def _within(self, node: Json) -> Json:
        inwards = "children" in node and self._chance(0.9)
        return self._within(self._pick(node["children"])) if inwards else node

    def _join(self, lister: Json, source: Json, target: Json, *, hidden: bool) -> None:
        family = self._family
        for _ in range(self._between(2, 3) if self._chance(family.twins) else 1):
            edge = self._element("e")
            edge |= {"sources": [self._end(source, "EAST")], "targets": [self._end(target, "WEST")]}
            if self._chance(family.undirected):
                edge["traceeval"] = {"directed": False}
            if self._chance(family.labels):
                edge["labels"] = [{"text": "signal", "width": 36, "height": 14}]
            if hidden:
                start, end = ({"x": self._between(0, 99), "y": self._between(0, 99)} for _ in range(2))
                edge["sections"] = [{"startPoint": start, "endPoint": end}]
            self._edges.append((lister, edge))

    def _end(self, node: Json, side: str) -> str:
        """Returns the id of the node, or of a port: free, on a given side, or anchored there."""
        ports = node.get("ports", [])
        if not self._chance(self._family.ports) or len(ports) > 1:
            return str(node["id"])
        if not ports and (fixed := self._pick([None, None, "FIXED_SIDE", "FIXED_POS"])):
            node["layoutOptions"] = {"elk.portConstraints": fixed}
        port = self._element("p") | {"width": _PORT, "height": _PORT}
        if fixed := node.get("layoutOptions", {}).get("elk.portConstraints"):
            port["layoutOptions"] = {"elk.port.side": side}
        if fixed == "FIXED_POS":
            top = _HEADER if "children" in node else 0
            port |= {"x": node["width"] if side == "EAST" else -_PORT, "y": top + 4 + 26 * len(ports)}
        if self._chance(0.3):
            port["traceeval"] = {"lead": 20}
        node["ports"] = [*ports, port]
        return str(port["id"])


def _is_open(node: Json) -> bool:
    return "children" in node and "folded" not in node["traceeval"]


def _leaves(node: Json) -> int:
    return sum(map(_leaves, node.get("children", ()))) or 1


def seeded_graph(family: str, number: int) -> Json:
    """Returns a family's graph of this number."""
    return _Builder(FAMILIES[family], f"{family}-{number}").graph()
