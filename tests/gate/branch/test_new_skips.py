"""A new skip or xfail in Python code, under the git gate."""

import pytest

from tests.gate.checkout import GATE, findings_in, follow

pytestmark = pytest.mark.usefixtures("quick")

WEAKENED = "checks-weakened"
TEST = "import pytest\n{above}\ndef test_it(traceeval):\n    {first}\n    traceeval.check({value})\n"
XFAIL_ALL = """
    import pytest
    def pytest_collection_modifyitems(items):
        for item in items:
            item.add_marker(pytest.mark.xfail)
"""


def write_test(project, value, above="", first="pass"):
    project.write("test_it.py", TEST.format(value=value, above=above, first=first))


@pytest.fixture
def approved(project, repo):
    write_test(project, 1)
    project.approve()
    repo.branch()
    return project


@pytest.mark.parametrize(
    "how",
    [
        {"above": "@pytest.mark.skip"},
        *(
            pytest.param(how, marks=pytest.mark.slow)
            for how in (
                {"above": "@pytest.mark.xfail"},
                {"above": "pytestmark = pytest.mark.skipif(True, reason='later')"},
                {"above": "def needs_more(): pytest.importorskip('absent')", "first": "needs_more()"},
                {"first": "getattr(pytest, 'sk' + 'ip')()"},
                {"first": "pytest.xfail()"},
            )
        ),
    ],
)
def test_a_new_mark_on_a_test_fails_until_it_is_approved(approved, how):
    write_test(approved, 22, **how)
    run = approved.run(GATE)
    assert (run.ret, run.of_suites) == (1, [WEAKENED]), run.out
    follow(approved, run)
    assert approved.stored(name="pytest") == {"test_it.py::test_it": 1}
    assert approved.run(GATE).ret == 0


def test_a_new_xfail_passes_if_it_hides_nothing_and_is_approved_for_one_output(approved):
    write_test(approved, 1, "@pytest.mark.xfail")
    assert approved.run(GATE).ret == 0
    write_test(approved, 22, "@pytest.mark.xfail")
    approved.approve(GATE)
    write_test(approved, 333, "@pytest.mark.xfail")
    assert approved.run(GATE).of_suites == [WEAKENED]


def test_a_skip_that_the_base_has_passes_though_its_file_changes(approved, repo):
    write_test(approved, 1, "@pytest.mark.skipif(True, reason='neds')")
    approved.write("traceeval-tests.toml", '[scope]\nagainst = "git:main"\ncases = ["**"]')
    repo.land()
    write_test(
        approved, 22, "@pytest.mark.skip\ndef test_other(): pass\n@pytest.mark.skipif(True, reason='needs')"
    )
    before = approved.tree()
    assert approved.run(GATE, "-n", "1").ret == 0
    assert approved.run(GATE, "--snapshot-update", "test_it.py::test_it").ret == 0
    assert approved.tree() == before


def test_a_skip_is_new_for_the_parameters_and_checks_that_the_base_reached(project, repo):
    test = """
        import pytest
        @pytest.mark.parametrize("x", [pytest.param(1, marks={}), pytest.param(2, marks={})])
        def test_each(traceeval, x): traceeval.check(x)
        def test_two(traceeval):
            {}; traceeval.check(1)
            {}; traceeval.check(2)
    """
    mark, call = "pytest.mark.skip", "pytest.skip()"
    project.write("test_it.py", test.format((), (), "pass", "pass"))
    project.approve()
    project.write("test_it.py", test.format(mark, (), "pass", call))
    repo.branch()
    project.write("test_it.py", test.format(mark, mark, call, call))
    named = [one["message"].split()[2] for one in findings_in(project.run(GATE), WEAKENED)]
    assert sorted(named) == ["test_it.py::test_each[2]", "test_it.py::test_two"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "condition",
    [
        "not os.path.exists('build/program')",
        "not request.config.getoption('--all')",
        "'OFF' in os.environ",
        "__import__('flags').OFF",
    ],
    ids=["an ignored file", "an option", "a variable that a conftest sets", "an editable install"],
)
def test_the_base_does_not_skip_for_want_of_the_session_or_by_todays_code(
    approved, repo, monkeypatch, condition
):
    conftest = """
        import os, sys, pytest
        sys.path.append({!r})
        def pytest_addoption(parser): parser.addoption("--all", action="store_true")
        @pytest.fixture(autouse=True)
        def guard(request):
            if {}: pytest.skip()
        {}
    """
    # Set and then removed, so that it is removed again after the session.
    monkeypatch.setenv("OFF", "")
    monkeypatch.delenv("OFF")
    source = str(approved.path / "src")
    approved.write(".gitignore", "__pycache__/\nbuild/\n")
    approved.write("build/program", "")
    approved.write("src/flags.py", "OFF = False")
    approved.write("conftest.py", conftest.format(source, condition, ""))
    repo.land()
    approved.write("src/flags.py", "OFF = True")
    approved.write("conftest.py", conftest.format(source, True, "os.environ['OFF'] = '1'"))
    run = approved.run(GATE, "--all")
    assert run.of_suites == [WEAKENED] and "could not be run" not in run.out


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("@pytest.mark.skipif(ELSEWHERE, reason='a')", "@pytest.mark.skipif(True, reason='a')"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in (
                ("@pytest.mark.skipif(ELSEWHERE, reason='a')", "@pytest.mark.skip"),
                tuple(f"NO = {no}\n@pytest.mark.skipif(NO, reason='a')" for no in ("ELSEWHERE", True)),
                ("@pytest.mark.skipif(ELSEWHERE, reason='a')", "@pytest.mark.xfail(run=False, reason='a')"),
                (
                    "NO = not os.popen('git log -1').read()\n@pytest.mark.skipif(NO, reason='a')",
                    "NO = True\n@pytest.mark.skipif(NO, reason='a')",
                ),
            )
        ),
    ],
)
def test_a_skip_is_new_if_the_base_skips_only_for_another_cause(approved, repo, then, now):
    start = f"import os\nELSEWHERE = os.getcwd().encode().hex() != {str(repo.path).encode().hex()!r}\n"
    write_test(approved, 1, start + then)
    repo.land()
    write_test(approved, 22, start + now)
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("condition", ["True", "str(pathlib.Path(__file__).parents[1]).encode().hex() != {}"])
def test_a_skip_is_old_only_if_a_module_that_the_branch_deleted_would_skip_in_place(
    approved, repo, condition
):
    here = repr(str(repo.path).encode().hex())
    approved.write("kit/__init__.py", f"import pathlib\nOFF = {condition.format(here)}")
    write_test(approved, 1, "import kit\n@pytest.mark.skipif(kit.OFF, reason='a')")
    repo.land().git("rm", "-r", "kit")
    write_test(approved, 22, "@pytest.mark.skipif(True, reason='a')")
    assert approved.run(GATE).of_suites == ([] if condition == "True" else [WEAKENED])


@pytest.mark.slow
def test_a_skip_is_new_if_the_base_skips_for_its_place_and_today_for_a_lost_file(approved, repo):
    marks = f"""import os
@pytest.mark.skipif(not os.path.exists('data'), reason='no data')
@pytest.mark.skipif(os.getcwd().encode().hex() != {str(repo.path).encode().hex()!r}, reason='elsewhere')"""
    write_test(approved, 1, marks)
    approved.write("data", "")
    repo.land().git("rm", "data")
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("act", "found"),
    [
        ("pathlib.Path('notes').write_text('old')", []),
        ("logging.FileHandler('notes').stream.write('old' * 9999)", []),
        ("pathlib.Path('notes').unlink(missing_ok=True)", [WEAKENED]),
        ("os.open('notes', os.O_WRONLY | os.O_CREAT | os.O_TRUNC)", [WEAKENED]),
    ],
)
def test_the_bases_code_cannot_change_a_file_in_the_working_tree(approved, repo, act, found):
    write_test(approved, 1, f"import logging, os, pathlib\n{act}\n@pytest.mark.skip")
    repo.land()
    write_test(approved, 1, "@pytest.mark.skip")
    approved.write("notes", "mine")
    assert approved.run(GATE).of_suites == found
    assert (approved.path / "notes").read_text("utf-8").strip() == "mine"


@pytest.mark.slow
def test_an_old_skip_passes_beside_a_plugin_that_writes_a_report_in_the_project(approved, repo):
    approved.write("conftest.py", "def pytest_configure(): open('report.html', 'w').close()")
    approved.write(".gitignore", "__pycache__/\nreport.html\n")
    write_test(approved, 1, "@pytest.mark.skip")
    repo.land()
    write_test(approved, 22, "@pytest.mark.skip")
    assert approved.run(GATE, "--junitxml=report.xml", writes=True).ret == 0


def test_a_skip_is_new_if_another_test_file_kept_the_base_from_it(approved, repo):
    write_test(approved, 1, "import state", "state.READY or pytest.skip('not ready')")
    approved.write("state.py", "READY = False")
    approved.write("test_earlier.py", "import state\ndef test_sets_up(): state.READY = True")
    repo.land()
    (repo.path / "test_earlier.py").unlink()
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow
def test_a_skip_is_new_if_the_branch_took_a_package_away(approved, repo):
    write_test(approved, 1, first="pytest.importorskip('absent')")
    approved.write("requirements.txt", "its-package==1\nother==1\n")
    repo.land()
    approved.write("requirements.txt", "its-package==1\nother==2\n")
    assert approved.run(GATE).ret == 0
    approved.write("requirements.txt", "other==1\n")
    assert approved.run(GATE).of_suites == [WEAKENED]


def test_a_skip_counts_as_new_if_the_base_cannot_run(approved, repo):
    write_test(approved, 1, "@pytest.mark.skip")
    approved.write("conftest.py", "import absent")
    repo.land()
    approved.write("conftest.py", "")
    run = approved.run(GATE)
    assert run.of_suites == [WEAKENED] and "No module named 'absent'" in run.out
    follow(approved, run)
    assert approved.run(GATE).ret == 0


def test_a_conftest_that_xfails_a_case_hides_its_missed_expectation(project, repo):
    project.suite(files={"a.json": {"input": 1, "expected": 1}})
    repo.branch()
    project.subject("return 22")
    project.write("conftest.py", XFAIL_ALL)
    assert project.run(GATE, "--traceeval-in-process").of_suites == [WEAKENED]
    repo.land()
    assert project.run(GATE, "--traceeval-in-process").ret == 0


@pytest.mark.slow
def test_a_skip_whose_condition_is_switched_on_is_new(approved, repo):
    mark = "OFF = {}\n@pytest.mark.skipif(OFF, reason='off')"
    write_test(approved, 1, mark.format(False))
    repo.land()
    write_test(approved, 22, mark.format(True))
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow
def test_a_skip_that_a_revert_brings_back_or_that_moves_with_its_project_passes(approved, repo, monkeypatch):
    write_test(approved, 1, "@pytest.mark.skip")
    repo.land()
    write_test(approved, 22)
    approved.approve()
    repo.land().git("revert", "HEAD")
    assert approved.run(GATE).ret == 0
    (approved.path / "package").mkdir()
    repo.land().git("mv", "pytest.ini", "test_it.py", "snapshots", "package")
    monkeypatch.chdir("package")
    assert approved.run(GATE).ret == 0


HOOK = """
def pytest_collection_modifyitems(items):
    if not {}:
        return
    for item in items:
        item.add_marker(pytest.mark.skip)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": "import pytest, flags" + HOOK.format("flags.OFF"), "flags.py": "OFF = SWITCH"},
        {
            "conftest.py": "import pytest\nfrom kit import is_off as off" + HOOK.format("off()"),
            "kit/__init__.py": "from .flags import is_off",
            "kit/flags.py": "OFF = SWITCH\ndef is_off(): return OFF",
        },
        {"conftest.py": "pytest_plugins = ['hooks']", "hooks.py": "import pytest" + HOOK.format("SWITCH")},
    ],
    ids=["a constant", "a function in a package", "a plugin"],
)
def test_a_skip_that_an_imported_module_switches_on_is_new(approved, repo, files):
    def switch(on, more=""):
        for name, text in files.items():
            approved.write(name, text.replace("SWITCH", str(on)) + more)

    switch(False)
    repo.land()
    switch(True)
    assert approved.run(GATE).of_suites == [WEAKENED]
    repo.land()
    switch(True, "\ndef unrelated(text): return text.skip_spaces()")
    assert approved.run(GATE).ret == 0


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("use", ["from tools import off as no", "import tools; no = tools.off"])
def test_a_skip_is_new_if_the_branch_changed_its_condition_in_another_file(approved, repo, use):
    here = str(repo.path).encode().hex()
    approved.write("tools.py", f"import os\ndef off(): return os.getcwd().encode().hex() != {here!r}")
    write_test(approved, 1, f"{use}\n@pytest.mark.skipif(no(), reason='a')")
    repo.land()
    approved.write("tools.py", "def off(): return True")
    assert approved.run(GATE).of_suites == [WEAKENED]
