"""Stored files as checkouts and accidents leave them."""

import json

from tests.gate.scene import NESTED, UPDATE, Scene, changed

DAMAGE = {
    "empty": lambda _: b"",
    "cut": lambda data: data[:-9],
    "binary": lambda _: b"\x89PNG\xff\x00",
    "marker": lambda data: b"<<<<<<< HEAD\n" + data,
    "lfs": lambda _: b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    "list": lambda _: b"[]",
    "future": lambda data: data.replace(b'"format": 3', b'"format": 4'),
    "no-output": lambda data: data.replace(b'"output"', b'"result"'),
    "no-input": lambda data: data.replace(b'"input"', b'"source"'),
    "another": lambda data: data.replace(b'"case": "bad/', b'"case": "worse/'),
    "nan": lambda data: data.replace(b'"v": 1', b'"v": NaN'),
    "twice": lambda data: data.replace(b'"v": 1', b'"v": 2, "v": 1'),
}


def test_a_corrupt_snapshot_fails_its_case_and_is_never_recreated(project):
    keys = [f"bad/{name}" for name in (*DAMAGE, "folder")]
    scene = Scene(project, [*keys, "good/a"]).approve()
    for name, damage in DAMAGE.items():
        path = scene.file(f"bad/{name}")
        path.write_bytes(damage(path.read_bytes()))
    scene.file("bad/folder").unlink()
    scene.file("bad/folder").mkdir()
    scene.edit("bad/cut", xfail="known")
    scene.change("good/a")
    run, written = scene.writes(*UPDATE)
    assert (run.ret, run.failing) == (1, {key: ["invalid-snapshot"] for key in keys})
    assert run.outcomes["bad/cut"] == "failed"
    assert written == {"approved/good/a.json": "changed", ".ledger": "added"}
    for key in keys:
        assert f"snapshots/s/approved/{key}.json" in run.finding(key, "invalid-snapshot")["message"]
    assert "marker.json:1" in run.finding("bad/marker", "invalid-snapshot")["message"]


def test_a_corrupt_snapshot_whose_case_is_gone_is_a_finding_of_the_suite(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.move("flat/a", "nested/a")
    scene.file("flat/a").write_text("{")
    assert "invalid-snapshot" in scene.refused(NESTED).of_suites


def test_a_checkout_with_crlf_line_ends_passes_and_is_not_rewritten(project):
    scene = Scene(project)
    scene.answer({"flat/a": "two\nlines"})
    scene.approve().freeze().settings('preserve = { run01 = ["*"] }')
    for folder in ("cases", "snapshots"):
        for name, data in project.tree(folder).items():
            project.write(f"{folder}/{name}", data.replace(b"\n", b"\r\n"))
    run = scene.untouched(*UPDATE)
    assert (run.ret, run.notes, len(run.cases)) == (0, {}, 4)


def test_outputs_come_back_from_the_store_exactly(project):
    values = [None, -0.0, 1.0, 1e308, 5e-324, 2**200, "\ud800", "\\ud800", "\r\n\0\u2028\ufeff", {"": []}]
    scene = Scene(project, [f"k/{number}" for number in range(len(values))])
    scene.answer({f"k/{number}": value for number, value in enumerate(values)})
    stored = scene.approve().freeze().stored()
    assert json.dumps([stored[f"k/{number}"] for number in range(len(values))]) == json.dumps(values)
    assert scene.run("--traceeval-against=run01").ret == 0


def test_the_ini_option_moves_the_store(project):
    project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = cases/s/golden\n")
    scene = Scene(project, ["flat/a"]).approve()
    scene.change("flat/a")
    assert scene.run().failing == {"flat/a": ["unapproved-change"]}
    scene.approve()
    assert json.loads(project.tree("cases/s/golden")["s/approved/flat/a.json"])["output"] == changed("flat/a")
    assert not (project.path / "snapshots").exists()
