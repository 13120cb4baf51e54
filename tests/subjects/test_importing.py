import pytest

pytestmark = pytest.mark.parametrize("flags", [(), ("--traceeval-in-process",)], ids=["helper", "in-process"])


def test_a_subject_starts_in_its_suites_folder_which_follows_pythonpath(project, flags):
    project.write("pytest.ini", "[pytest]\npythonpath = src\n")
    project.write("src/both.py", "where = 'src'")
    project.write("site/installed.py", "where = 'site'")
    project.pytester.syspathinsert(project.path / "site")
    files = {
        "both.py": "where = 'suite'",
        "installed.py": "where = 'suite'",
        "note.txt": "beside",
        "deep/a.json": {"input": 0, "expected": ["src", "suite", "beside"]},
    }
    project.suite(
        "import both, installed\nreturn both.where, installed.where, open('note.txt').read()", files
    )
    assert project.run(*flags).outcomes == {"deep/a": "passed"}


def namesakes(project):
    for name in ("a", "b"):
        files = {
            "early.py": f"name = {name!r}",
            "late/__init__.py": "",
            "late/part.py": f"name = {name!r}",
            f"{name}.json": [{"id": id, "input": 0, "expected": [name] * 3} for id in ("1", "2")],
        }
        project.suite(files=files, name=name)
        source = (
            f"import early\ndef f(x):\n    from late import part\n    return {name!r}, early.name, part.name"
        )
        project.write(f"cases/{name}/subject.py", source)
    return [f"cases/{name}/{name}.json::{id}" for id in ("1", "2") for name in ("a", "b")]


def test_two_suites_each_have_their_own_modules_of_one_name(project, flags):
    run = project.run(*namesakes(project), *flags)
    assert (len(run.cases), run.failing) == (4, {})


def test_a_conftest_in_one_suite_does_not_lend_its_modules_to_another(project, flags):
    nodeids = namesakes(project)
    project.write("cases/a/conftest.py", "")
    run = project.run(*nodeids, *flags)
    assert (len(run.cases), run.failing) == (4, {})


def test_an_edit_of_the_same_size_in_the_same_second_is_seen(project, flags, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.suite("return 1", {"a.json": {"input": 0, "expected": 1}})
    assert project.run(*flags).ret == 0
    project.subject("return 2")
    assert project.run(*flags).failing == {"a": ["expected-mismatch"]}
