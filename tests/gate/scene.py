"""One suite whose cases and outputs a test edits between runs, as a user would."""

import hashlib
import json
import os
import shutil
from collections import defaultdict

# pytester forgets the modules that a run imported, and would import these again for each one.
import filelock  # noqa: F401
import jsonpath_rfc9535  # noqa: F401

KEYS = ("flat/a", "flat/b", "nested/c", "nested/d")
LEAK = "scope-leakage"
UPDATE = ("--snapshot-update", "--traceeval-reason=meant")
NESTED = "--traceeval-scope=nested/*"
RAISES = "raise"
_AFTER = {}
"""The files that a session left, by its arguments and the files that it found. Most tests begin alike."""
_NEEDED_BY = {
    "xdist": ("-n", "--dist"),
    "xdist.looponfail": (),
    "junitxml": ("--junit",),
    "stepwise": ("--sw", "--stepwise"),
    "doctest": ("--doctest",),
    "pastebin": (),
    "faulthandler": (),
    "threadexception": (),
    "legacypath": (),
}


def quickly(args=()):
    """The arguments, for a session with no helper process and without the plugins that they do not need."""
    unused = (name for name, flags in _NEEDED_BY.items() if not any(str(a).startswith(flags) for a in args))
    return ["--traceeval-in-process", *(f"-pno:{name}" for name in unused), *args]


def first(key):
    """What the subject gives for a case until a test changes it."""
    return {"of": key, "v": 1}


def changed(key):
    return {"of": key, "v": 2}


def sha256(value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


class Scene:
    """The case `flat/a` is the entry `a` in flat.json, and its input is at first the text "flat/a"."""

    def __init__(self, project, keys=KEYS, settings="", name="s"):
        self.project = project
        self.name = name
        self.store = project.path / "snapshots" / name
        self._cases = {key: {"input": key} for key in keys}
        self._outputs = {}
        self.settings(settings)
        self._write_cases()
        self.answer({})

    def settings(self, text, repeat=1):
        self.project.settings(text, self.name, repeat)

    def answer(self, outputs):
        """Set the outputs for some inputs."""
        self._outputs |= outputs
        body = f"""
            output = {self._outputs!r}.get(x, {{"of": x, "v": 1}})
            if output == {RAISES!r}:
                raise ValueError("no")
            return output
        """
        self.project.subject(body, self.name)

    def change(self, *inputs):
        self.answer({one: changed(one) for one in inputs})

    def edit(self, key, **fields):
        """Set a case's fields. A new key makes a new case."""
        self._cases.setdefault(key, {"input": key}).update(fields)
        self._write_cases()

    def move(self, old, new):
        self._cases[new] = self._cases.pop(old)
        self._write_cases()

    def remove(self, *keys):
        for key in keys:
            del self._cases[key]
        self._write_cases()

    def file(self, key, run="approved"):
        return self.store / run / f"{key}.json"

    def run(self, *args):
        return self.project.run(*quickly(args))

    def approve(self, *args):
        self._once(self.project.approve, *quickly(args))
        return self

    def freeze(self, run="run01", *args):
        self._once(self.run, f"--traceeval-freeze={run}", *args)
        assert (self.store / run).is_dir()
        return self

    def untouched(self, *args):
        """Run, and require that no byte of any store changes."""
        before = self.project.tree()
        run = self.run(*args)
        assert self.project.tree() == before, run.out
        return run

    def refused(self, *args, ret=1):
        """Update, and require that it fails, says so, and writes nothing."""
        run = self.untouched(*UPDATE, *args)
        assert run.ret == ret, run.out
        assert ("nothing was written" if ret != 4 else "ERROR") in run.out
        return run

    def writes(self, *args):
        """Run. Gives the run, and what became of each file that differs, with `.ledger` for an entry."""
        before = self.project.tree()
        run = self.run(*args)
        after = self.project.tree()
        differences = {}
        for name in before.keys() | after.keys():
            if before.get(name) != after.get(name):
                what = "added" if name not in before else "removed" if name not in after else "changed"
                short = name.removeprefix(f"{self.name}/")
                short = ".ledger" if short.startswith(".ledger/") else short
                assert short not in differences, "more than one ledger entry was touched"
                differences[short] = what
        return run, differences

    def stored(self, run="approved"):
        return self.project.stored(run, self.name)

    def forget(self, run):
        shutil.rmtree(self.store / run)

    def _once(self, session, *args):
        """Run a session, or copy what it wrote when another test ran it on the very same files."""
        if any(self.project.path.glob(".git/refs/heads/*")):
            session(*args)
            return
        before = self._files()
        variables = sorted((name, os.environ[name]) for name in os.environ if name.startswith(("CI", "GIT")))
        key = (args, *variables, *sorted(before.items()))
        if key not in _AFTER:
            session(*args)
            _AFTER[key] = self._files()
            return
        for name in before.keys() - _AFTER[key].keys():
            (self.project.path / name).unlink()
        for name, data in _AFTER[key].items() - before.items():
            self.project.write(name, data)

    def _files(self):
        return {name: data for name, data in self.project.tree(".").items() if not name.startswith(".git/")}

    def _write_cases(self):
        files = defaultdict(list)
        for key, fields in self._cases.items():
            file, _, id = key.partition("/")
            files[file].append({"id": id, **fields})
        for path in (self.project.path / "cases" / self.name).glob("*.json"):
            path.unlink()
        for file, entries in files.items():
            self.project.write(f"cases/{self.name}/{file}.json", entries)
