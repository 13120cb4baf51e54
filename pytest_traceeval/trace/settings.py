"""The kind's keys of `traceeval.toml`, and the contracts that they name."""

import re
from collections.abc import Callable
from typing import Any

from ..findings import Finding, Rejected
from ..suites.suite import Suite
from ..values.text.one_line import printable
from .contract import Contract
from .contracts import boat_side_count, terrain_elevation


def _folder(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("must be the path of a folder of prompt bundles")
    return value


def _globs(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(glob, str) and glob for glob in value):
        raise ValueError('must be a list of task globs, such as ["task_illustrations__*"]')
    return tuple(value)


def _references(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(
        isinstance(v, str) and re.fullmatch(r"[\w.]+:[\w.]+", v) for v in value
    ):
        raise ValueError('must be a list such as ["my_contracts:ROOM_COUNT"]')
    return tuple(value)


def _share(value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value <= 1:
        raise ValueError("must be a number above 0 and at most 1, such as 0.6")
    return float(value)


SETTINGS: dict[str, Callable[[Any], Any]] = {
    "prompts": _folder,
    "contracts": _references,
    "require_contracts": _globs,
    "max_answer_share": _share,
}


def load_contracts(suite: Suite) -> dict[str, Contract]:
    """By task. A suite's own contract stands in for ours. Raises Rejected."""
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
