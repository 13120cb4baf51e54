"""An output that was stored without modes, folders or array types is compared on what it has."""

import json
import shutil
from pathlib import Path

import pytest

from tests.gate.checkout import GATE
from tests.gate.scene import LEAK

FAST = "--traceeval-in-process"
TOOL, VALUES = "tool/traceeval.toml", "values/subject.py"
BOTH = ("c/plain", "in/p")


def edit(project, name, old, new):
    path = project.path / "cases" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def project(project):
    """The sample of format 2, with subjects that give more than it could record."""
    shutil.copytree(Path(__file__).parents[1] / "runs/format_2", project.path, dirs_exist_ok=True)
    for settings in project.path.glob("cases/*/settings.toml"):
        settings.rename(settings.with_name("traceeval.toml"))
    edit(project, TOOL, "exit 3", "mkdir out; chmod +x .hidden src/kept.bin; exit 3")
    edit(project, VALUES, "[1]", "__import__('numpy').array([1], 'int8')")
    return project


def test_it_passes_and_a_plain_update_adds_the_rest_which_then_counts(project, repo):
    repo.branch()
    run = project.run(FAST, GATE)
    assert (run.ret, run.notes) == (0, {key: ["partly-compared"] for key in BOTH})
    assert project.run(FAST, "--snapshot-update").ret == 0
    repo.commit()
    for flags in ((GATE,), (GATE, "--traceeval-scope=c/bytes"), ("--traceeval-against=run01",)):
        run = project.run(FAST, *flags)
        assert (run.ret, run.notes) == (0, {}), run.out
    edit(project, TOOL, " src/kept.bin", "")
    edit(project, VALUES, "int8", "int16")
    assert project.run(FAST).failing == {key: ["unapproved-change"] for key in BOTH}


def test_a_real_change_does_not_pass_with_what_is_added(project):
    edit(project, TOOL, "echo x", "echo y")
    edit(project, VALUES, "[1]", "[2]")
    before = project.stored(name="tool"), project.stored(name="values")
    assert project.run(FAST, "--snapshot-update").ret == 1
    assert (project.stored(name="tool"), project.stored(name="values")) == before
    assert project.run(FAST, "--traceeval-against=run01").failing == {key: [LEAK] for key in BOTH}


def test_an_update_with_nothing_to_add_ends_the_allowance_and_a_hand_edit_cannot_renew_it(project, repo):
    edit(project, TOOL, "chmod +x", "chmod -x")
    edit(project, VALUES, "int8", "int64")
    assert project.run(FAST, "--snapshot-update").ret == 0
    repo.branch()
    edit(project, TOOL, "chmod -x", "chmod +x")
    edit(project, VALUES, "int64", "int8")
    changed = {key: ["unapproved-change"] for key in BOTH}
    assert project.run(FAST).failing == changed
    for name in ("tool/approved/in/p.json", "values/approved/c/plain.json"):
        path = project.path / "snapshots" / name
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    assert project.run(FAST, GATE).failing == changed


def test_a_golden_file_with_a_commands_whole_output_gains_its_modes(project):
    script = "echo x > run; chmod +x run"
    settings = 'repeat = 1\nfiles = "*.in"\ngolden = "{stem}.json"\n[fields]\ninput = "$text"\n'
    settings += '[subjects.c]\nio = "cli"\n'
    project.write("cases/g/traceeval.toml", f'{settings}command = ["sh", "-c", "{script}"]')
    project.write("cases/g/a.in", "")
    golden = project.write("cases/g/a.json", {"exit": 0, "stdout": "", "stderr": "", "files": {"run": "x\n"}})
    assert project.run("cases/g").notes == {"a": ["partly-compared"]}
    assert project.run("cases/g", "--snapshot-update").ret == 0
    assert json.loads(golden.read_text())["executable"] == {"run": True}
    edit(project, "g/traceeval.toml", "+x", "-x")
    assert project.run("cases/g").failing == {"a": ["unapproved-change"]}


@pytest.mark.parametrize("text", ["[1, 2]", "[\n  1,\n  2\n]\n"])
def test_a_golden_file_of_lists_holds_for_an_array_until_an_update_adds_its_type(project, text):
    settings = 'repeat = 1\nfiles = "*.in"\ngolden = "{stem}.json"\n[fields]\ninput = "$text"\n'
    project.write("cases/g/traceeval.toml", f'{settings}[subjects.c]\npython = "pair:pair"')
    project.write("cases/g/pair.py", "import numpy\ndef pair(_): return numpy.array([1, 2])")
    project.write("cases/g/a.in", "")
    project.write("cases/g/a.json", text)
    run = project.run("cases/g")
    assert (run.ret, run.notes) == (0, {"a": ["partly-compared"]})
    assert project.run("cases/g", "--snapshot-update").ret == 0
    edit(project, "g/pair.py", "numpy.array", "list")
    assert project.run("cases/g").failing == {"a": ["unapproved-change"]}
