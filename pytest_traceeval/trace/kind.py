"""`kind = "trace-dataset"`: each instance of a dataset is a case, and there is no subject."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.suite import Evidence, Suite
from ..values.canonical import Json
from ..values.reading import Unreadable
from ..values.text.one_line import printable
from . import integrity, tasks, verify
from .contract import Contract, Instance
from .dataset.files import read_image
from .dataset.folder import Dataset, Loaded
from .dataset.rows import ROWS, RowPlace, index
from .dataset.totals import against_build_report
from .hashing import PER_BUILD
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


_opened: WeakKeyDictionary[Suite, _Opened] = WeakKeyDictionary()


def read_cases(suite: Suite) -> list[Case]:
    """Return a case for each row. No record is read, since every xdist worker does this."""
    path = suite.root / ROWS
    shown, cases = suite.project.show(path), []
    used: Counter[str] = Counter()
    for entry in index(_open(suite).dataset.rows):
        key = entry.key or f"{ROWS}/line-{entry.line}"
        used[key] += 1
        if used[key] > 1:
            key += f"~{used[key]}"
        problem = _damage(f"{shown}:{entry.line}: {entry.fault}") if entry.fault else None
        identity = {"task": entry.task, "instance_seed": entry.seed}
        cases.append(Case(key, identity, path, entry.line, id=key, extra={"entry": entry}, problem=problem))
    return cases


def output(suite: Suite, case: Case) -> Json:
    """Return what a snapshot holds of an instance: its row and its record's hash, less per-build fields."""
    loaded = _load(suite, case)
    lasting = {name: value for name, value in loaded.row.items() if name not in (*PER_BUILD, *case.input)}
    return {**lasting, "record_hash": loaded.record.lasting_hash}


def observe(suite: Suite, case: Case, output: Json) -> Observation:
    """Read the instance's record and images, and recompute its answer if its task has a contract."""
    opened, loaded = _open(suite), _load(suite, case)
    instance = Instance(loaded.row, loaded.record.value)
    images = tuple(
        read_image(opened.dataset.root, image["path"], suite.limits.file_bytes)
        for image in loaded.row["images"]
    )
    contract = opened.contracts.get(loaded.row["task"])
    if contract is None:
        return Observation(instance, loaded.record.hash, images)
    solution, refusal = verify.solve(contract, instance)
    return Observation(
        instance, loaded.record.hash, images, contract, solution, refusal, _bundle(suite, contract)
    )


def _of_observation(
    check: Callable[[Observation], Iterable[Finding]],
) -> Callable[[Evidence], Iterable[Finding]]:
    return lambda evidence: check(evidence.observed)


def _of_dataset(suite: Suite, cases: Sequence[Case]) -> Iterator[Finding]:
    if not (entries := _entries(cases)):
        return
    opened, spreads = _open(suite), tasks.spreads(entries)
    yield from against_build_report(opened.dataset.root, entries, suite.limits)
    yield from tasks.coverage(spreads, opened.contracts, suite.settings.get("require_contracts", ()))
    if "prompts" not in suite.settings:
        yield from tasks.unchecked_prompts(spreads, opened.contracts)
    if "max_answer_share" in suite.settings:
        yield from tasks.answer_share(spreads, suite.settings["max_answer_share"])


checks = tuple(map(_of_observation, (*integrity.CHECKS, verify.against_contract)))
suite_checks = (_of_dataset,)


def summary(suite: Suite, cases: Sequence[Case]) -> Iterator[str]:
    """Give a line for each task: its size, its spread of answers, and how far it was checked."""
    if entries := _entries(cases):
        yield from tasks.describe(tasks.spreads(entries), _open(suite).contracts)


def _open(suite: Suite) -> _Opened:
    if suite not in _opened:
        try:
            _opened[suite] = _Opened(Dataset(suite.root, suite.limits), load_contracts(suite))
        except Unreadable as error:
            message = f"{error.at(suite.project.show(suite.root / ROWS))}."
            remedy = f"Set `root` in {suite.shown}, or --traceeval-root, to the folder that holds {ROWS}."
            raise Rejected(Finding("trace-integrity", message, remedy=remedy)) from None
    return _opened[suite]


def _load(suite: Suite, case: Case) -> Loaded:
    try:
        return _open(suite).dataset.load(case.extra["entry"])
    except Unreadable as error:
        raise Rejected(_damage(f"The record cannot be read: {error.cause}")) from None


def _bundle(suite: Suite, contract: Contract) -> Bundle | None:
    bundles, name = _open(suite).bundles, contract.prompt_bundle
    if name is None or "prompts" not in suite.settings:
        return None
    if name not in bundles:
        bundles[name] = read_bundle(suite.folder / suite.settings["prompts"], name, suite.limits)
    return bundles[name]


def _entries(cases: Sequence[Case]) -> list[RowPlace]:
    return [case.extra["entry"] for case in cases if "entry" in case.extra]


def _damage(message: str) -> Finding:
    return Finding("trace-integrity", f"{printable(message)}.", remedy=integrity.RESTORE)
