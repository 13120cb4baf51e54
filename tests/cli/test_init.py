import shlex

import pytest


@pytest.mark.parametrize("args", [(), ("my cases/first one",)])
def test_init_writes_a_suite_that_the_printed_command_passes(project, args):
    done = project.traceeval("init", *args)
    assert done.returncode == 0, done.stderr
    program, *words = shlex.split(done.stdout.splitlines()[-1].removeprefix("Next:"))
    run = project.run(*words)
    assert (program, run.ret, set(run.outcomes.values())) == ("pytest", 0, {"passed"})

    [subject] = project.path.rglob("subject.py")
    subject.write_text("def run(text): return text")
    assert set(project.run(*words).outcomes.values()) == {"failed"}


@pytest.mark.parametrize("taken", ["cases/example/subject.py", "cases/example/traceeval.toml", "cases"])
def test_init_overwrites_nothing_and_writes_nothing_when_it_refuses(project, taken):
    project.write(taken, "mine")
    before = project.tree(".")
    done = project.traceeval("init")
    assert (done.returncode, project.tree(".")) == (4, before)
    assert taken in done.stderr
    assert "Traceback" not in done.stderr


def test_init_does_not_write_through_a_dangling_link(project):
    (project.path / "cases/example").mkdir(parents=True)
    (project.path / "cases/example/subject.py").symlink_to("../../elsewhere.py")
    assert project.traceeval("init").returncode == 4
    assert not (project.path / "elsewhere.py").exists()
