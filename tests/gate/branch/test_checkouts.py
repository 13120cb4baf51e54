"""The git gate in moved projects, monorepos, submodules, and LFS, sparse and partial clones."""

import json
import shutil

import pytest

from tests.gate.checkout import GATE, findings_in, follow
from tests.gate.scene import KEYS, LEAK, NESTED, UPDATE, Scene, changed

pytestmark = pytest.mark.usefixtures("quick")

UNRECORDED = "unapproved-change"
ORIGIN = "--traceeval-against=git:origin/main"


def edit_by_hand(scene, key, path=None):
    scene.change(key)
    path = path or scene.file(key)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"output": changed(key)}))


def clone(repo, monkeypatch, folder, *options):
    """Go on in a clone of the branch, as CI does."""
    repo.commit().git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.path.as_uri(), folder)
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("name", ["s", "renamed"])
@pytest.mark.parametrize("moved", ["into a folder", "with the rootdir"])
def test_a_suite_that_moves_with_its_store_keeps_its_past(project, repo, monkeypatch, moved, name):
    scene = Scene(project).approve()
    scene.settings('preserve = { approved = ["flat/a"] }')
    repo.branch()
    scene.settings("")
    scene.change("flat/a", "flat/b", "nested/c")
    scene.approve()
    for folder in ("cases", "snapshots"):
        (project.path / "new" / folder).mkdir(parents=True)
        (project.path / folder / "s").rename(project.path / "new" / folder / name)
    if moved == "with the rootdir":
        repo.git("mv", "pytest.ini", "new")
        monkeypatch.chdir("new")
    else:
        project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = new/snapshots\n")
    assert scene.run(GATE).failing == {"flat/a": [LEAK]}
    run = scene.run(GATE, NESTED)
    assert (run.failing, run.of_suites) == ({"flat/a": [LEAK], "flat/b": [LEAK]}, [])


def test_a_suite_that_cannot_be_recognised_leaves_a_deleted_one_behind(project, repo):
    Scene(project).approve()
    repo.branch().git("rm", "-rq", "cases", "snapshots")
    project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = elsewhere\n")
    assert Scene(project, name="t").approve().run(GATE).of_suites == [UNRECORDED]


@pytest.mark.parametrize("snapshots", ["snapshots", "tests/golden"])
@pytest.mark.parametrize("suite", ["files", "fixture"])
def test_a_monorepos_root_starts_no_second_store(project, monkeypatch, snapshots, suite):
    project.write("pkg/pytest.ini", f"[pytest]\ntraceeval_snapshots = {snapshots}\n")
    if suite == "files":
        Scene(project)
        shutil.move(project.path / "cases", project.path / "pkg")
    else:
        project.write("pkg/test_it.py", "def test_it(traceeval): traceeval.check(1)")
    project.approve("pkg")
    run = project.run(*UPDATE)
    assert run.ret != 0 and f"Run pytest from {project.path / 'pkg'}" in run.out
    assert not (project.path / "snapshots").exists()
    monkeypatch.chdir("pkg")
    assert project.run(*UPDATE).ret == 0


def as_submodule(repo, folder, tmp_path):
    shutil.move(repo.path / folder, tmp_path / "inner")
    for command in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "first"]):
        repo.git("-C", tmp_path / "inner", *command)
    repo.git("submodule", "-q", "add", tmp_path / "inner", folder)
    repo.branch()


@pytest.mark.parametrize("then", ["in place", "moved"])
def test_a_store_in_a_submodule_is_held_to_the_commit_that_the_base_names(project, repo, tmp_path, then):
    scene = Scene(project).approve()
    as_submodule(repo, "snapshots", tmp_path)
    scene.change("nested/c")
    assert scene.approve().run(GATE).ret == 0
    edit_by_hand(scene, "flat/a")
    repo.git("-C", "snapshots", "add", "-A")
    repo.git("-C", "snapshots", "commit", "-qm", "edit")
    if then == "moved":
        repo.git("mv", "snapshots", "kept")
        project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = kept\n")
    run = scene.run(GATE)
    assert run.failing == {"flat/a": [UNRECORDED]}
    if then == "in place":
        follow(project, run, "git")
        assert scene.stored()["nested/c"] == changed("nested/c")
        assert scene.approve().run(GATE).ret == 0


def test_cases_in_a_submodule_are_held_to_the_bases_settings(project, repo, tmp_path):
    scene = Scene(project).approve()
    as_submodule(repo, "cases", tmp_path)
    scene.change("flat/a")
    scene.edit("flat/a", skip=True)
    repo.git("-C", "cases", "commit", "-qam", "edit")
    assert scene.run(GATE).failing == {"flat/a": ["checks-weakened"]}


def test_a_submodule_that_is_not_checked_out_is_refused(project, repo, tmp_path, monkeypatch):
    scene = Scene(project).approve()
    as_submodule(repo, "snapshots", tmp_path)
    clone(repo, monkeypatch, tmp_path / "ci")
    follow(project, scene.run(ORIGIN))
    assert scene.run(ORIGIN).ret == 0


def test_a_store_in_a_repository_that_is_no_submodule_is_refused(project, repo):
    repo.branch()
    scene = Scene(project).approve()
    repo.git("init", "-q", "snapshots")
    run = scene.run(GATE)
    assert run.ret == 4 and "another git repository" in run.out


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
def test_snapshots_in_lfs_are_read_at_the_base(project, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    repo.git("lfs", "install", "--skip-repo")
    project.write(".gitattributes", "snapshots/*/approved/** filter=lfs diff=lfs merge=lfs -text\n")
    scene = Scene(project, settings='store = "text"')
    scene.answer({"flat/a": "text\n"})
    scene.approve()
    repo.branch()
    assert "git-lfs" in repo.git("show", "main:snapshots/s/approved/flat/a.txt")
    assert scene.run(GATE).ret == 0
    scene.answer({"flat/a": "other\n"})
    scene.approve()
    clone(repo, monkeypatch, tmp_path / "ci")
    assert scene.run(ORIGIN).ret == 0
    assert "text" in scene.run(ORIGIN, NESTED).finding("flat/a", LEAK)["message"]
    for name in ("flat/a.txt", "flat/b.json"):
        path = f"snapshots/s/approved/{name}"
        (tmp_path / "ci" / path).write_text(repo.git("show", f"HEAD:{path}") + "\n")
    run = scene.run()
    assert ["git lfs pull" in run.cases[key]["findings"][0]["message"] for key in KEYS[:2]] == [True, True]


def test_a_sparse_checkout_has_not_deleted_the_suites_that_it_leaves_out(project, repo):
    Scene(project, name="t")
    scene = Scene(project).approve()
    repo.branch()
    for more in ([], ["snapshots/t"]):
        repo.git("sparse-checkout", "set", "cases/s", "snapshots/s", *more)
        run = scene.run(GATE)
        assert run.ret == 0 and "outside the sparse checkout" in run.out, run.out


def test_a_sparse_checkout_of_half_a_suite_is_refused_before_an_update_loses_outputs(project, repo):
    project.write("cases/s/more/a.json", {"input": 1})
    scene = Scene(project).approve()
    repo.branch().git("sparse-checkout", "set", "cases/s/other", "snapshots")
    follow(project, scene.refused(ret=4))
    assert scene.run(GATE).ret == 0


def test_a_partial_clone_fetches_the_bases_snapshots_at_once(project, repo, tmp_path, monkeypatch):
    keys = [f"flat/k{number}" for number in range(20)]
    scene = Scene(project, keys).approve()
    repo.branch()
    scene.change(*keys)
    scene.approve()
    clone(repo, monkeypatch, tmp_path / "ci", "--filter=blob:none")
    packs = tmp_path / "ci/.git/objects/pack"
    before = len(list(packs.glob("*.promisor")))
    assert scene.run(ORIGIN).ret == 0
    assert len(list(packs.glob("*.promisor"))) == before + 1


def test_a_projects_gitignore_drops_no_file_of_a_new_store(project, repo, tmp_path, monkeypatch):
    project.write(".gitignore", "build/\n*.txt\n")
    scene = Scene(project, ["build/a"], 'store = "text"')
    scene.answer({"build/a": "text\n"})
    assert not findings_in(project.approve(), "ignored-by-git")
    clone(repo, monkeypatch, tmp_path / "ci")
    assert scene.run().ret == 0


def test_a_rule_that_drops_snapshots_is_named_here_and_in_ci(project, repo, tmp_path, monkeypatch):
    scene = Scene(project).approve()
    project.write("snapshots/s/.gitignore", "/.lock\nbuild/\n")
    repo.branch()
    scene.edit("build/a")
    assert "`build/` at snapshots/s/.gitignore:2" in project.approve().out
    run = scene.run(GATE)
    assert run.of_suites == ["ignored-by-git"]
    clone(repo, monkeypatch, tmp_path / "ci")
    assert "approved/build/a.json   `build/`" in scene.run().out
    monkeypatch.chdir(project.path)
    follow(project, run)
    assert scene.run(GATE).ret == 0


def test_a_rule_that_drops_a_new_golden_file_is_named(project, repo):
    project.write(".gitignore", "*.out\n")
    project.suite(
        files={"a.in": "a"}, settings='files = ["*.in"]\ngolden = "{stem}.out"\n[fields]\ninput = "$text"'
    )
    assert "cases/s/a.out   `*.out` at .gitignore:1" in project.approve().out


def test_a_hook_that_rewrites_whitespace_is_named(project, repo):
    scene = Scene(project, settings='store = "text"')
    scene.approve()
    repo.branch()
    scene.answer({"flat/a": "trailing  \nno end"})
    scene.approve().file("flat/a").with_suffix(".txt").write_text("trailing\nno end\n")
    run = scene.run()
    assert "trailing-whitespace" in run.finding("flat/a", UNRECORDED)["message"]
    follow(project, run)
    assert scene.run(GATE).ret == 0
