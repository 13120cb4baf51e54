"""What `vary = true` costs a passing run, and how many passes it takes to name a polluter.

python benchmarks/vary.py
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
SUBJECT = """
import json, sys

def f(x):
    return {"sorted": sorted(x["words"]), "n": x["n"] * 2}

if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"output": f(json.loads(line)["input"])}), flush=True)
"""
SORTS = {
    "function": ('python = "subject:f"', 2000),
    "server": (f'server = [{json.dumps(sys.executable)}, "subject.py"]', 1000),
    "command": ('command = ["cat"]', 100),
}
POLLUTED = """
with open("passes", "a") as log:
    log.write("pass\\n")

seen = set()

def f(x):
    seen.add(x["n"])
    return x["n"] == 402 and 137 in seen
"""


def make(folder, settings, source, cases):
    suite = folder / "cases/s"
    suite.mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (suite / "traceeval.toml").write_text(f"snapshot = false\n{settings}\n")
    (suite / "subject.py").write_text(source)
    lines = (json.dumps({"id": n, "input": {"n": n, "words": ["b", "a"]}}) for n in range(cases))
    (suite / "c.jsonl").write_text("\n".join(lines))
    return folder


def run(folder, *arguments, exits=0):
    """The seconds by the clock, the CPU seconds of pytest and all its children, and what it printed."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "syrupy", "-p", "traceeval", *arguments]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    cpu, started = sum(os.times()[2:4]), time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == exits, done.stdout + done.stderr
    return time.perf_counter() - started, sum(os.times()[2:4]) - cpu, done.stdout


def cost(scratch):
    for sort, (subject, cases) in SORTS.items():
        plain, varied = (
            make(scratch / f"{sort}-{vary}", f"vary = {vary}\n[subjects.c]\n{subject}", SUBJECT, cases)
            for vary in ("false", "true")
        )
        # They take turns, and the first round only warms the caches.
        rounds = [(run(plain), run(varied)) for _ in range(ROUNDS + 1)][1:]
        wall, cpu = (statistics.median(on[part] / off[part] for off, on in rounds) for part in (0, 1))
        print(f"{sort}, {cases} cases: wall {wall:.3f}, CPU {cpu:.3f} times the run without (target: 1.05)")


def passes(scratch):
    settings = 'order_check = true\n[subjects.c]\npython = "subject:f"'
    folder = make(scratch / "polluted", settings, POLLUTED, 500)
    printed = run(folder, "cases/s/traceeval.toml::order-check", exits=1)[2]
    further = len((folder / "cases/s/passes").read_text().split()) - 2
    named = re.search(r"\S+ pollutes c/\d+", printed)[0]
    print(f"500 cases: {named}, found in {further} further passes (target: 20)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        passes(Path(name))
        cost(Path(name))
