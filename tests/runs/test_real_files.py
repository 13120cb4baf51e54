"""Bytes, a command's files and long strings, kept as real files beside their entry."""

import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.runs.folder_run import FolderRun, approved_files
from pytest_traceeval.runs.stored import Stored
from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.canonical import canonical
from tests.gate.scene import UPDATE, Scene

PDF = b"%PDF-1.4\n\xff"
TEXT = 'store = "text"'
names = st.lists(
    st.sampled_from(["a", "A", "a.txt", "a.bin", "/", "..", ".git", "é", "CON", "x" * 90]), max_size=4
)
leaves = st.sampled_from(["", "a", "a\r\nb", "a\n\udcff", "a\n\ud800", None, Blob(b""), Blob(PDF)])
members = st.dictionaries(names.map("".join), leaves | st.lists(leaves, max_size=2), max_size=6)


@settings(max_examples=150)
@given(
    st.fixed_dictionaries({"stdout": leaves, "files": members}) | leaves, st.sampled_from(["cli", "lines"])
)
def test_any_output_comes_back_whole_from_files_whose_names_are_safe_on_every_disk(output, texts):
    stored = Stored("k", "hash", output)
    with tempfile.TemporaryDirectory() as folder:
        run = FolderRun(Path(folder), "approved", texts=texts)
        files = approved_files(run.as_held(stored), texts)
        for name, data in files.items():
            assert not any(part[0] == "." or len(part) > 100 for part in name.split("/"))
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        (read,) = run.others([])
    assert (canonical(read.output), read.output_hash) == (canonical(output), stored.output_hash)
    paths = {str(path) for name in files for path in (name, *Path(name).parents)}
    assert len({path.lower() for path in paths}) == len(paths)


def test_bytes_are_files_with_their_extension(project):
    scene = Scene(project, ["c/whole", "c/part", "c/plain"])
    scene.answer({"c/whole": PDF, "c/part": {"n": 1, "raw": [b"\x01"]}})
    tree = scene.approve().freeze().project.tree("snapshots/s")
    for run in ("approved", "run01"):
        assert tree[f"{run}/c/whole~files/output.pdf"] == PDF
        assert tree[f"{run}/c/part~files/raw/0.bin"] == b"\x01"
    assert scene.untouched(*UPDATE, "--traceeval-against=run01").ret == 0


def test_an_output_that_is_an_lfs_pointer_can_be_read_back(project):
    scene = Scene(project, ["c/a"], TEXT)
    scene.answer({"c/a": {"pointer": "version https://git-lfs.github.com/spec/v1\nsize 1\n"}})
    assert scene.approve().untouched().ret == 0


def test_an_update_leaves_no_old_file_behind_though_a_file_becomes_a_folder_and_back(project):
    scene = Scene(project, ["c/a"], TEXT)
    for output, files in (
        ({"x.d": "1\n2", "same": "3\n4"}, ["same.txt", "x.d"]),
        ({"x.d": {"y": "1\n2"}, "same": "3\n4"}, ["same.txt", "x.d/y.txt"]),
        ({"x.d": "1\n2"}, ["x.d"]),
        ({"x.d": "one line\n"}, []),
    ):
        scene.answer({"c/a": output})
        assert sorted(scene.approve().project.tree("snapshots/s/approved/c/a~files")) == files
        assert scene.run().ret == 0
    assert not (scene.store / "approved/c/a~files").exists()


def test_store_text_leaves_objects_that_were_approved_before_as_they_are(project):
    scene = Scene(project, ["c/a"])
    scene.answer({"c/a": {"code": "1\n2\n"}})
    scene.approve().settings(TEXT)
    assert scene.untouched(*UPDATE).ret == 0
    scene.answer({"c/a": {"code": "1\n3\n"}})
    assert scene.approve().project.tree("snapshots/s/approved/c/a~files") == {"code.txt": b"1\n3\n"}


@pytest.mark.parametrize(
    ("run", "damage", "cause"),
    [
        ("approved", Path.unlink, "its file output.pdf is missing"),
        ("approved", lambda path: path.write_text("version https://git-lfs"), "git lfs pull"),
        ("run01", lambda path: path.write_bytes(PDF + b"!"), "output.pdf was edited after"),
    ],
)
def test_a_damaged_file_is_an_invalid_snapshot(project, run, damage, cause):
    scene = Scene(project, ["c/a"])
    scene.answer({"c/a": PDF})
    scene.approve().freeze()
    damage(scene.store / run / "c/a~files/output.pdf")
    done = scene.untouched(*UPDATE)
    assert done.ret == 1 and "invalid-snapshot" in done.out and cause in done.out


@pytest.mark.parametrize("edit", [{"file": "../a.json"}, {"at": ["input"]}, {"at": ["output", 3]}, {"as": 1}])
def test_an_entry_that_lists_its_files_wrongly_is_refused(tmp_path, edit):
    for name, data in approved_files(Stored("a", "hash", Blob(PDF))).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    document = json.loads((tmp_path / "a.json").read_text())
    document["files"][0] |= edit
    (tmp_path / "a.json").write_text(json.dumps(document))
    (finding,) = FolderRun(tmp_path, "approved").others([])
    assert 'its "files" do not name files' in finding.message


def test_an_output_of_too_many_files_is_not_stored(project):
    scene = Scene(project, ["c/two", "c/three"], "[limits]\nfiles = 2")
    scene.answer({"c/two": [b"\0"] * 2, "c/three": [b"\0"] * 3})
    assert "over the limit of 2" in scene.run(*UPDATE).finding("c/three", "invalid-output")["message"]
    assert list(scene.stored()) == ["c/two"]


def test_strings_that_are_too_many_for_files_and_those_of_a_frozen_run_stay_in_the_document(project):
    scene = Scene(project, ["c/two", "c/three"], f"{TEXT}\n[limits]\nfiles = 2")
    scene.answer({"c/two": ["a\nb"] * 2, "c/three": ["a\nb"] * 3})
    tree = scene.approve().freeze().project.tree("snapshots/s")
    assert {name.partition("~")[0] for name in tree if "~files" in name} == {"approved/c/two"}


def test_git_keeps_every_file_exactly_whatever_the_project_ignores_even_in_an_older_store(project):
    scene = Scene(project, ["c/a"], TEXT).approve()
    project.write("snapshots/s/.gitignore", "/.lock\n/.journal\n/.staging/\n")
    project.write(".gitignore", "build/\n*.log\n")
    names = ("build/x.py", "a.log", ".gitignore", "traceeval.toml", "conftest.py", "__pycache__/x.pyc")
    scene.answer({"c/a": dict.fromkeys(names, "*\r\n*\n")})
    scene.approve()
    script = "git init -q; git -c core.autocrlf=true add -A; rm -r snapshots; git checkout-index -a -q"
    subprocess.run(script, shell=True, cwd=project.path, capture_output=True, check=False)
    assert scene.run().outcomes == {"c/a": "passed"}
