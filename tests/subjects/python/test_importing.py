import os
import py_compile
import sys
from pathlib import Path

import packaging.version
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


@pytest.mark.parametrize("imported_first", [False, True], ids=["by the subject", "by a conftest"])
def test_stale_bytecode_that_another_program_left_is_not_run(project, flags, imported_first):
    project.write("pytest.ini", "[pytest]\npythonpath = src\n")
    source = project.write("src/library.py", "value = 1")
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = source.stat()
    source.write_text("value = 2")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    project.write("conftest.py", "import library" * imported_first)
    project.suite("import library\nreturn library.value", {"a.json": {"input": 0, "expected": 2}})
    assert project.run(*flags).outcomes == {"a": "passed"}


def test_bytecode_that_is_copied_in_after_an_edit_is_not_run(project, flags):
    for mode in ("TIMESTAMP", "UNCHECKED_HASH"):
        source = project.write(f"cases/s/{mode}.py", "value = 1")
        cached = Path(py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode[mode]))
        before = source.stat()
        source.write_text("value = 2")
        if mode == "TIMESTAMP":
            os.utime(source, (int(before.st_atime), int(before.st_mtime)))
        os.utime(cached, (before.st_atime + 60, before.st_mtime + 60))
    body = "import TIMESTAMP, UNCHECKED_HASH\nreturn TIMESTAMP.value, UNCHECKED_HASH.value"
    project.suite(body, {"a.json": {"input": 0, "expected": [2, 2]}})
    assert project.run(*flags).outcomes == {"a": "passed"}


def test_each_subject_imports_from_its_own_pythonpath_first(project, flags):
    project.write("pytest.ini", "[pytest]\npythonpath = new\n")
    for version in ("old", "new"):
        project.write(f"{version}/packaging/__init__.py", "")
        project.write(f"{version}/packaging/version.py", f"name = {version!r}")
        body = "from packaging import version\nreturn version.name"
        project.suite(body, {f"{version}.json": {"input": 0, "expected": version}}, name=version)
    project.settings('env = { PYTHONPATH = "../../none:../../old" }', "old")
    for debugging in ([], ["--pdb"])[: 1 + bool(flags)]:
        assert project.run(*flags, *debugging).outcomes == {"old": "passed", "new": "passed"}
        assert sys.modules["packaging.version"] is packaging.version


@pytest.mark.parametrize("module", ["operator", "time"])
def test_the_suites_file_is_called_though_python_has_a_module_of_its_name(project, flags, module):
    project.write("cases/s/traceeval.toml", f'repeat = 1\n[subjects.c]\npython = "{module}:f"')
    project.write(f"cases/s/{module}.py", "import keyword\ndef f(x): return keyword.kwlist")
    project.write("cases/s/keyword.py", "kwlist = 'mine'")
    project.write("cases/s/a.json", {"input": 0, "expected": "mine"})
    before = sys.modules["keyword"]
    assert project.run(*flags).outcomes == {"a": "passed"}
    assert sys.modules["keyword"] is before


def test_a_case_file_with_the_name_of_a_standard_module_is_not_imported(project, flags):
    project.suite("return 1", {"types.py": "raise SystemExit", "a.json": {"input": 0, "expected": 1}})
    assert project.run(*flags).outcomes == {"a": "passed"}


def test_a_suites_module_with_a_standard_name_does_not_change_how_an_answer_is_reported(project, flags):
    cases = '[{"id": "error", "input": 0}, {"id": "long", "input": 1.00000000000000000001, "expected": 2}]'
    namesakes = {f"{name}.py": "" for name in ("token", "ast", "numbers", "inspect", "textwrap")}
    project.suite("return x or len(x)", {"a.json": cases, **namesakes})
    assert project.run(*flags).failing == {"a/error": ["subject-error"], "a/long": ["expected-mismatch"]}


def test_a_call_imports_the_suites_module_with_a_standard_name_and_not_its_folder(project, flags):
    # pytest's own process has imported `token` already.
    name = "wave" if flags else "token"
    body = f"""
        import {name}, decimal, numbers
        return {name}.own and isinstance(decimal.Decimal(), numbers.Number)
    """
    project.suite(body, {f"{name}.py": "own = True", "numbers/a.json": {"input": 0, "expected": True}})
    assert project.run(*flags).outcomes == {"numbers/a": "passed"}


def test_an_interpreter_needs_neither_us_nor_pytest_and_finds_its_own_packages(project, flags):
    import venv

    venv.create(project.path / "other", symlinks=True)
    (packages,) = project.path.glob("other/lib/*/site-packages")
    (packages / "packaging.py").write_text("name = 'its own'")
    body = """
        import importlib.util, packaging
        from pytest_traceeval import Unsupported
        if x: raise Unsupported("no")
        return packaging.name, importlib.util.find_spec("pytest"), importlib.util.find_spec("pluggy")
    """
    cases = [{"id": "a", "input": 0, "expected": ["its own", None, None]}, {"id": "b", "input": 1}]
    project.suite(body, {"c.json": cases}, 'interpreter = "../../other/bin/python"')
    assert project.run("cases", *flags).failing == {"c/b": ["unsupported"]}
    project.settings('interpreter = "absent/python"')
    assert (
        "absent/python: No such file"
        in project.run("cases", *flags).finding("c/a", "subject-error")["message"]
    )


def test_a_second_session_in_one_process_runs_the_edited_file(project, flags):
    project.write("pytest.ini", "[pytest]\npythonpath = src\n")
    project.write("src/library.py", "value = 1")
    project.suite("import library\nreturn library.value", {"a.json": {"input": 0, "expected": 1}})
    twice = f"""
        import pathlib, pytest
        first = pytest.main({list(flags)})
        pathlib.Path("src/library.py").write_text("value = 2")
        print("exits", int(first), int(pytest.main({list(flags)})))
    """
    assert "exits 0 1" in str(project.pytester.runpython(project.write("twice.py", twice)).stdout)


def test_a_pythonpath_that_leads_nowhere_fails_though_another_copy_could_be_imported(project, flags):
    project.write("pytest.ini", "[pytest]\npythonpath = new\n")
    for version in ("old", "new"):
        project.write(f"{version}/library.py", "value = 1")
    project.suite("import library\nreturn library.value", {"a.json": {"input": 0, "expected": 1}})
    project.settings('env = { PYTHONPATH = "old" }')
    run = project.run(*flags)
    assert run.ret == 1 and f"leads nowhere: there is no {project.path / 'cases/s/old'}." in run.out
