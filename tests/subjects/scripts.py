"""Suites whose subject runs each case's input as a line of Python, so that one run holds many subjects."""

import json
import os
import re

from tests.project import PYTHON

_START = """
import json, logging, os, signal, subprocess, sys, time

def say(*lines):
    os.write(1, "".join(line + "\\n" for line in lines).encode())

def answer(value):
    say(json.dumps({"output": value}))

def segfault():
    if os.name == "nt":
        os._exit(-0x3FFFFFFB)  # 0xC0000005, the code of an access violation
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)

def spawn(**options):
    sleep = [sys.executable, "-ISc", "import time; time.sleep(100)"] if os.name == "nt" else ["sleep", "100"]
    child = subprocess.Popen(sleep, **options)
    with open("../../pids", "a") as pids:
        pids.write(f"{os.getpid()} {child.pid}\\n")

def f(x):
    names = {**globals(), "out": 1}
    exec(x, names)
    return names["out"]
"""
_SORTS = {
    "python": ('python = "subject:f"', ""),
    "command": (f'command = [{PYTHON}, "-S", "subject.py"]', "f(json.load(sys.stdin))"),
    "server": (
        f'server = [{PYTHON}, "-S", "subject.py"]',
        "for line in sys.stdin: f(json.loads(line)['input'])",
    ),
}
GOOD = {"python": "out = 1", "command": "say('1')", "server": "answer(1)"}
"""What gives the output 1."""


def scripted(project, sort, scripts, expectation=None, *, name="s", settings="", repeat=1):
    """A case `NAME/ID` for each script, in order. It expects 1, unless `expectation` says otherwise."""
    subject, main = _SORTS[sort]
    if os.name == "nt":
        # Under Wine, Python alone takes seconds to start.
        settings = re.sub(r"(?m)^timeout = [\d.]+", "timeout = 21", settings)
    project.write(f"cases/{name}/traceeval.toml", f"repeat = {repeat}\n{settings}\n[subjects.c]\n{subject}\n")
    project.write(f"cases/{name}/subject.py", _START + main)
    cases = [{"id": id, "input": code, **(expectation or {"expected": 1})} for id, code in scripts.items()]
    project.write(f"cases/{name}/{name}.json", cases)


def program(project, sort, argv, files, *, name="s", more="", settings=""):
    """A suite whose subject is given as it stands."""
    table = f"[subjects.c]\n{sort} = {json.dumps(argv)}\n{more}\n"
    project.write(f"cases/{name}/traceeval.toml", f"repeat = 1\n{settings}\n{table}")
    for file, content in files.items():
        project.write(f"cases/{name}/{file}", content)


def assert_findings(project, sort, faults, expectation=None, flags=(), **options):
    """Each script of `faults` ends in its finding, with its text, and the case after it still passes."""
    scripted(project, sort, {}, **options)
    cases = []
    for id, (code, _, _) in faults.items():
        cases.append({"id": id, "input": code, **(expectation or {"expected": 1})})
        cases.append({"id": f"after-{id}", "input": GOOD[sort], "expected": 1})
    project.write("cases/s/s.json", cases)
    run = project.run("-v", *flags)
    assert run.failing == {f"s/{id}": [name] for id, (_, name, _) in faults.items() if name}
    assert len(run.cases) == len(cases)
    for id, (_, name, text) in faults.items():
        if name:
            if os.name == "nt":
                text = re.sub(r"^[\d.]+ s$", "21 s", text.replace("SIGSEGV", "an access violation"))
            assert text in run.out.partition(f"{name}  s/s/{id}\n")[2].partition("\n___")[0], id
    return run
