"""Workers behind execnet's socket server, on this machine's loopback, each in a checkout of its own."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.doc_blocks import examples

CASES = [{"id": f"c{n}", "input": n} for n in range(8)]
UPDATE = ("--snapshot-update", "--traceeval-reason=meant")


@pytest.fixture
def checkouts(project, tmp_path):
    return lambda: [shutil.copytree(project.path, tmp_path / name) for name in ("one", "two")]


def remotely(project, checkouts, *args):
    """The documented recipe, with free ports and these checkouts."""
    starts, command = examples("scale.md", "sh")[2:]
    with ExitStack() as servers:
        for start, checkout in zip(starts.splitlines(), checkouts, strict=True):
            *words, address = start.split()[1:]
            assert address.startswith("127.0.0.1:")
            server = subprocess.Popen(
                [sys.executable, "-u", *words, "127.0.0.1:0"],
                cwd=checkout.parent,
                stdout=subprocess.PIPE,
                text=True,
            )
            servers.enter_context(server)
            servers.callback(server.kill)
            port = re.search(r"'127\.0\.0\.1', (\d+)", server.stdout.readline())[1]
            command = command.replace(
                f"{address}//chdir=/srv/{checkout.name}", f"127.0.0.1:{port}//chdir={checkout}"
            )
        assert "/srv/" not in command
        return project.run(*command.split()[1:], *args, process=True)


def stores(project, checkouts):
    return [project.tree(checkout / "snapshots") for checkout in checkouts]


@pytest.mark.slow
def test_the_report_equals_the_local_one(project, checkouts):
    project.suite(files={"c.json": CASES, "bad.json": "[1,]"}, repeat=2)
    project.write("test_it.py", "def test_it(traceeval):\n    traceeval.check(1)")
    project.run(*UPDATE)
    project.write("cases/s/c.json", CASES[1:])
    project.subject("return 1 // (x - 3) * 0 + x + (x == 5) + (x == 6)")
    args = ("--traceeval-scope=c/c5", "-k", "not c7")
    remote, local = remotely(project, checkouts(), *args), project.run(*args)
    assert local.failing["c/c5"] == ["unapproved-change"]
    assert local.failing["c/c6"] == ["scope-leakage"]
    for there, here in zip(remote.report["cases"], local.report["cases"], strict=True):
        assert there == here
    assert (remote.ret, remote.report) == (1, local.report)


@pytest.mark.slow
def test_each_checkout_is_built_and_the_controller_alone_writes(project, checkouts):
    project.suite(files={"c.json": CASES})
    project.approve()
    project.suite("return x + int(open('built').read())", settings='build = ["sh", "-c", "echo 100 >built"]')
    project.write("cases/s/c.json", CASES[1:])
    workers = checkouts()
    before = stores(project, workers)
    run = remotely(project, workers, *UPDATE, "--traceeval-freeze=run01")
    assert run.ret == 0, run.out
    assert project.stored() == project.stored("run01") == {f"c/c{n}": n + 100 for n in range(1, 8)}
    assert [(folder / "cases/s/built").exists() for folder in (*workers, project.path)] == [True, True, False]
    assert stores(project, workers) == before


@pytest.mark.slow
def test_an_update_from_workers_with_older_snapshots_is_refused(project, checkouts):
    project.suite(files={"c.json": CASES})
    project.approve()
    project.subject("return x + 100")
    workers = checkouts()
    project.subject("return x + 200")
    project.approve()
    before = project.tree()
    run = remotely(project, workers, *UPDATE)
    assert (run.ret, project.tree()) == (1, before)
    assert "nothing was written" in run.out
