import pytest

from pytest_traceeval.cli.project import find_project, find_suite
from pytest_traceeval.errors import TraceevalError

INI = "traceeval_snapshots = golden\ncache_dir = tmp/cache\npythonpath = src\n"
TOML = 'traceeval_snapshots = "golden"\ncache_dir = "tmp/cache"\npythonpath = ["src"]\n'


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "[pytest]\n" + INI},
        {"tox.ini": "[pytest]\n" + INI, "cases/pyproject.toml": "[project]\n"},
        {"setup.cfg": "[tool:pytest]\n" + INI, "tox.ini": "[tox]\n"},
        {"pyproject.toml": "[tool.pytest.ini_options]\n" + TOML},
        {"pyproject.toml": "[project]\n"},
        {"setup.py": ""},
    ],
)
def test_the_command_finds_the_project_that_pytest_finds(project, monkeypatch, files):
    (project.path / "pytest.ini").unlink()
    project.suite()
    for name, text in files.items():
        project.write(name, text)
    monkeypatch.chdir(project.path / "cases/s")
    config, found = project.pytester.parseconfig(), find_project()
    assert found.rootdir == config.rootpath == project.path
    assert found.snapshots == config.rootpath / config.getini("traceeval_snapshots")
    assert found.cache == config.rootpath / config.getini("cache_dir")
    assert list(found.pythonpath) == config.getini("pythonpath")


def test_a_suite_is_found_by_folder_file_or_name_and_never_guessed(project):
    project.suite(settings='name = "engine"')
    assert {find_suite(given).name for given in ("cases/s", "cases/s/traceeval.toml", "engine")} == {"engine"}
    with pytest.raises(TraceevalError, match=r"'engin'.*engine"):
        find_suite("engin")
    project.suite(name="engine")
    with pytest.raises(TraceevalError, match="both named"):
        find_suite("engine")
