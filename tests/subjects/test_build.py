import pytest

CASES = [{"id": str(number), "input": number} for number in range(6)]


def suite(project, script, cases=CASES):
    project.write(
        "cases/s/traceeval.toml",
        'repeat = 1\ntimeout = 1\n[subjects.c]\ncommand = ["./engine"]\nbuild = ["sh", "build.sh"]\n'
        'env = { VALUE = "7" }\n',
    )
    project.write("cases/s/build.sh", "echo built >> log\n" + script)
    project.write("cases/s/c.json", cases)


def builds(project):
    log = project.path / "cases/s/log"
    return len(log.read_text().split()) if log.exists() else 0


MAKE = "printf '#!/bin/sh\\necho %s\\n' $VALUE > engine; chmod +x engine\n"


@pytest.mark.slow
def test_a_slow_build_runs_once_among_workers_before_any_case_and_again_in_the_next_session(project):
    suite(project, "sleep 1.2\n" + MAKE)
    assert project.run("--collect-only").ret == 0 and builds(project) == 0
    project.approve("-n", "2")
    assert builds(project) == 1 and list(project.stored().values()) == [7] * 6
    project.write("cases/s/build.sh", "echo built >> log\nVALUE=8\n" + MAKE)
    assert list(project.run().failing.values()) == [["unapproved-change"]] * 6 and builds(project) == 2


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["serial", "xdist"])
def test_a_failed_build_stops_the_suite_with_its_output_and_yesterdays_binary_passes_nothing(project, flags):
    suite(project, MAKE)
    project.approve()
    before = project.tree()
    excused = [{"id": "e", "input": 8, "error": True}, {"id": "x", "input": 9, "xfail": "known"}]
    suite(project, "echo compiling; echo 'engine.c:3: no semicolon' >&2; exit 2\n", CASES[1:] + excused)
    run = project.run("--snapshot-update", "--traceeval-reason=r", *flags)
    assert (run.ret, list(run.failing.values())) == (1, [["build-failed"]] * 7)
    assert set(run.outcomes.values()) == {"failed"}
    assert run.out.count("engine.c:3: no semicolon") == 1 and "compiling" in run.out
    assert (builds(project), project.tree()) == (2, before)


def test_nothing_is_frozen_after_a_build_that_cannot_start(project):
    project.write("cases/s/traceeval.toml", '[subjects.c]\ncommand = ["cat"]\nbuild = ["./absent"]\n')
    project.write("cases/s/c.json", CASES)
    run = project.run("--traceeval-freeze=run01")
    assert run.ret == 1 and "cannot be started" in run.out and not project.tree()
