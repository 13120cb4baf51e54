"""A real leak: an elkjs option that is meant for nested graphs, and moves flat ones too."""

import json
import shutil

import pytest

SETTINGS = """
    root = {root}
    [fields]
    input = "$"
    [subjects.elkjs]
    outputs = "out/{{key}}.json"
"""


def moved_nodes(before, after):
    """The ids of the nodes that moved by 10 or more."""
    for old, new in zip(before.get("children", ()), after.get("children", ()), strict=True):
        assert old["id"] == new["id"]
        if max(abs(old["x"] - new["x"]), abs(old["y"] - new["y"])) >= 10:
            yield old["id"]


@pytest.mark.slow
def test_exactly_the_flat_graphs_that_changed_leak(project, shared):
    data = shared / "data/ptolemy"
    old, new = data / "elkjs-0.13.0", data / "elkjs-0.13.0-include-children"
    listed = json.loads((data / "changed.json").read_text())
    moved, noise = ([f"flat/{name}" for name in listed[part]] for part in ("moved", "noise_only"))
    assert (len(moved), len(noise)) == (30, 10)
    settings = SETTINGS.format(root=json.dumps(str(data / "graphs")))
    project.write("cases/elk/traceeval.toml", settings)
    out = project.path / "cases/elk/out"
    shutil.copytree(old, out, copy_function=shutil.copyfile)
    assert len(project.approve().cases) == 59 + 64
    approved = project.tree()

    shutil.copytree(new, out, copy_function=shutil.copyfile, dirs_exist_ok=True)
    run = project.run("--traceeval-scope=nested/*", "--snapshot-update", "--traceeval-reason=nesting")
    assert (run.ret, run.failing) == (1, {key: ["scope-leakage"] for key in moved + noise})
    assert project.tree() == approved
    for key in moved:
        message = run.finding(key, "scope-leakage")["message"]
        layouts = (json.loads((folder / f"{key}.json").read_text()) for folder in (old, new))
        assert any(f"'{id}'" in message or f'"{id}"' in message for id in moved_nodes(*layouts)), message
        assert "tiny" not in message
    for key in noise:
        assert "tiny" in run.finding(key, "scope-leakage")["message"]

    project.write("cases/elk/traceeval.toml", "    noise = 1e-6" + settings)
    run = project.run("--traceeval-scope=nested/*", "-k", "flat/")
    assert run.failing == {key: ["scope-leakage"] for key in moved}
    assert run.notes == {key: ["numeric-noise"] for key in noise}
