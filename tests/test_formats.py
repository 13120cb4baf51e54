"""Whatever goes into one of our formats comes out the same."""

import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_traceeval.findings import Finding, Rejected
from pytest_traceeval.gate.approve import pending
from pytest_traceeval.gate.results import Proposal, Result
from pytest_traceeval.runs.folder_run import FolderRun, approved_files
from pytest_traceeval.runs.stored import Raw, Stored
from tests.suites.conftest import cases_of, suite_of  # noqa: F401
from tests.values.strategies import AWKWARD, exact, scalars

quick = settings(max_examples=40, suppress_health_check=list(HealthCheck))
texts = st.sampled_from([*AWKWARD, "\ud83d", "\udc80", "\r\n", "\0", "\ufeff", "\u2028", "../x", "CON"])
keys = st.lists(texts, min_size=1, max_size=3).map("".join).filter(bool)
leaves = scalars | texts | st.floats(allow_nan=False, allow_infinity=False)
outputs = (
    leaves | st.lists(leaves, max_size=3) | st.dictionaries(texts | st.just("stdout"), leaves, max_size=3)
)
several = st.lists(texts, max_size=2).map(tuple)
entries = st.builds(Stored, keys, st.just("sha256:0"), outputs, as_text=st.booleans())
results = st.builds(
    Result,
    suite=st.just("s"),
    key=texts,
    outcome=st.sampled_from(["passed", "failed", "skipped", "xfailed"]),
    findings=st.lists(
        st.builds(Finding, keys, texts, several, texts, paths=several, fails=st.booleans()), max_size=2
    ).map(tuple),
    calls=st.integers(0, 10),
    printed=texts,
    metrics=st.dictionaries(texts, st.sampled_from([0, -0.0, 1.0]), max_size=2),
    stored=st.none()
    | st.builds(
        Stored, keys, texts, outputs, st.none() | keys, st.none() | st.builds(Raw, outputs, outputs, several)
    ),
    proposal=st.none() | st.builds(Proposal, st.none() | keys, st.none() | keys, st.booleans(), tags=several),
)


def stored_in(folder, stored):
    files = approved_files(stored)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / next(iter(files))


@quick
@given(entries)
def test_an_entry_comes_back_from_the_store_by_its_key_and_by_listing(stored):
    with tempfile.TemporaryDirectory() as folder:
        stored_in(Path(folder), stored)
        run = FolderRun(Path(folder), "approved")
        (listed,) = run.others([])
        for read in (run.get(stored.key), listed):
            assert (read.key, exact(read.output)) == (stored.key, exact(stored.output))


@quick
@given(entries, st.floats(0, 1))
def test_an_entry_that_is_cut_short_is_never_taken_for_an_output_or_for_none(stored, share):
    with tempfile.TemporaryDirectory() as folder:
        path = stored_in(Path(folder), stored)
        data = path.read_bytes().rstrip()
        path.write_bytes(data[: int(share * (len(data) - 1))])
        try:
            found = FolderRun(Path(folder), "approved").get(stored.key)
        except Rejected as rejected:
            found = rejected.finding.name
        assert found == "invalid-snapshot"


@quick
@given(results)
def test_a_result_crosses_from_a_worker_as_ascii_and_waits_for_review_unchanged(result):
    assert result.encode().isascii()
    assert repr(Result.decode(result.encode())) == repr(result)
    waiting = pending.Pending("s/traceeval.toml", "sha256:0", {}, "", [result], [result.key])
    waiting.code = {"commit": None, "changes": None}
    with tempfile.TemporaryDirectory() as folder:
        pending.write(Path(folder), [waiting])
        assert repr(pending.read(Path(folder))) == repr([waiting])


@quick
@given(st.lists(st.fixed_dictionaries({"input": outputs}, optional={"id": texts}), min_size=1, max_size=4))
def test_cases_have_the_same_distinct_keys_in_any_format_and_order(cases_of, cases):  # noqa: F811
    files = {
        "list.json": json.dumps(cases),
        "object.json": json.dumps({"cases": cases}),
        "lines.jsonl": "\n".join(map(json.dumps, cases)),
        "backwards.json": json.dumps(cases[::-1]),
        "block.yaml": "".join(f"- {json.dumps(case)}\n" for case in cases),
    }
    read = {Path(name).stem: {} for name in files}
    for key, case in cases_of(files).items():
        assert case.problem is None
        stem, _, id = key.partition("/")
        read[stem][id] = exact(case.input)
    assert list(read["list"].values()) == [exact(case["input"]) for case in cases]
    assert all(found == read["list"] for found in read.values())
