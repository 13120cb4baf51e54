"""Makes new programs from known ones, by small changes to their text."""

import ast
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

from ..programs import RECEIVER, Program, call_text, callee, dotted, parsed
from .stock import Parameter, Stock
from .values import near_number, near_text, piece

_ODD = ("None", "''", "0", "[]", "{}", "()", "True", "b''", "'a'", "-1", "1.5", "[None]")
_BY_ANNOTATION = {
    "bool": ("True", "False"),
    "int": ("0", "1", "2", "3", "-1", "10"),
    "float": ("0.0", "0.5", "2.0", "-1.5"),
    "str": ("''", "'a'", "' '", "'a b'"),
    "bytes": ("b''", "b'a'"),
    "list|Sequence|Iterable": ("[]", "[1, 2]", "['a', 'b']"),
    "dict|Mapping": ("{}", "{'a': 1}"),
}
_LONGEST = 6000


class Mutator:
    """Changes a program in one to three ways."""

    def __init__(self, stock: Stock, random: Random) -> None:
        self._stock = stock
        self._random = random
        self._known: Sequence[object] = ()
        self._kind = ""
        self._is_odd = False
        ways = {
            self._edit_literal: 40,
            self._replace_argument: 14,
            self._toggle_parameter: 14,
            self._edit_container: 8,
            self._call_method: 7,
            self._call_twice: 6,
            self._call_other_function: 5,
            self._edit_all_texts: 4,
            self._compare: 2,
        }
        self._ways = [way for way, weight in ways.items() for _ in range(weight)]

    def mutant(self, code: str, kind: str, known: Sequence[object]) -> tuple[str, bool]:
        """Return a new program, and whether it passes a value of a type that no caller is known to pass.

        `kind` names the type of the program's result. `known` are the constants of the targeted code.
        """
        self._known, self._kind, self._is_odd = known, kind, False
        wanted = self._random.choice((1, 1, 1, 2, 2, 3))
        for _ in range(8):
            with suppress(SyntaxError, ValueError, OverflowError, RecursionError):
                changed = self._random.choice(self._ways)(parsed(code))
                if changed and changed != code and len(changed) < max(_LONGEST, len(code)):
                    code, wanted = changed, wanted - 1
            if not wanted:
                break
        return code, self._is_odd

    def first_call(self, name: str, known: Sequence[object]) -> tuple[str, bool]:
        """Return a call of a function or a method that may have no recorded call."""
        self._known, self._is_odd = known, False
        owner, _, last = name.rpartition(".")
        made = self._stock.pick(("of type", owner.rpartition(".")[2]))
        if name not in self._stock.functions and not made and owner in self._stock.signatures:
            made = self._call(owner, owner, {})
        return self._call(f"{made}.{last}" if made else name, name, {}), self._is_odd

    def _random_node(self, program: Program, *kinds: type) -> Any:
        nodes = [node for node in program.nodes if isinstance(node, kinds)]
        return self._random.choice(nodes) if nodes else None

    def _near(self, value: object, function: str) -> str:
        """Return the source of a constant that is close to `value`, which was an argument of `function`."""
        random = self._random
        if random.random() < 0.06 or not isinstance(value, int | float | str | bytes):
            self._is_odd = True
            return random.choice((*_ODD, repr(str(value)), f"[{value!r}]", repr(str(value).encode())))
        if isinstance(value, bool):
            return repr(not value)
        if isinstance(value, int | float):
            number = near_number(value, random, [*self._known[:200], self._stock.pick("numbers")])
            return (
                f"float('{number}')"
                if isinstance(number, float) and not math.isfinite(number)
                else repr(number)
            )

        def other() -> str:
            return self._stock.pick(("texts of", function), "texts") or "a"

        if isinstance(value, bytes):
            return repr(
                near_text(value.decode("latin-1"), random, self._known, other).encode("latin-1", "ignore")
            )
        return repr(near_text(value, random, self._known, other))

    def _edit_literal(self, program: Program) -> str | None:
        if not (node := self._random_node(program, ast.Constant)):
            return None
        # The innermost call around it comes last.
        around = [one for one in program.nodes if isinstance(one, ast.Call) and _holds(one, node)]
        return program.replaced((node, self._near(node.value, callee(around[-1]) if around else "")))

    def _edit_all_texts(self, program: Program) -> str | None:
        """Make the same edit to every text, since texts that are used together must often agree."""
        texts = [node for node in program.nodes if isinstance(node, ast.Constant) and type(node.value) is str]
        if len(texts) < 2:
            return None
        words = re.findall(r"[^\W_]+", str(self._random.choice(texts).value)) or [""]
        old = self._random.choice((words[0], self._random.choice(words)))
        added = piece(self._random, self._known, lambda: self._stock.pick("texts") or "a")
        new = self._random.choice((added, added + old, old + added))
        return program.replaced(*((node, repr(str(node.value).replace(old, new, 1))) for node in texts))

    def _value(self, function: str, parameter: Parameter) -> str:
        """Return the source of an argument that might suit a parameter."""
        random, name = self._random, parameter.name
        choices = [self._stock.pick(("given to", function, name), ("given as", name))] * 3
        if parameter.default in ("True", "False"):
            return str(parameter.default == "False" or random.random() < 0.1)
        with suppress(ValueError, SyntaxError, TypeError):
            if isinstance(default := ast.literal_eval(parameter.default or ""), int | float | str | bytes):
                choices += [self._near(default, function), str(random.randint(0, 4)) * (type(default) is int)]
        for words, values in _BY_ANNOTATION.items():
            if re.search(rf"(?i)\b({words})\b", parameter.annotation):
                choices.append(random.choice(values))
        choices += [
            self._stock.pick(("of type", word)) for word in re.findall(r"[A-Z]\w+", parameter.annotation)
        ]
        if choices := list(filter(None, choices)):
            return str(random.choice(choices))
        self._is_odd = True
        constants = [repr(one) for one in random.sample(self._known, min(len(self._known), 4))]
        return random.choice((*_ODD, "1", "2", repr(self._stock.pick("texts")), *constants))

    def _replace_argument(self, program: Program) -> str | None:
        if not (call := self._random_node(program, ast.Call)) or not (
            given := list(self._stock.arguments(call))
        ):
            return None
        name, node = self._random.choice(given)
        if self._random.random() < 0.15:
            return program.replaced((node, program.text(self._random.choice(given)[1])))
        parameter = next((one for one in self._stock.parameters(call) if one.name == name), None)
        return program.replaced(
            (node, self._value(callee(call), parameter or Parameter(name, None, "", False)))
        )

    def _toggle_parameter(self, program: Program) -> str | None:
        """Pass a parameter that the call leaves out, or leave out one that it passes."""
        if not (call := self._random_node(program, ast.Call)):
            return None
        given = dict(self._stock.arguments(call))
        absent = [one for one in self._stock.parameters(call) if one.name not in given]
        arguments = [program.text(node) for node in (*call.args, *call.keywords)]
        if absent and self._random.random() < 0.85:
            parameter = self._random.choice(absent)
            arguments.append(f"{parameter.name}={self._value(callee(call), parameter)}")
        elif arguments:
            del arguments[self._random.randrange(min(len(call.args), len(arguments) - 1), len(arguments))]
        return program.replaced((call, call_text(_function(program, call), arguments)))

    def _edit_container(self, program: Program) -> str | None:
        if not (node := self._random_node(program, ast.List, ast.Tuple, ast.Set, ast.Dict)):
            return None
        random, members = self._random, program.members(node)
        at = random.randrange(len(members) + 1)
        head, one, tail = members[:at], members[at : at + 1], members[at + 1 :]
        choices = [[], one, head + tail, members + one, members * 2, members[::-1], one + head + tail]
        if not isinstance(node, ast.Dict):
            like = random.choice(node.elts) if node.elts else ast.Constant(random.choice((1, "a")))
            new = self._near(like.value, "") if isinstance(like, ast.Constant) else program.text(like)
            empty = "''" if new[0] in "'\"" else "[]" if new[0] == "[" else "0"
            choices += [[*head, added, *one, *tail] for added in (new, new, empty)]
            if random.random() < 0.1:
                return program.replaced(
                    (node, f"{random.choice(('tuple', 'list', 'iter'))}({program.text(node)})")
                )
        return program.replaced((node, program.rebuilt(node, random.choice(choices))))

    def _call(self, function: str, name: str, given: dict[str, str]) -> str:
        """Return a call with each required argument, from `given` where that has one of its name."""
        arguments = []
        for one in self._stock.signatures[name]:
            if one.default is None:
                value = given.get(one.name) or self._value(name.rpartition(".")[2], one)
                arguments.append(f"{one.name}={value}" if one.is_keyword_only else value)
        return call_text(function, arguments)

    def _given(self, program: Program) -> dict[str, str]:
        calls = [node for node in program.nodes if isinstance(node, ast.Call)]
        return {name: program.text(node) for call in calls for name, node in self._stock.arguments(call)}

    def _call_method(self, program: Program) -> str | None:
        """Call a method of the result."""
        if not (methods := self._stock.methods.get(self._kind)):
            return None
        name, self._kind = self._random.choice(methods), ""
        # Half of the time, a method that the tests call too.
        for _ in range(self._random.choice((0, 20))):
            if not self._stock.pick(("texts of", name.rpartition(".")[2])):
                name = self._random.choice(methods)
        given = self._given(program) if self._random.random() < 0.5 else {}
        return program.ending(self._call(f"{program.operand}.{name.rpartition('.')[2]}", name, given))

    def _call_twice(self, program: Program) -> str | None:
        """Make a second call, on the same object if there is one."""
        call, lines = program.last, []
        if not isinstance(call, ast.Call):
            return None
        receiver = program.operands().get(RECEIVER)
        name = program.unused_name() if receiver and not isinstance(receiver, ast.Name) else ""
        first = (
            program.replaced((receiver, name)).rpartition("\n")[2] if receiver and name else program.lines[-1]
        )
        lines = [f"{name} = {program.text(receiver)}"] if receiver and name else []
        way = self._random.choice((self._edit_literal, self._replace_argument, lambda _: None))
        both = [first, way(parsed(first)) or first]
        self._random.shuffle(both)
        return program.ending(*lines, *both)

    def _call_other_function(self, program: Program) -> str | None:
        """Give the arguments to another function that has a parameter of the same name."""
        given = self._given(program) if len(program.lines) == 1 else {}
        for name in self._random.sample(self._stock.functions, min(len(self._stock.functions), 30)):
            if any(one.name in given for one in self._stock.signatures[name][:1]):
                self._kind = ""
                return program.ending(self._call(name, name, given))
        return None

    def _compare(self, program: Program) -> str | None:
        """Compare the result with a similar object, or copy it."""
        if self._kind not in self._stock.methods and not self._stock.pick(("signature", self._kind)):
            return None
        twin = (self._edit_literal(parsed(program.operand)), self._stock.pick(("of type", self._kind)), None)
        one, other = program.operand, self._random.choice(twin) or program.operand
        self._kind = ""
        forms = (
            "{} == {}",
            "{} == {}",
            "{} != {}",
            "{} < {}",
            "len({{{}, {}}})",
            "copy.copy({})",
            "copy.deepcopy({})",
        )
        return program.ending(self._random.choice(forms).format(one, other))


def _function(program: Program, call: ast.Call) -> str:
    text = program.text(call.func)
    return text if dotted(call.func) or isinstance(call.func, ast.Attribute | ast.Call) else f"({text})"


def _holds(outer: ast.expr, inner: ast.expr) -> bool:
    return outer.lineno == inner.lineno and outer.col_offset <= inner.col_offset < (outer.end_col_offset or 0)
