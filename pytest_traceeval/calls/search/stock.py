"""The material for mutations: the package's signatures, and the pieces of known calls."""

import ast
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from ..programs import Program, callee, dotted

TOKEN = re.compile(r"[^\W\d_]+|\d+|\s+|.", re.DOTALL)
_KEPT = 300


class Parameter(NamedTuple):
    """One parameter of a function."""

    name: str
    default: str | None
    annotation: str
    is_keyword_only: bool


class Stock:
    """Source texts, by where they were seen. Each key is a shelf, which holds a bounded sample."""

    def __init__(self, names: Mapping[str, Mapping[str, Any]], random: Random) -> None:
        """`names` describes the old version. A call of a name that is new could not be compared."""
        self._random = random
        self._shelves: dict[Hashable, list[Any]] = defaultdict(list)
        self.signatures: dict[str, list[Parameter]] = {}
        self.functions: list[str] = []
        """The functions and classes of the package's modules."""
        self.methods: dict[str, list[str]] = defaultdict(list)
        """The full names of each class's methods, by the short name of the class."""
        for name, facts in names.items():
            if "parameters" in facts:
                self.signatures[name] = [Parameter(*one) for one in facts["parameters"]]
                owner, _, last = name.rpartition(".")
                self.put(("signature", last), self.signatures[name])
                is_method = names.get(owner, {}).get("is_class")
                (self.methods[owner.rpartition(".")[2]] if is_method else self.functions).append(name)

    def put(self, shelf: Hashable, value: object) -> None:
        """Keep a value, in the place of another if the shelf is full."""
        kept = self._shelves[shelf]
        if value in kept:
            return
        if len(kept) < _KEPT:
            kept.append(value)
        else:
            kept[self._random.randrange(_KEPT)] = value

    def pick(self, *shelves: Hashable) -> Any:
        """Return a value from one of these shelves, or None if all are empty."""
        filled = [kept for shelf in shelves if (kept := self._shelves.get(shelf))]
        return self._random.choice(self._random.choice(filled)) if filled else None

    def parameters(self, call: ast.Call) -> Sequence[Parameter]:
        """Return the parameters of what is called. For a method, they are those of any of that name."""
        return self.signatures.get(dotted(call.func)) or self.pick(("signature", callee(call))) or ()

    def arguments(self, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
        """Yield each argument with the name of its parameter, or else with its position."""
        names = [one.name for one in self.parameters(call) if not one.is_keyword_only]
        for at, node in enumerate(call.args):
            yield names[at] if at < len(names) else f"{callee(call)}#{at}", node
        yield from ((keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg)

    def learn(self, program: Program, kind: str) -> None:
        """Keep the pieces of a call. `kind` is the name of its result's type."""
        variables = [line.partition(" = ")[0] for line in program.lines if re.match(r"\w+ = ", line)]

        def stands_alone(text: str) -> bool:
            return len(text) < 400 and not any(name in text for name in variables)

        if kind and len(program.lines) == 1 and stands_alone(program.code):
            self.put(("of type", kind), program.operand)
        for node in program.nodes:
            if isinstance(node, ast.Call):
                for name, argument in self.arguments(node):
                    if stands_alone(text := program.text(argument)):
                        self.put(("given to", callee(node), name), text)
                        self.put(("given as", name), text)
                    for part in ast.walk(argument):
                        if isinstance(part, ast.Constant) and type(part.value) is str:
                            self.put(("texts of", callee(node)), part.value[:400])
            elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
                self.put("numbers", node.value)
            elif isinstance(node, ast.Constant) and type(node.value) is str:
                self.put("texts", node.value[:400])
