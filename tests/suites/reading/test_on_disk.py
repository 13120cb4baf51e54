"""Inputs that are files or folders, and the keys of bare inputs."""

import pytest

FILE = 'files = ["in/*"]\n[fields]\ninput = "$file"'
DIR = FILE.replace("$file", "$dir")
LISTS = "import os\nreturn sorted(os.listdir(x))"


def run(project, *args):
    return project.run("--traceeval-in-process", *args)


def test_a_file_is_given_by_its_path_and_known_by_its_contents(project):
    project.suite("return len(open(x, 'rb').read())", {"in/a.bin": b"\xff\x00", "in/a.txt": "a"}, FILE)
    assert project.approve().ret == 0
    assert project.stored() == {"in/a.bin": 2, "in/a.txt": 1}
    folder = project.path / "cases/s/in"
    (folder / "a.bin").write_bytes(b"\xfe\x00")
    (folder / "a.txt").rename(folder / "b.txt")
    done = run(project)
    assert (done.failing, done.notes) == ({"in/a.bin": ["input-changed"]}, {"in/b.txt": ["case-moved"]})


@pytest.mark.parametrize(("settings", "file", "key"), [(FILE, "in/a", "in/a"), (DIR, "in/d/a", "in/d")])
def test_a_subject_that_rewrites_its_input_fails_and_is_not_approved(project, settings, file, key):
    body = f"open(x + {file.removeprefix(key)!r}, 'w').close()\nreturn 1"
    project.suite(body, {file: "mine"}, settings)
    assert "invalid-output" in run(project, "--snapshot-update").failing[key]
    assert project.stored() == {}


def test_a_folder_is_one_case_and_nothing_in_it_is_run_as_a_test(project):
    files = {"in/p.v1/test_a.py": "1 / 0", "in/p.v1/conftest.py": "1 / 0", "in/q/d/.a": "a", "in/loose": ""}
    project.suite(LISTS, files, DIR)
    assert run(project, "--snapshot-update").ret == 0
    assert project.stored() == {"in/p.v1": ["conftest.py", "test_a.py"], "in/q": ["d"]}
    project.write("cases/s/in/q/d/__pycache__/a.pyc", "litter")
    assert run(project).ret == 0
    project.write("cases/s/in/q/d/.a", "b")
    assert run(project).failing == {"in/q": ["input-changed"]}
    assert run(project, "cases/s/in").outcomes == {"in/p.v1": "passed", "in/q": "failed"}
    (project.path / "cases/s/in/p.v1/conftest.py").write_text("2 / 0")
    done = run(project, "cases/s/in/p.v1")
    assert done.failing == {"in/p.v1": ["input-changed"]} and "1 failed in" in done.out


@pytest.mark.parametrize("form", ["$file", "$text"])
def test_no_input_or_golden_file_is_imported_but_the_suites_own_conftest_is(project, form):
    names = ("conftest.py", "__init__.py", "test_a.py", "test_[b].py", "deep/conftest.py")
    files = {f"{folder}/{name}": "1 / 0" for folder in ("tests", "test_out/tests") for name in names}
    files["conftest.py"] = "def pytest_itemcollected():\n    print('own hook')"
    settings = f'files = ["tests/**/*.py"]\ngolden = "test_out/{{file}}"\nfields.input = "{form}"'
    project.suite("return '1 / 0'", files | {"test_out/conftest.py": ""}, settings)
    for path, cases in {
        ".": 5,
        "cases/s": 5,
        "cases/s/tests/deep": 1,
        "cases/s/tests/conftest.py": 1,
    }.items():
        done = run(project, path)
        assert (done.ret, f"{cases} passed in" in done.out, "own hook" in done.out) == (0, True, True), (
            done.out
        )


def test_a_golden_file_within_a_folder_is_no_part_of_the_input(project):
    project.suite("return open(x + '/a').read()", {"in/p/a": "a"}, 'golden = "{dir}/expected"\n' + DIR)
    assert run(project, "--snapshot-update", "--traceeval-freeze=run01").ret == 0
    assert (project.path / "cases/s/in/p/expected").read_text() == "a"
    assert run(project, "--traceeval-against=run01").ret == 0


def test_a_test_of_the_scope_can_open_the_path(project):
    project.suite("return 1", {"in/a": "yes", "in/b": "no"}, FILE)
    run(project, "--snapshot-update")
    project.subject("return 2")
    project.write("cases/s/tell.py", "def says_yes(path):\n    return open(path).read() == 'yes'\n")
    assert run(project, "--traceeval-scope=when:tell:says_yes").failing["in/b"] == ["scope-leakage"]


def test_a_file_cannot_be_edited_into_the_scope_of_a_frozen_run(project):
    project.suite("return 1", {"in/a": "no"}, FILE)
    run(project, "--snapshot-update", "--traceeval-freeze=run01")
    project.write("cases/s/tell.py", "def says_yes(path):\n    return open(path).read() == 'yes'\n")
    project.write("cases/s/in/a", "yes")
    done = run(project, "--traceeval-scope=when:tell:says_yes", "--traceeval-against=run01")
    assert done.failing == {"in/a": ["scope-leakage"]}


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("files = 1", "more than the limit of 1 files"), ("file_bytes = 2", "b: its 3 bytes are over")],
)
def test_a_folder_past_a_limit_is_refused(project, limit, cause):
    project.suite(LISTS, {"in/p/a": "a", "in/p/b": "bbb"}, f"{DIR}\n[limits]\n{limit}")
    assert cause in run(project).finding("in/p", "invalid-case")["message"]


def test_a_text_keeps_its_extension_only_where_stems_collide(project):
    files = {"in/const.json": "1", "in/const.yaml": "2", "in/const.json.txt": "3", "in/alone.json": "4"}
    project.suite(files=files, settings=FILE.replace("$file", "$text"))
    assert run(project, "--snapshot-update").ret == 0
    assert sorted(project.stored()) == ["in/alone", "in/const.json", "in/const.json.txt", "in/const.yaml"]
