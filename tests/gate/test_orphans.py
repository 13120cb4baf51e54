import shutil

CASES = {"a.json": [{"id": "in", "input": 1}, {"id": "out", "input": 2}]}


def test_a_new_name_does_not_free_a_suite_from_the_scope(project):
    project.suite(files=CASES)
    project.approve()
    before = project.tree()
    project.settings('name = "other"')
    project.subject("return -x")
    run = project.run("--snapshot-update", "--traceeval-reason=x", "--traceeval-scope=a/in")
    assert (run.ret, run.of_suites) == (1, ["scope-leakage"])
    assert project.tree() == before


def test_a_store_that_follows_its_suite_to_a_new_name_is_whole(project):
    project.suite(files=CASES)
    project.approve()
    project.settings('name = "other"')
    assert project.run().of_suites == ["unused-snapshot"]
    (project.path / "snapshots/s").rename(project.path / "snapshots/other")
    assert project.run().ret == 0


def test_the_store_of_a_deleted_suite_fails_only_a_session_that_would_have_run_it(project):
    project.suite(files=CASES)
    project.suite(files=CASES, name="gone")
    project.approve()
    shutil.rmtree(project.path / "cases/gone")
    before = project.tree()
    run = project.run("--snapshot-update", "--traceeval-reason=x")
    assert (run.ret, run.of_suites) == (1, ["unused-snapshot"])
    assert project.tree() == before
    assert project.run("cases/s").ret == 0
