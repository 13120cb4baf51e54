import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import pytest

from pytest_traceeval.layout.engines import engine_subject

NODE_MODULES = Path(__file__).parents[2] / "node_modules"
PACKAGES = {"elkjs": "elkjs", "dagre": "@dagrejs/dagre"}


@cache
def _layouts(folder):
    def read(path):
        return json.loads((folder / path).read_text(encoding="utf-8"))

    return {
        key: (read(f"graphs/{key}.json"), read(f"elkjs-0.13.0/{key}.json"), expected)
        for key, expected in read("metrics.json").items()
    }


@pytest.fixture
def ptolemy(shared):
    """The input, stored layout and reference metrics of each real diagram. Copy before changing."""
    return _layouts(shared / "data" / "ptolemy")


@pytest.fixture
def need(monkeypatch):
    """Skips without this engine, and otherwise lets a suite in any folder find it."""
    monkeypatch.setenv("NODE_PATH", str(NODE_MODULES))

    def need(engine):
        if engine == "dot":
            if not shutil.which("dot"):
                pytest.skip("Graphviz is not installed")
        elif not (shutil.which("node") and (NODE_MODULES / PACKAGES[engine]).is_dir()):
            pytest.skip(f"{engine} is not installed; run `npm ci`")

    return need


@pytest.fixture(scope="session")
def servers():
    """The engines' servers by their commands. Starting one takes longer than most tests do."""
    with ExitStack() as stack:
        pipe, environment = subprocess.PIPE, os.environ | {"NODE_PATH": str(NODE_MODULES)}
        start = partial(subprocess.Popen, stdin=pipe, stdout=pipe, cwd=NODE_MODULES.parent, env=environment)
        yield cache(lambda *command: stack.enter_context(start(command)))


@pytest.fixture
def ask(need, servers):
    """The answers of a live server of an engine to some graphs."""

    def ask(engine, graphs, options=None):
        need(engine)
        server, answers = servers(*engine_subject({"engine": engine, "options": options or {}})["server"]), []
        for graph in graphs:
            server.stdin.write(json.dumps({"input": graph}).encode() + b"\n")
            server.stdin.flush()
            answers.append(json.loads(server.stdout.readline()))
        return answers

    return ask
