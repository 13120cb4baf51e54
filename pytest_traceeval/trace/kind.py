"""`kind = "trace-dataset"`: each instance of a dataset is a case, and there is no subject."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.suite import Evidence, Suite
from ..values.canonical import Json
from ..values.reading import Unreadable
from ..values.text.one_line import printable
from . import integrity, tasks, verify
from .contract import Contract, Instance
from .dataset.files import read_image
from .dataset.folder import Dataset
from .dataset.rows import ROWS, RowPlace, index
from .dataset.totals import against_build_report
from .hashing import PER_BUILD, Record
from .observation import Observation
from .picture import picture
from .prompts import Bundle, read_bundle
from .settings import SETTINGS, load_contracts

__all__ = ["picture"]

settings = SETTINGS
snapshot = False


@dataclass(frozen=True)
class _Opened:
    dataset: Dataset
    contracts: dict[str, Contract]
    bundles: dict[str, Bundle] = field(default_factory=dict)


def read_cases(suite: Suite) -> list[Case]:
    """Return a case for each row. No record is read, since every xdist worker does this."""
    path = suite.root / ROWS
    shown, cases = suite.project.show(path), []
    used: Counter[str] = Counter()
    for place in index(_open(suite).dataset.rows):
        key = place.key or f"{ROWS}/line-{place.line}"
        used[key] += 1
        if used[key] > 1:
            key += f"~{used[key]}"
        problem = _damage(f"{shown}:{place.line}: {place.fault}") if place.fault else None
        identity = {"task": place.task, "instance_seed": place.seed}
        cases.append(Case(key, identity, path, place.line, id=key, extra={"place": place}, problem=problem))
    return cases


def output(suite: Suite, case: Case) -> Json:
    """Return what a snapshot holds of an instance: its row and its record's hash, less per-build fields."""
    row, record = _load(suite, case)
    lasting = {name: value for name, value in row.items() if name not in (*PER_BUILD, *case.input)}
    return {**lasting, "record_hash": record.lasting_hash}


def observe(suite: Suite, case: Case, output: Json) -> Observation:
    """Read the instance's record and images, and recompute its answer if its task has a contract."""
    opened, (row, record) = _open(suite), _load(suite, case)
    instance = Instance(row, record.value)
    images = tuple(
        read_image(opened.dataset.root, image["path"], suite.limits.file_bytes) for image in row["images"]
    )
    contract = opened.contracts.get(row["task"])
    if contract is None:
        return Observation(instance, record.hash, images)
    solution, refusal = verify.solve(contract, instance)
    return Observation(instance, record.hash, images, contract, solution, refusal, _bundle(suite, contract))


def _of_observation(
    check: Callable[[Observation], Iterable[Finding]],
) -> Callable[[Evidence], Iterable[Finding]]:
    return lambda evidence: check(evidence.observed)


def _of_dataset(suite: Suite, cases: Sequence[Case]) -> Iterator[Finding]:
    if not (places := _places(cases)):
        return
    opened, spreads = _open(suite), tasks.spreads(places)
    yield from against_build_report(opened.dataset.root, places, suite.limits)
    yield from tasks.coverage(spreads, opened.contracts, suite.settings.get("require_contracts", ()))
    if "prompts" not in suite.settings:
        yield from tasks.unchecked_prompts(spreads, opened.contracts)
    if "max_answer_share" in suite.settings:
        yield from tasks.answer_share(spreads, suite.settings["max_answer_share"])


checks = tuple(map(_of_observation, (*integrity.CHECKS, verify.against_contract)))
suite_checks = (_of_dataset,)


def summary(suite: Suite, cases: Sequence[Case]) -> Iterator[str]:
    """Give a line for each task: its size, its spread of answers, and how far it was checked."""
    if places := _places(cases):
        yield from tasks.describe(tasks.spreads(places), _open(suite).contracts)


def _open(suite: Suite) -> _Opened:
    opened: _Opened | None = suite.kind_state.get("opened")
    if opened is None:
        try:
            opened = _Opened(Dataset(suite.root, suite.limits), load_contracts(suite))
        except Unreadable as error:
            message = f"{error.at(suite.project.show(suite.root / ROWS))}."
            remedy = f"Set `root` in {suite.shown}, or --traceeval-root, to the folder that holds {ROWS}."
            raise Rejected(Finding("trace-integrity", message, remedy=remedy)) from None
        suite.kind_state["opened"] = opened
    return opened


def _load(suite: Suite, case: Case) -> tuple[dict[str, Json], Record]:
    try:
        return _open(suite).dataset.load(case.extra["place"])
    except Unreadable as error:
        raise Rejected(_damage(f"The record cannot be read: {error.cause}")) from None


def _bundle(suite: Suite, contract: Contract) -> Bundle | None:
    bundles, name = _open(suite).bundles, contract.prompt_bundle
    if name is None or "prompts" not in suite.settings:
        return None
    if name not in bundles:
        bundles[name] = read_bundle(suite.folder / suite.settings["prompts"], name, suite.limits)
    return bundles[name]


def _places(cases: Sequence[Case]) -> list[RowPlace]:
    return [case.extra["place"] for case in cases if "place" in case.extra]


def _damage(message: str) -> Finding:
    return Finding("trace-integrity", f"{printable(message)}.", remedy=integrity.RESTORE)
