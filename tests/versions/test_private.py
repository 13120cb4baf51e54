"""What the two sides may not share, and what the old one is not lent."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from pytest_traceeval.versions.pins import installed_in, read_pins
from tests.versions.repository import AGAINST, branch, edit, numbers, script, traced
from tests.versions.test_redirect import CHANGED, REFUSED, command

slow = pytest.mark.slow


def refusal(project, *flags):
    return project.run(*flags or [AGAINST]).finding("n/1", "baseline-refused")["message"]


def test_the_same_two_versions_are_refused(project, repo):
    project.suite("return x", numbers(1))
    repo.commit()
    assert "code:HEAD~1" in refusal(project)


def test_a_new_module_outside_the_suite_is_named_and_not_lent(project, repo):
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    repo.branch()
    project.write("core.py", "PRICE = 11")
    project.suite("import core; return core.PRICE", numbers(1))
    repo.commit()
    assert "needs core.py, which is new" in refusal(project)


def test_an_ignored_file_is_named_and_then_lent_as_a_copy(project, repo):
    project.write(".gitignore", "__pycache__\nlocal\n")
    project.write("local/rate", "10")
    body = "import os; os.path.exists(f := '../../local/rate') or open(f)\nprint(file=open(f, 'a'))\nreturn 1"
    project.suite(body, numbers(1))
    branch(project, repo)
    assert 'lend = ["local"]' in refusal(project)
    project.settings('lend = ["local"]')
    assert project.run(AGAINST).ret == 0
    assert (project.path / "local/rate").read_text() == "10\n\n", "only today's two runs write to it"


@slow
def test_a_lent_module_that_may_be_generated_is_refused(project, repo):
    project.write(".gitignore", "__pycache__\ntable.py\n")
    project.write("generate.py", "print('PRICE = 10')")
    project.suite("import table; return table.PRICE", numbers(1), 'lend = ["table.py"]')
    repo.branch()
    edit(project, "generate.py", "10", "11")
    project.write("cases/s/table.py", "PRICE = 11")
    assert "never opens generate.py" in refusal(project)


def test_each_side_has_its_own_home_cache_and_temporary_folder(project, repo):
    places = "$HOME $TMPDIR $XDG_CACHE_HOME"
    script(project, "cases/s/run", f"for at in {places}; do [ -e $at/k ] || echo 10 > $at/k; cat $at/k; done")
    command(project, "./run")
    edit(project, "cases/s/traceeval.toml", "command", 'io = "text"\ncommand')
    project.write("cases/s/n.json", [{"id": "1", "input": ""}])
    repo.branch()
    edit(project, "cases/s/run", "10", "11")
    run = project.run(AGAINST)
    assert run.failing == CHANGED
    assert run.finding("n/1", "changed")["message"].count("-10") == 3


@traced
def test_a_build_into_a_shared_place_is_not_repeated_with_the_old_code(project, repo, tmp_path):
    script(project, "cases/s/price", "echo 10")
    command(project, tmp_path / "price")
    edit(project, "cases/s/traceeval.toml", "command", f'build = ["cp", "price", "{tmp_path}"]\ncommand')
    repo.branch()
    edit(project, "cases/s/price", "10", "11")
    assert "would overwrite today's" in refusal(project)
    assert "11" in (tmp_path / "price").read_text()


@slow
def test_an_old_python_cannot_write_to_the_working_tree(project, repo):
    project.suite(f"open('{project.path}/mine', 'w').write('old')", numbers(1))
    repo.branch()
    project.write("mine", "today")
    project.subject("return None")
    assert "in your working tree" in refusal(project)
    assert (project.path / "mine").read_text() == "today"


@pytest.mark.parametrize("is_committed", [True, pytest.param(False, marks=slow)])
def test_two_subjects_that_build_one_file_are_built_apart_or_refused(project, repo, is_committed):
    project.write(".gitignore", "price\n")
    tables = (
        f'[subjects.{n}]\ncommand = ["cat", "price"]\nbuild = ["cp", "{n}.in", "price"]\n' for n in "ab"
    )
    project.write("cases/s/traceeval.toml", 'repeat = 1\nsubject = "a"\n' + "".join(tables))
    for name, text in {"a.in": "10", "b.in": "11", **numbers(1, 2)}.items():
        project.write(f"cases/s/{name}", text)
    is_committed and repo.commit()
    found = project.run("--traceeval-against=subject:b").failing
    assert list(found.values()) == [["changed" if is_committed else "baseline-refused"]] * 2


@slow
def test_two_subjects_whose_own_scripts_run_one_built_file_are_built_apart(project, repo):
    tables = (f'[subjects.{n}]\ncommand = ["./{n}"]\nbuild = ["cp", "-n", "{n}.in", "price"]\n' for n in "ab")
    project.write("cases/s/traceeval.toml", 'repeat = 1\nsubject = "a"\n' + "".join(tables))
    project.write(".gitignore", "price\n")
    for name, text in {"a.in": "10", "b.in": "11", **numbers(1)}.items():
        project.write(f"cases/s/{name}", text)
    for name in "ab":
        script(project, f"cases/s/{name}", "cat price")
    repo.commit()
    assert project.run("--traceeval-against=subject:b").failing == CHANGED


@slow
def test_a_subject_that_imports_nothing_from_its_own_pythonpath_is_refused(project):
    project.write("old/src/subject.py", "def f(x): return 0")
    old = '[subjects.old]\npython = "subject:f"\nenv = { PYTHONPATH = "../../old" }'
    project.suite("return x", numbers(1), f'subject = "candidate"\n{old}')
    assert "imported nothing" in refusal(project, "--traceeval-against=subject:old")
    edit(project, "cases/s/traceeval.toml", "../old", "../old/src")
    assert project.run("--traceeval-against=subject:old").failing == CHANGED


@pytest.mark.parametrize(
    "setting",
    [
        "ignore = ['$.total']",
        *(pytest.param(one, marks=slow) for one in ("noise = 5", "unordered = ['$.total']")),
    ],
)
def test_a_new_setting_that_hides_a_difference_is_weakening_unless_the_scope_allows_it(
    project, repo, setting
):
    project.suite("return {'total': [1.5, 2.5]}", numbers(1))
    repo.branch()
    project.settings(setting)
    assert project.run(AGAINST).ret == 0
    project.subject("return {'total': [2.5, 1.5]}")
    assert project.run(AGAINST).failing == {"n/1": ["checks-weakened"]}
    assert project.run(AGAINST, "--traceeval-scope=path:$.total").ret == 0


@slow
@pytest.mark.parametrize("flags", [(), ("-n", "1")])
@pytest.mark.parametrize("where", ["", "def pytest_runtest_setup(): "])
def test_the_old_side_has_the_variables_of_its_own_conftest(project, repo, flags, where):
    project.write("conftest.py", f"import os\n{where}os.environ['KEPT'] = '1'\n")
    project.suite("import os; return [os.environ['KEPT'], os.getenv('NEW')]", numbers(1))
    branch(project, repo)
    assert project.run(AGAINST, *flags, process=True).ret == 0
    edit(project, "conftest.py", "os.environ['KEPT'] =", "os.environ['KEPT'] = os.environ['NEW'] =")
    assert project.run(AGAINST, *flags, process=True).failing == CHANGED


def test_an_input_brings_its_new_and_edited_neighbours_but_no_code(project, repo):
    body = "import os, rate; return [rate.N, open(os.path.join(os.path.dirname(x), open(x).read())).read()]"
    files = {"a.txt": "a.inc", "a.inc": "1", "rate.py": "N = 10"}
    project.suite(body, files, 'files = ["*.txt"]\n[fields]\ninput = "$file"')
    repo.branch()
    for name, text in {"a.inc": "2", "b.txt": "parts/b.inc", "parts/b.inc": "3"}.items():
        project.write(f"cases/s/{name}", text)
    assert project.run(AGAINST).ret == 0
    edit(project, "cases/s/rate.py", "10", "11")
    assert list(project.run(AGAINST).failing.values()) == [["changed"]] * 2


@slow
def test_a_changed_pin_is_refused_until_a_venv_of_its_own_is_installed(project, repo, monkeypatch, tmp_path):
    site = tmp_path / "site-packages"
    project.write(site / "dep.py", "N = 2")
    project.write(site / "Dep-2.dist-info/RECORD", "dep.py,,\n")
    monkeypatch.syspath_prepend(site)
    project.write("requirements.txt", "dep==1\nother==1\n")
    project.suite("import dep; return dep.N", numbers(1))
    repo.branch()
    edit(project, "requirements.txt", "other==1", "other==2")
    assert project.run(AGAINST).ret == 0
    edit(project, "requirements.txt", "dep==1", "dep==2")
    assert "uses today's dep" in refusal(project)
    fill = "cd .venv/lib/*/site-packages && echo N = 1 > dep.py"
    project.settings(
        f"install = {json.dumps(['sh', '-c', f'{sys.executable} -m venv --without-pip .venv && {fill}'])}"
    )
    assert project.run(AGAINST).failing == CHANGED
    os.rename(site / "Dep-2.dist-info", site / "Dep-1.dist-info")
    installed_in.cache_clear()
    assert "still uses dep 1" in refusal(project)


@pytest.mark.parametrize(
    "text",
    [
        "other==3\nMy_Dep==VERSION \\\n    --hash=sha256:ab  # via other\n",
        '[project]\ndependencies = ["other==3", "my.dep[x] >= VERSION"]',
        '[[package]]\nname = "my-dep"\nversion = "VERSION"\n[[package]]\nname = "other"\nversion = "3"',
        '[tool.poetry.dependencies]\nmy-dep = "^VERSION"\nother = "3"',
        '\ufeff{"packages": {"node_modules/my-dep": {"version": "VERSION"}, '
        '"node_modules/other": {"version": "3"}}}',
        '{"default": {"my-dep": {"version": "==VERSION"}, "other": {"version": "==3"}}}',
        'my-dep@^1:\r\n  version "VERSION"\r\n\r\nother@^3:\r\n  version "3"\r\n',
        "packages:\n  /my-dep@VERSION:\n    dev: false\n  /other@3:\n    dev: false\n",
        'setup(\n    install_requires=["my-dep==VERSION"],\n    extras=["other==3"])',
    ],
)
def test_only_the_package_whose_pin_changed_reads_differently(text):
    then, now = (read_pins(text.replace("VERSION", version).encode()) for version in ("1.0", "1.1"))
    assert then["my-dep"] != now["my-dep"]
    assert then["other"] == now["other"]


def test_the_summary_says_what_could_not_be_watched(project, repo, monkeypatch, tmp_path):
    monkeypatch.setattr("pytest_traceeval.subjects.process.posix.tracing._strace", lambda: "")
    script(project, "cases/s/run", "echo 10")
    command(project, "./run")
    repo.branch()
    edit(project, "cases/s/run", "10", "11")
    run = project.run(AGAINST)
    assert (run.failing, "other programs need strace" in run.out) == (CHANGED, True)
    shutil.copy(project.path / "cases/s/run", tmp_path)
    command(project, tmp_path / "run")
    repo.commit()
    project.write("NOTES.md", "")
    repo.git("add", "NOTES.md")
    assert project.run("--traceeval-against=code:HEAD").failing == REFUSED


@slow
def test_the_venv_recipe_works_where_pytest_runs_from_a_venv_in_the_project(project, repo):
    venv.create(project.path / ".venv", symlinks=True)
    site = next(project.path.glob(".venv/lib/*/site-packages"))
    project.write(site / "outer.pth", f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    project.write(site / "dep.py", "N = 2")
    for name, text in {
        ".gitignore": ".venv\n",
        "conftest.py": "import dep",
        "requirements.txt": "dep==1",
    }.items():
        project.write(name, text)
    fill = "python -m venv --without-pip .venv && cd .venv/lib/*/site-packages && echo N = 1 > dep.py"
    project.suite("import dep; return dep.N", numbers(1), f'install = ["sh", "-c", "cd ../.. && {fill}"]')
    repo.branch()
    edit(project, "requirements.txt", "1", "2")
    env = os.environ | {"PATH": f"{project.path}/.venv/bin{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [".venv/bin/python", "-Bm", "pytest", AGAINST], env=env, capture_output=True, text=True
    )
    assert "1 -> 2" in done.stdout, done.stdout
    assert (site / "dep.py").read_text() == "N = 2"


@slow
def test_an_ignored_file_that_a_conftest_reads_is_named(project, repo):
    project.write(".gitignore", "__pycache__\n.env\n")
    project.write(".env", "1")
    reading = "with contextlib.suppress(OSError), open('.env') as file: os.environ['MODE'] = file.read()"
    project.write("conftest.py", f"import contextlib, os\n{reading}")
    project.suite("import os; return os.getenv('MODE')", numbers(1))
    branch(project, repo)
    assert 'lend = [".env"]' in project.run(AGAINST, process=True).out
    project.settings('lend = [".env"]')
    assert project.run(AGAINST, process=True).ret == 0


@slow
@traced
@pytest.mark.parametrize("is_new", [False, True])
def test_a_built_program_is_old_only_if_its_source_is(project, repo, monkeypatch, tmp_path, is_new):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    is_new and repo.branch()
    script(project, "cases/s/price", "echo 10")
    command(project, "sh", "-c", "$CARGO_TARGET_DIR/price")
    edit(
        project,
        "cases/s/traceeval.toml",
        "command",
        'build = ["sh", "-c", "cp price $CARGO_TARGET_DIR"]\ncommand',
    )
    repo.commit() if is_new else repo.branch()
    edit(project, "cases/s/price", "10", "11")
    assert project.run(AGAINST).failing == (REFUSED if is_new else CHANGED)
