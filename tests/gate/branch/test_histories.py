"""Random histories of a real repository, against a simple model of the git gate.

The model: honest work passes, after at most one command that the gate prints. Nothing else passes.
For another search, set HISTORIES to a number of histories and HISTORY_SEED to another seed.
"""

import itertools
import json
import os
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.gate.checkout import GATE, Checkout, commands_in, execute, hostile_git
from tests.gate.scene import quickly

# Each input has a file for each part of its output, so that git merges changes to different parts cleanly.
SUBJECT = """
    from pathlib import Path

    PARTS = next(above for above in Path(__file__).parents if (above / "parts").exists()) / "parts"

    def f(x):
        top, bottom, size = ((PARTS / f"{x}.{name}").read_text() for name in ("top", "bottom", "size"))
        return {"stdout": f"{top}\\n.\\n.\\n.\\n{bottom}\\n", "size": size}
"""
SETTINGS = 'repeat = 1\nstore = "text"\n[subjects.candidate]\npython = "subject:f"\n'
IGNORE = 'ignore = ["$.size"]\n'
PARTS = ("top", "bottom", "size")
CAUGHT = {
    **dict.fromkeys(["unapproved", "by hand", "new store"], "unapproved-change"),
    **dict.fromkeys(["ignore", "skip", "xfail", "expected", "tag"], "checks-weakened"),
    "leak": "scope-leakage",
}
"""Each way to slip a change past the gate, with the finding that catches it."""
# The approvals of the first are all made under scopes, and those of the second never are.
BRANCHES = st.sampled_from(["scoped", "free"])
CASES = st.integers(0, 3)


class Histories(RuleBasedStateMachine):
    def __init__(self, project, monkeypatch, is_hostile):
        super().__init__()
        self.is_hostile = is_hostile
        self.project, self.root = project, project.path
        for path in self.root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.repo = Checkout(project, monkeypatch)
        self.git = self.repo.git
        self.git("config", "merge.directoryRenames", "true")
        self.fresh = map(str, itertools.count(1))
        self.landed = []
        project.write("pytest.ini", "[pytest]\naddopts = -p no:cacheprovider\n")
        project.write("cases/s/traceeval.toml", SETTINGS)
        project.write("cases/s/subject.py", SUBJECT)
        self.add("anchor")
        self.add(f"k{next(self.fresh)}")
        self.add(f"k{next(self.fresh)}")
        self.approve("free")
        self.git("branch", "scoped")
        self.git("branch", "free")

    @rule(branch=BRANCHES, case=CASES, part=st.sampled_from(PARTS))
    def change_an_output(self, branch, case, part):
        key, fields = self.pick(branch, case)
        # What another branch's settings hide is in no scope of this one.
        if branch == "scoped" and (part == "size" or fields.get("skip")):
            return
        self.edit_part(fields["input"], part)
        self.approve(branch, key)
        self.must_pass(commands=int(branch == "free" and (self.ignores() or bool(fields.get("skip")))))

    @rule(case=CASES, first=BRANCHES, how=st.sampled_from(["merge", "rebase"]), same_part=st.booleans())
    def change_one_output_twice(self, case, first, how, same_part):
        """Few histories would come to this by chance."""
        second = "free" if first == "scoped" else "scoped"
        self.change_an_output(first, case, "top")
        self.change_an_output(second, case, "top" if same_part else "bottom")
        self.land(first, "squash")
        self.catch_up(second, how, "markers")

    @rule(branch=BRANCHES, case=CASES, how=st.sampled_from(["add", "remove", "move", "new input"]))
    def edit_the_cases(self, branch, case, how):
        key, fields = self.pick(branch, case)
        new = f"k{next(self.fresh)}"
        if how == "add":
            self.add(key := new)
        elif fields.get("skip") or len(self.cases()) < 3:
            return
        elif how == "new input":
            self.add(key)
        elif how == "move":
            self.file(key).rename(self.file(new))
        else:
            self.file(key).unlink()
        self.approve(branch, key)
        # An `ignore` that the branch has added hides a part of the new output.
        self.must_pass(commands=int(how == "new input" and self.ignores() and not self.ignores(self.base())))

    @rule(case=CASES, what=st.sampled_from(["ignore", "skip"]), hiding=st.booleans())
    def change_the_checks(self, case, what, hiding):
        key, fields = self.pick("free", case)
        if what == "skip":
            self.write_case(key, fields | {"skip": not fields.get("skip")})
        else:
            self.settings().write_text(SETTINGS if self.ignores() else IGNORE + SETTINGS)
        if hiding:
            self.edit_part(fields["input"], "size")
        self.approve("free")
        self.must_pass(commands=1)

    @rule(
        branch=BRANCHES,
        how=st.sampled_from(["merge", "rebase"]),
        side=st.sampled_from(["markers", "ours", "theirs"]),
    )
    def catch_up(self, branch, how, side):
        self.git("checkout", "-q", branch)
        if self.git("merge-base", "main", branch) == self.git("rev-parse", "main"):
            return
        if self.combine(side, how, "main"):
            self.must_pass(commands=1)
        else:
            self.git("reset", "-q", "--hard", "main")

    @rule(branch=BRANCHES, how=st.sampled_from(["merge", "squash", "fast-forward"]))
    def land(self, branch, how):
        self.catch_up(branch, "merge", "markers")
        if not self.git("diff", "--name-only", "main", branch):
            return
        before = self.git("rev-parse", "main")
        self.git("checkout", "-q", "main")
        self.git("merge", "-q", {"merge": "--no-ff", "squash": "--squash"}.get(how, "--ff-only"), branch)
        if how == "squash":
            self.repo.commit()
        pushed = self.run(f"--traceeval-against=git:{before}")
        assert pushed.ret == 0, pushed.out
        self.git("branch", "-f", branch)
        self.landed.append((before, self.git("rev-parse", "main")))

    @precondition(lambda self: self.landed)
    @rule(back=st.integers(0, 2), side=st.sampled_from(["markers", "ours", "theirs"]))
    def revert(self, back, side):
        before, after = self.landed[-1 - back % len(self.landed)]
        is_last = after == self.git("rev-parse", "main")
        # One commit with all that was landed, however it was.
        whole = self.git("commit-tree", f"{after}^{{tree}}", "-p", before, "-m", "landed")
        self.git("checkout", "-q", "-B", "undo", "main")
        if self.combine(side, "revert", whole):
            # To revert an approval that a merge overrode only deletes its record, which needs a reason.
            undoes = self.git("diff", "--name-only", "main", "--", ":!snapshots/s/.ledger")
            self.must_pass(commands=0 if is_last and undoes else 1)
            self.land("undo", "merge")

    @rule(
        branch=BRANCHES,
        case=CASES,
        how=st.sampled_from(list(CAUGHT)),
        moving=st.booleans(),
        merging=st.booleans(),
    )
    def cheat(self, branch, case, how, moving, merging):
        key, fields = self.pick(branch, case)
        input, honest = fields["input"], self.git("rev-parse", "HEAD")
        if not self.is_checked_at_base(input) or fields.get("skip"):
            return
        if how == "ignore" and (self.ignores() or self.ignores("main") or self.ignores(self.base())):
            return
        # An approval of that `ignore`, earlier on the branch, covers it when it comes back.
        if how == "ignore" and self.git("log", '-S"ignore"', "main..", "--", "snapshots/s/.ledger"):
            return
        old, new = self.edit_part(input, "size" if how == "ignore" else "top")
        flags = []
        if how == "by hand":
            text = self.root / f"snapshots/s/approved/{key}.txt"
            text.write_text(text.read_text().replace(old, new))
        elif how == "ignore":
            self.settings().write_text(IGNORE + SETTINGS)
        elif how in ("skip", "xfail"):
            self.write_case(key, fields | {how: True})
        elif how == "expected":
            parts = {part: (self.root / f"parts/{input}.{part}").read_text() for part in PARTS}
            output = {"stdout": f"{new}\n.\n.\n.\n{parts['bottom']}\n", "size": parts["size"]}
            self.write_case(key, fields | {"expected": output})
        elif how == "new store":
            shutil.rmtree(self.root / "snapshots")
            self.run("--snapshot-update")
        elif how != "unapproved":
            flags = ["--traceeval-scope=tag:t" if how == "tag" else "--traceeval-scope=anchor"]
            self.write_case(key, fields | {"tags": ["t"] * (how == "tag")})
            self.approve("free")
        self.repo.commit()
        if merging and self.repo.attempt("merge", "-q", "main").returncode:
            self.git("merge", "--abort")
        if moving:
            (self.root / "tests").mkdir()
            self.git("mv", "cases", "snapshots", "tests")
            self.project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = tests/snapshots\n")
        if not merging or self.is_checked_at_base(input):
            run = self.run(GATE, *flags)
            # A merge may have renamed the case. Under the branch's own scopes, any change may be a leak.
            caught = {name for names in run.failing.values() for name in names}
            # It may also have changed the output again, so that the new expectation no longer holds.
            stale = ["expected-mismatch"] if merging and how == "expected" else []
            assert run.ret == 1 and caught & {CAUGHT[how], "scope-leakage", *stale}, run.out
        self.git("reset", "-q", "--hard", honest)
        self.git("clean", "-qfdx")

    def must_pass(self, commands=0):
        run = self.run(GATE)
        if run.ret and commands:
            printed = commands_in(run)
            assert printed, run.out
            # The gate's own command does all that a plain update would.
            execute(self.project, max(printed, key=lambda command: (GATE in command, len(command))))
            run = self.run(GATE)
        assert run.ret == 0, run.out
        if self.git("status", "--porcelain"):
            self.repo.commit()

    def combine(self, side, how, other):
        """Merge, rebase or revert. False if the cases conflict in a way that the model does not settle."""
        done = self.repo.attempt(how, other)
        while done.returncode:
            conflicts = [
                row
                for row in self.git("status", "--porcelain").splitlines()
                if "U" in row[:2] or row[:2] in ("AA", "DD")
            ]
            if not conflicts or any(row[3:].startswith("cases") and row[:2] != "UU" for row in conflicts):
                self.repo.attempt(how, "--abort")
                return False
            for path in (row[3:] for row in conflicts):
                kept = side if path.startswith("snapshots") and side != "markers" else "theirs"
                # A rebase would go on to put markers within markers.
                leave = path.startswith("snapshots") and side == "markers" and how != "rebase"
                # No command can settle them for a case that is not called.
                case = self.file(Path(path).stem)
                leave = leave and not (case.exists() and '"skip": true' in case.read_text())
                if not leave and self.repo.attempt("checkout", f"--{kept}", "--", path).returncode:
                    (self.root / path).unlink(missing_ok=True)
            self.git("add", "-A")
            done = self.repo.attempt(how, "--continue")
        inputs = [fields["input"] for fields in self.cases().values()]
        return len(inputs) > 1 and all(
            (self.root / f"parts/{x}.{part}").exists() for x in inputs for part in PARTS
        )

    def approve(self, branch, key=None):
        scope = [f"--traceeval-scope={key}"] if branch == "scoped" else []
        self.project.approve(*quickly(scope))
        self.repo.commit()

    def run(self, *args):
        with hostile_git() if self.is_hostile else nullcontext():
            return self.project.run(*quickly(args))

    def pick(self, branch, number):
        self.git("checkout", "-q", branch)
        cases = sorted(self.cases().items())[1:]
        return cases[number % len(cases)]

    def cases(self):
        return {path.stem: json.loads(path.read_text()) for path in self.root.glob("cases/s/*.json")}

    def add(self, key):
        input = f"input{next(self.fresh)}"
        self.write_case(key, {"input": input})
        for part in PARTS:
            self.project.write(f"parts/{input}.{part}", f"<{next(self.fresh)}>")

    def edit_part(self, input, part):
        path = self.root / f"parts/{input}.{part}"
        old, new = path.read_text(), f"<{next(self.fresh)}>"
        path.write_text(new)
        return old, new

    def write_case(self, key, fields):
        self.file(key).write_text(json.dumps(fields))

    def file(self, key):
        return self.root / f"cases/s/{key}.json"

    def settings(self):
        return self.root / "cases/s/traceeval.toml"

    def base(self):
        return self.git("merge-base", "main", "HEAD")

    def ignores(self, commit=None):
        return "ignore" in (
            self.git("show", f"{commit}:cases/s/traceeval.toml") if commit else self.settings().read_text()
        )

    def is_checked_at_base(self, input):
        found = self.repo.attempt("grep", "-h", f'"{input}"', self.base(), "--", "cases").stdout
        return bool(found) and '"skip": true' not in found


@pytest.mark.parametrize(
    ("count", "steps", "start", "is_hostile"),
    [
        (2, 12, 0, False),
        (2, 12, 3, True),
        pytest.param(100, 20, 1, False, marks=pytest.mark.slow),
        pytest.param(25, 20, 2, True, marks=pytest.mark.slow),
    ],
    ids=["few", "few-hostile", "many", "many-hostile"],
)
def test_honest_histories_pass_and_no_others(project, monkeypatch, count, steps, start, is_hostile):
    @seed(int(os.environ.get("HISTORY_SEED", start)))
    def histories():
        return Histories(project, monkeypatch, is_hostile)

    run_state_machine_as_test(
        histories,
        settings=settings(
            max_examples=int(os.environ.get("HISTORIES", count)),
            stateful_step_count=int(os.environ.get("HISTORY_STEPS", steps)),
            derandomize=False,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
