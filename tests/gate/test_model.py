"""Any sequence of edits, runs, updates, freezes and deletions, against a simple model of the design."""

import itertools
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from pytest_traceeval.gate.closing import close_suite
from pytest_traceeval.gate.judge.runner import Runner
from pytest_traceeval.gate.options import Options
from pytest_traceeval.gate.results import SuiteResults
from pytest_traceeval.gate.start.admission import admit
from pytest_traceeval.gate.state import OpenSuite
from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.settings.loading import read_suite

LEAK = "scope-leakage"
# No rule touches this case, so the suite is never empty and the scope's glob always selects one.
ANCHOR = "in/anchor"
NAMES = ["in/a", "in/b", "out/a", "out/b"]
KEYS = st.sampled_from(NAMES)
SETTINGS = 'repeat = 1\n[subjects.candidate]\npython = "subject:f"\n'


class Model(RuleBasedStateMachine):
    """Each input is used once, so a case that moved has exactly one past. The scope is `in/*`."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.store = self.root / "snapshots/s"
        self.fresh = itertools.count(1)
        self.inputs = {ANCHOR: 0}
        self.skipped = set()
        self.outputs = {0: 0}
        self.approved = {}
        self.deleted = {}
        """The outputs that the ledger knows, and whose files are gone."""
        self.frozen = {}
        self.entries = 0

    def teardown(self):
        shutil.rmtree(self.root)

    @initialize(keys=st.sets(KEYS, min_size=2), frozen=st.booleans())
    def start(self, keys, frozen):
        for key in sorted(keys):
            self.set_input(key)
        self.update(None, reason=False, left_out=None)
        if frozen:
            self.freeze()

    @rule(key=KEYS)
    def set_input(self, key):
        self.inputs[key] = next(self.fresh)
        self.outputs[self.inputs[key]] = 0

    @rule(key=KEYS)
    def toggle_output(self, key):
        if key in self.inputs:
            self.outputs[self.inputs[key]] ^= 1

    @rule(key=KEYS)
    def toggle_skip(self, key):
        self.skipped ^= {key}

    @rule(data=st.data(), changing=st.booleans(), against=st.sampled_from(["approved", "run0"]))
    def move(self, data, changing, against):
        """It is run at once, since few sequences would come to a moved leak by chance."""
        olds = sorted(self.inputs.keys() - self.deleted.keys() - {ANCHOR})
        news = sorted({*NAMES, "in/c"} - self.inputs.keys() - self.deleted.keys())
        if olds and news:
            value = self.inputs.pop(data.draw(st.sampled_from(olds)))
            self.inputs[data.draw(st.sampled_from(news))] = value
            self.outputs[value] ^= changing
            self.run(against)

    @rule(key=KEYS)
    def delete_case(self, key):
        if key not in self.deleted:
            self.inputs.pop(key, None)

    @rule(key=KEYS)
    def delete_snapshot(self, key):
        if key in self.approved and key in self.inputs:
            (self.store / f"approved/{key}.json").unlink()
            self.deleted[key] = self.approved.pop(key)[1]

    @rule(against=st.sampled_from([None, "approved", "run0"]))
    def run(self, against):
        against = self.available(against)
        failing, of_suite, _ = self.session(against)
        assert failing == self.verdicts(against)
        assert (LEAK in of_suite) == self.loses_a_case(against)
        if LEAK not in of_suite:
            assert of_suite == ({"unused-snapshot"} if self.removed(self.approved) else set())

    @rule(
        against=st.sampled_from([None, None, "approved", "run0"]),
        reason=st.booleans(),
        left_out=st.none() | KEYS,
    )
    def update(self, against, reason, left_out):
        against = self.available(against)
        left_out = left_out if left_out in self.inputs else None
        verdicts = {key: name for key, name in self.verdicts(against).items() if key != left_out}
        after = dict(self.approved)
        needs_reason = False
        for key in self.inputs.keys() - self.skipped - {left_out}:
            past = self.past(self.approved, key)
            after.pop(past, None)
            after[key] = self.now(key)
            was = self.approved[past] if past else (self.inputs[key], self.deleted.get(key, after[key][1]))
            needs_reason |= was != after[key]
        for key in () if left_out else self.removed(self.approved):
            del after[key]
            needs_reason = True
        refused = LEAK in verdicts.values() or self.loses_a_case(against) or (needs_reason and not reason)
        refused |= bool(against and left_out and self.is_outside(against, left_out))
        failing, _, said = self.session(against, left_out, update="all", reason="meant" * reason)
        assert failing == {key: name for key, name in verdicts.items() if name == LEAK}
        assert said == [refused]
        if not refused:
            self.entries += after != self.approved
            self.approved = after
            self.deleted = {key: output for key, output in self.deleted.items() if key not in after}

    @rule()
    def freeze(self):
        name = f"run{len(self.frozen)}"
        assert self.session(None, freeze=name)[2] == [False]
        self.frozen[name] = {key: self.now(key) for key in self.inputs.keys() - self.skipped}
        self.entries += 1

    @invariant()
    def the_store_is_the_models(self):
        found = {}
        for path in self.store.glob("[!.]*/*/*.json"):
            document = json.loads(path.read_text())
            found.setdefault(path.parts[-3], {})[document["case"]] = tuple(document["output"])
        assert found == self.frozen | ({"approved": self.approved} if self.approved else {})
        assert len(list(self.store.glob(".ledger/*"))) == self.entries

    def available(self, against):
        return "approved" if against and against not in self.frozen else against

    def now(self, key):
        return self.inputs[key], self.outputs[self.inputs[key]]

    def past(self, run, key):
        """The key under which a run holds the case."""
        moved = (old for old in run if old not in self.inputs and run[old][0] == self.inputs[key])
        return key if key in run else next(moved, None)

    def removed(self, run):
        return run.keys() - {self.past(run, key) for key in self.inputs}

    def baseline(self, against, key):
        """The key that the case is judged under, and what it is held to."""
        for run in (self.frozen.get(against, {}), self.approved):
            if past := self.past(run, key):
                return past, run[past]
        return key, None

    def is_outside(self, against, key):
        return self.baseline(against, key)[0].startswith("out/")

    def loses_a_case(self, against):
        frozen = self.frozen.get(against, {})
        moved = {self.past(frozen, key) for key in self.inputs} - self.inputs.keys()
        lost = self.removed(frozen) | (self.removed(self.approved) - moved)
        return bool(against) and any(key.startswith("out/") for key in lost)

    def verdicts(self, against):
        verdicts = {}
        for key in self.inputs.keys() - self.skipped:
            past = self.past(self.approved, key)
            differs = self.baseline(against, key)[1] not in (None, self.now(key))
            if against and self.is_outside(against, key) and (differs or (not past and key in self.deleted)):
                verdicts[key] = LEAK
            elif not past:
                verdicts[key] = "missing-snapshot"
            elif self.approved[past][0] != self.inputs[key]:
                verdicts[key] = "input-changed"
            elif self.approved[past] != self.now(key):
                verdicts[key] = "unapproved-change"
        return verdicts

    def session(self, against, left_out=None, **asked):
        """The failing finding of each case, those of the suite, and whether each write was refused."""
        folder = self.root / "cases/s"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "traceeval.toml").write_text(SETTINGS)
        (folder / "subject.py").write_text(f"def f(x):\n    return [x, {self.outputs}[x]]\n")
        for file in ("in", "out"):
            cases = [
                {"id": key.partition("/")[2], "input": value, "skip": key in self.skipped}
                for key, value in self.inputs.items()
                if key.startswith(file)
            ]
            (folder / f"{file}.json").write_text(json.dumps(cases))
        options = Options(in_process=True, scope=("in/*",) if against else (), against=against, **asked)
        opened = OpenSuite(
            read_suite(folder / "traceeval.toml", Project(self.root, self.store.parent)), options
        )
        admit([opened], options)
        runner = Runner(opened)
        results = [runner.run(case) for case in opened.cases if case.key != left_out]
        runner.close()
        conclusion = close_suite(opened, SuiteResults(results), whole=True, todays=None)
        failing = {r.key: " ".join(sorted({f.name for f in r.findings if f.fails})) for r in results}
        return (
            {key: names for key, names in failing.items() if names},
            {finding.name for finding in conclusion.findings if finding.fails},
            [write.refused for write in conclusion.writes],
        )


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("count", [6, 25])
def test_the_gate_follows_the_model(count):
    run_state_machine_as_test(Model, settings=settings(max_examples=count, stateful_step_count=25))
