"""The kind's keys of `traceeval.toml`, and the contracts that they name."""

from typing import Any

from ..findings import Finding, Rejected
from ..suites.settings import shapes
from ..suites.settings.shapes import Parser
from ..suites.suite import Suite
from ..values.text.one_line import brief, printable
from .contract import Contract
from .contracts import boat_side_count, terrain_elevation


def _list_of(parse: Parser) -> Parser:
    def parse_list(value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise ValueError(f"must be a list, such as [{brief(value)}]")
        return tuple(map(parse, value))

    return parse_list


def _share(value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value <= 1:
        raise ValueError("must be a number above 0 and at most 1, such as 0.6")
    return float(value)


SETTINGS: dict[str, Parser] = {
    "prompts": shapes.text,
    "contracts": _list_of(shapes.reference),
    "require_contracts": _list_of(shapes.text),
    "max_answer_share": _share,
}


def load_contracts(suite: Suite) -> dict[str, Contract]:
    """Return the contracts by task. A suite's own contract replaces the built-in one. Raises Rejected."""
    own: dict[str, Contract] = {}
    for reference in suite.settings.get("contracts", ()):
        try:
            contract = suite.imports.load(reference)
        except Exception as error:
            raise _refusal(suite, f"{reference} cannot be loaded: {type(error).__name__}: {error}") from error
        if not isinstance(contract, Contract):
            raise _refusal(suite, f"{reference} is not a pytest_traceeval.trace.Contract.")
        if contract.task in own:
            raise _refusal(suite, f"{reference} is a second contract for {contract.task}.")
        own[contract.task] = contract
    return {ours.task: ours for ours in (terrain_elevation.CONTRACT, boat_side_count.CONTRACT)} | own


def _refusal(suite: Suite, message: str) -> Rejected:
    remedy = f"Correct the contract, or `contracts` in {suite.shown}."
    return Rejected(Finding("kind-error", printable(message), remedy=remedy))
