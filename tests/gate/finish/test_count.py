"""Every case that was asked for has a result, whatever keeps it from running."""

import pytest

from tests.gate.checkout import GATE, Checkout
from tests.gate.scene import KEYS, LEAK, NESTED, Scene

pytestmark = pytest.mark.usefixtures("quick")

NOT_RUN = "suite-not-run"
DROP = """
def pytest_collection_modifyitems(config, items):
    dropped = [item for item in items if "flat" in item.nodeid]
    items[:] = [item for item in items if item not in dropped]
"""
# Each keeps at least the cases of flat.json from running.
WAYS = {
    "importorskip": ("cases/s/conftest.py", "import pytest\npytest.importorskip('absent_module')"),
    "norecursedirs": ("pytest.ini", "[pytest]\nnorecursedirs = s"),
    "collect_ignore": ("conftest.py", "collect_ignore = ['cases/s/flat.json']"),
    "ignore in addopts": ("pytest.ini", "[pytest]\naddopts = --ignore=cases"),
    "dropped in silence": ("conftest.py", DROP),
    "deselected by a plugin": ("conftest.py", DROP + "    config.hook.pytest_deselected(items=dropped)"),
    "a skip mark": (
        "conftest.py",
        "def pytest_itemcollected(item):\n    'flat' in item.nodeid and item.add_marker('skip')",
    ),
    "a protocol that runs nothing": (
        "conftest.py",
        "def pytest_runtest_protocol(item):\n    return 'flat' in item.nodeid or None",
    ),
}


@pytest.fixture
def scene(project, monkeypatch):
    project.write("test_other.py", "def test_other(): pass")
    scene = Scene(project).approve()
    Checkout(project, monkeypatch).branch()
    scene.change("flat/a")
    return scene


def notes_of_suites(run):
    return [f["name"] for suite in run.report["suites"] for f in suite["findings"] if not f["fails"]]


@pytest.mark.parametrize("way", WAYS)
def test_a_case_that_did_not_run_fails_the_git_gate_and_a_scope_and_is_otherwise_a_note(scene, way):
    scene.project.write(*WAYS[way])
    gated = scene.run(GATE)
    assert (gated.ret, gated.of_suites) == (1, [NOT_RUN])
    scoped = scene.run("--traceeval-scope=path:$.of", "--traceeval-scope=nested/*")
    assert (scoped.ret, LEAK in scoped.of_suites, "flat/a" in scoped.out) == (1, True, True)
    plain = scene.run()
    assert (plain.ret, notes_of_suites(plain)) == (0, [NOT_RUN])
    assert (
        f"{len(KEYS) - list(plain.outcomes.values()).count('passed')} stored cases went unchecked"
        in plain.out
    )


def test_a_suite_that_is_never_collected_is_noted_with_no_flag_of_ours(scene):
    scene.project.write(*WAYS["norecursedirs"])
    done = scene.project.pytester.runpytest_inprocess()
    assert done.ret == 0
    done.stdout.fnmatch_lines([f"{NOT_RUN} (note)*", "4 stored cases went unchecked."])


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("way", ["importorskip", "deselected by a plugin"])
def test_the_count_is_the_same_under_xdist(scene, way):
    scene.project.write(*WAYS[way])
    assert scene.run(GATE, "-n", "1").of_suites == [NOT_RUN]


@pytest.mark.parametrize(
    "flags",
    [
        ["-k", "not flat"],
        ["--deselect=cases/s/flat.json"],
        ["--ignore=cases/s/flat.json"],
        ["--ignore-glob=*/flat.*"],
        ["cases/s/nested.json"],
        ["cases/s/nested.json::c", "cases/s/nested.json::d"],
    ],
    ids=" ".join,
)
def test_the_users_own_flags_may_leave_cases_out_and_the_summary_counts_them(scene, flags):
    run = scene.run(GATE, NESTED, *flags)
    assert (run.ret, run.of_suites, run.report["suites"][0]["unchecked"]) == (0, [], 2)
    assert "2 stored cases went unchecked." in run.out


@pytest.mark.parametrize("flag", ["--collect-only", "--setup-only"])
def test_addopts_cannot_make_the_gate_a_dry_run(scene, flag):
    assert scene.run(GATE, flag).ret == 0
    scene.project.write("pytest.ini", f"[pytest]\naddopts = {flag}")
    run = scene.run(GATE)
    assert (run.ret, f"`addopts` has {flag}" in run.out) == (4, True)


def test_a_whole_run_leaves_nothing_unchecked(scene):
    assert "went unchecked" not in scene.run().out


def test_a_flag_excuses_only_the_cases_that_it_deselects(scene):
    scene.project.write(*WAYS["deselected by a plugin"])
    run = scene.run(GATE, "-k", "not nested")
    assert (run.ret, run.of_suites) == (1, [NOT_RUN])
    assert "flat/a" in run.out and "nested/c" not in run.out


def test_last_failed_excuses_the_rest_only_while_there_is_a_failure_to_run(scene):
    scene.run()
    scene.answer({"flat/a": {"of": "flat/a", "v": 1}})
    assert scene.run(GATE, "--lf").ret == 0
    scene.project.write(*WAYS["norecursedirs"])
    assert scene.run(GATE, "--lf").of_suites == [NOT_RUN]


def test_a_preserved_case_must_run_with_no_scope(scene):
    scene.settings('preserve = { approved = ["flat/a"] }')
    scene.project.write(*WAYS["dropped in silence"])
    assert scene.run().of_suites == [LEAK]


def test_a_suite_with_only_golden_files_must_run_under_the_git_gate(project, monkeypatch):
    settings = 'files = ["*.txt"]\ngolden = "{file}.out"\n[fields]\ninput = "$text"'
    project.suite(files={"a.txt": "a", "a.txt.out": "a"}, settings=settings, name="build")
    project.write("test_other.py", "def test_other(): pass")
    Checkout(project, monkeypatch).branch()
    assert project.run(GATE, "cases/build").ret == 0
    assert project.run(GATE).of_suites == [NOT_RUN]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("conftest.py", "collect_ignore = ['test_flat.py']"),
        ("conftest.py", DROP),
        ("test_flat.py", "import pytest\npytest.importorskip('absent_module')"),
    ],
)
def test_a_stored_check_of_the_fixture_must_run_too(project, monkeypatch, file, text):
    project.write("test_flat.py", "def test_it(traceeval): traceeval.check(1)")
    project.write("test_other.py", "def test_other(traceeval): traceeval.check(2)")
    project.approve()
    Checkout(project, monkeypatch).branch()
    assert project.run(GATE, "-k", "other").ret == 0
    project.write(file, text)
    run = project.run(GATE)
    assert (run.ret, run.of_suites) == (1, [NOT_RUN])
    assert project.run(GATE, "--ignore=test_flat.py").ret == 0


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pytest.ini", "[pytest]\ntestpaths = cases/s/nested.json"),
        ("pytest.ini", "[pytest]\naddopts = test_other.py"),
        ("pytest.ini", "[pytest]\naddopts = --deselect cases/s/flat.json"),
        ("pytest.ini", "[pytest]\naddopts = -k 'not flat'"),
        ("conftest.py", "def pytest_itemcollected(item):\n    item.add_marker('xfail')"),
    ],
)
def test_a_branch_cannot_configure_its_change_out_of_the_git_gate(scene, file, text):
    scene.project.write(file, text)
    run = scene.run(GATE)
    assert (run.ret, run.of_suites) == (1, [NOT_RUN])


def test_a_branch_cannot_deselect_its_change_against_the_old_code(scene):
    scene.project.write("pytest.ini", "[pytest]\naddopts = -k test_other")
    run = scene.run("--traceeval-against=code:main")
    assert (run.ret, run.of_suites) == (1, [NOT_RUN])


def test_a_run_against_any_baseline_is_meant_for_the_checks_outside_testpaths_too(project):
    project.write("test_it.py", "def test_it(traceeval): traceeval.check(1)")
    project.write("other/test_other.py", "def test_other(traceeval): traceeval.check(2)")
    project.approve("--traceeval-freeze=run01")
    project.write("pytest.ini", "[pytest]\ntestpaths = other")
    assert project.run("--traceeval-against=run01").of_suites == [LEAK]
    assert project.run("--traceeval-against=run01", "other").ret == 0


def test_a_flag_that_the_base_has_in_addopts_is_the_users_own(project, monkeypatch):
    project.write("test_other.py", "def test_other(): pass")
    scene = Scene(project).approve()
    project.write("pytest.ini", "[pytest]\naddopts = -k 'not flat'")
    Checkout(project, monkeypatch).branch()
    assert scene.run(GATE).ret == 0


def test_a_last_failure_that_is_gone_excuses_nothing(scene):
    scene.project.write(*WAYS["norecursedirs"])
    scene.project.write(".pytest_cache/v/cache/lastfailed", '{"test_gone.py::test_it": true}')
    assert scene.run(GATE, "--lf").of_suites == [NOT_RUN]


def test_a_package_that_pyargs_names_is_asked_for(project, monkeypatch):
    project.write("src/shop/__init__.py", "")
    project.write("src/shop/checks/__init__.py", "")
    project.write("src/shop/checks/test_a.py", "def test_a(traceeval): traceeval.check(1)")
    project.write("src/shop/checks/test_b.py", "def test_b(): pass")
    project.write("pytest.ini", "[pytest]\npythonpath = src")
    project.approve()
    Checkout(project, monkeypatch).branch()
    assert project.run(GATE, "--pyargs", "shop.checks").ret == 0
    project.write("src/shop/checks/conftest.py", "collect_ignore = ['test_a.py']")
    assert project.run(GATE, "--pyargs", "shop.checks").of_suites == [NOT_RUN]
