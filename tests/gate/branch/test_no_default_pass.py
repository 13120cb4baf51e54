"""Ways in which the git gate could have nothing to compare, or compare with the wrong thing."""

import shutil
from pathlib import Path

import pytest

from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, follow, hostile_git
from tests.gate.scene import LEAK, Scene, changed

pytestmark = pytest.mark.usefixtures("quick")

CHANGE, WEAKENED = "unapproved-change", "checks-weakened"


def edit_by_hand(scene, key):
    scene.change(key)
    scene.file(key).write_text(scene.file(key).read_text().replace('"v": 1', '"v": 2'))


@pytest.mark.parametrize("how", ["changed", "deleted", "added", "frozen run"])
def test_where_the_base_is_head_the_whole_store_is_held_to_the_ledger(scene, repo, how):
    if how == "changed":
        edit_by_hand(scene, "flat/a")
    elif how == "deleted":
        scene.remove("flat/a")
        scene.file("flat/a").unlink()
    elif how == "added":
        scene.edit("flat/e")
        scene.file("flat/e").write_text(scene.file("flat/a").read_text().replace("flat/a", "flat/e"))
        scene.edit("flat/e", input="flat/a")
        scene.answer({"flat/a": {"of": "flat/e", "v": 1}})
        scene.edit("flat/a", skip=True)
    else:
        scene.freeze().forget("run01")
    repo.land()
    run = scene.run(GATE)
    assert run.of_suites == ["invalid-snapshot" if how == "frozen run" else CHANGE], run.out
    follow(scene.project, run)
    assert scene.run(GATE).ret == 0
    repo.land()
    assert scene.run(GATE).ret == 0


def test_a_gate_that_had_nothing_to_check_fails(project, repo):
    project.write("test_other.py", "def test_other(): pass")
    repo.branch()
    run = project.run(GATE)
    assert run.ret == 1 and "nothing to check" in run.out
    scene = Scene(project).approve()
    assert [scene.run(GATE, *words).ret for words in ([], ["test_other.py"], ["-k", "other"])] == [0, 1, 1]


@pytest.mark.parametrize("how", ["new link", "old link", "other target", "link from outside"])
def test_settings_are_those_that_the_base_linked_to(scene, repo, tmp_path, how):
    settings = repo.path / "cases/s/traceeval.toml"
    strict, loose = settings.read_text(), f'ignore = ["$.v"]\n{settings.read_text()}'
    old = tmp_path / "strict.toml" if how == "link from outside" else repo.path / "strict.toml"
    old.write_text(strict)
    new = scene.project.write("loose.toml", loose)
    if how != "new link":
        settings.unlink()
        settings.symlink_to(old if how == "link from outside" else "../../strict.toml")
    repo.land()
    scene.change("flat/a")
    if how == "old link":
        shutil.copy(new, old)
    else:
        settings.unlink()
        settings.symlink_to("../../loose.toml")
    assert scene.run(GATE).failing == {"flat/a": [WEAKENED]}


def test_a_replaced_commit_is_not_the_base(scene, repo):
    edit_by_hand(scene, "flat/a")
    repo.commit().git("replace", "main", repo.git("commit-tree", "HEAD^{tree}", "-m", "other"))
    assert scene.run(GATE).failing == {"flat/a": [CHANGE]}


def test_history_is_read_alike_under_any_settings(scene, repo):
    before = repo.git("rev-parse", "main")
    for key, flags in (("flat/a", ["--traceeval-scope=flat/a"]), ("flat/b", [])):
        repo.git("checkout", "-qb", key)
        scene.change(key)
        scene.approve(*flags)
        repo.commit().git("checkout", "-q", "main")
        repo.git("merge", "--no-ff", key)
    with hostile_git():
        assert scene.run(f"--traceeval-against=git:{before}").ret == 0
    repo.git("rm", "-r", "cases", "snapshots")
    repo.commit()
    with hostile_git():
        assert "4 approved outputs" in traceeval("retire", "s", "--reason=gone").out


def test_all_zeros_are_explained(scene):
    run = scene.run(f"--traceeval-against=git:{'0' * 40}")
    assert run.ret == 4 and "git:HEAD" in run.out


def test_the_scope_s_frozen_run_binds_beside_the_base(scene, repo):
    scene.freeze()
    scene.change("flat/a")
    scene.remove("flat/b")
    scene.approve().settings('[scope]\nagainst = "run01"\ncases = ["nested/*"]')
    repo.land()
    edit_by_hand(scene, "nested/c")
    run = scene.run(GATE)
    assert run.failing == {"flat/a": [LEAK], "nested/c": [CHANGE]} and LEAK in run.of_suites


@pytest.mark.parametrize(
    ("fields", "scope", "finding"),
    [
        ({"expected": changed("flat/e")}, "flat/a", LEAK),
        ({"expected": changed("flat/e")}, "path:$.of", LEAK),
        ({"expected": changed("flat/e")}, "path:$.v", WEAKENED),
        ({"expected": changed("flat/e")}, "flat/e", WEAKENED),
        ({}, "flat/a", LEAK),
        ({"input": "other", "expected": {"of": "other", "v": 1}}, "flat/a", LEAK),
    ],
)
def test_changing_an_expectation_with_the_output_changes_the_case(scene, repo, fields, scope, finding):
    scene.edit("flat/e", expected={"of": "flat/e", "v": 1.0})
    repo.land()
    scene.remove("flat/e")
    scene.edit("flat/e", **fields)
    scene.change("flat/e")
    flags = GATE, f"--traceeval-scope={scope}"
    if finding == LEAK:
        assert LEAK in scene.refused(*flags).out
    else:
        follow(scene.project, scene.run(*flags))
        assert scene.run(*flags).ret == 0


KIND = """
    from pathlib import Path
    from pytest_traceeval import Case, Kind
    from pytest_traceeval.suites.case import OneOf

    def read_cases(suite):
        table = Path(__file__).with_name("table.txt")
        rows = map(str.split, table.read_text().splitlines())
        return [Case(key, key, table, id=key, expectation=OneOf((value,))) for key, value in rows]

    KIND = Kind(read_cases=read_cases)
"""


def test_so_does_changing_one_that_a_kind_reads(project, repo):
    project.suite("return x", {"table.txt": "a a\nb b", "rows.py": KIND}, 'kind = "rows:KIND"')
    repo.branch()
    assert project.run(GATE).ret == 0
    project.subject("return x * 2")
    project.write("cases/s/table.txt", "a aa\nb bb")
    assert project.run(GATE, "--traceeval-scope=a").failing == {"a": [WEAKENED], "b": [LEAK]}


@pytest.mark.parametrize("stored", ["format_1", "format_2"])
def test_an_earlier_release_s_store_agrees_with_its_ledger(project, repo, stored):
    shutil.copytree(Path(__file__).parents[2] / "runs" / stored, project.path, dirs_exist_ok=True)
    for settings in project.path.glob("cases/*/settings.toml"):
        settings.rename(settings.with_name("traceeval.toml"))
    repo.commit()
    run = project.run(GATE)
    assert run.ret == 0 and "base-is-head" in run.out, run.out


@pytest.mark.parametrize("against", ["code:main", "subject:old"])
def test_the_scope_s_other_version_binds_beside_the_base(project, repo, against):
    scope = f'[scope]\nagainst = "{against}"\ncases = ["a"]\n[subjects.old]\npython = "builtins:abs"'
    files = {"a.json": {"input": 1}, "b.json": {"input": 2}}
    project.suite(files=files, settings=f'snapshot = false\nsubject = "candidate"\n{scope}')
    repo.branch()
    project.subject("return -x")
    assert project.run(GATE).failing == {"b": [LEAK]}


@pytest.mark.parametrize(
    ("scope", "failing"), [("flat/a", {"flat/e": [LEAK]}), ("flat/e", {}), ("path:$.v", {})]
)
def test_a_plain_session_holds_an_expectation_to_the_last_commit(scene, repo, scope, failing):
    scene.edit("flat/e", expected={"of": "flat/e", "v": 1})
    repo.commit()
    scene.edit("flat/e", expected=changed("flat/e"))
    scene.change("flat/e")
    assert scene.run(f"--traceeval-scope={scope}").failing == failing


@pytest.mark.parametrize(("rules", "ret"), [(".git/info/exclude", 0), (".git/mine", 0), (".gitignore", 1)])
def test_only_the_projects_own_rule_to_ignore_a_snapshot_fails_the_gate(scene, repo, rules, ret):
    repo.git("config", "core.excludesFile", repo.path / ".git/mine")
    scene.project.write("snapshots/s/.gitignore", "/.lock\n")
    repo.land()
    scene.project.write(rules, "build/\n")
    scene.edit("build/a")
    run = scene.approve().run(GATE)
    assert (run.ret, "ignored-by-git" in run.out) == (ret, True)
