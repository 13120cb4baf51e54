"""`setup`, `reset`, `processes`, `env`, `encode`, coroutines and a case's own `repeat`."""

import pytest

from tests.project import PYTHON


def suite(project, settings, source, cases, name="s"):
    project.write(f"cases/{name}/traceeval.toml", f'{settings}\n[subjects.c]\npython = "subject:f"\n')
    project.write(f"cases/{name}/subject.py", source)
    project.write(f"cases/{name}/{name}.json", cases)


def test_one_process_is_set_up_once_outside_the_timeout_and_reset_before_each_call(project):
    suite(
        project,
        'timeout = 1\nprocesses = 1\nsetup = "subject:load"\nreset = "subject:reset"\n',
        """
        import time
        def log(word):
            with open("log", "a") as file:
                file.write(word + " ")
        def load():
            log("setup")
            time.sleep(1.2)
            return {"weight": 3, "seen": []}
        def reset(model):
            log("reset")
            model["seen"].clear()
        def f(x, model):
            log("call")
            model["seen"].append(x * model["weight"])
            return model["seen"]
        """,
        [
            {"id": "ten", "input": 1, "expected": [3]},
            {"id": "two", "input": 2, "expected": [6], "repeat": 2},
            {"id": "more", "input": 2, "expected": [6], "repeat": 11},
        ],
    )
    run = project.run()
    assert run.failing == {"s/more": ["invalid-case"]}
    assert (project.path / "cases/s/log").read_text().split() == ["setup", *["reset", "call"] * 12]
    assert [run.cases[key]["calls"] for key in ("s/ten", "s/two")] == [10, 2]
    assert "hash order not checked" in run.out and "hash order" in str(run.cases["s/ten"])


@pytest.mark.parametrize("flags", [[], ["--traceeval-in-process"]], ids=["helpers", "in-process"])
def test_coroutines_share_a_loop_with_their_setup_and_env_and_encode_apply(project, flags):
    suite(
        project,
        'repeat = 2\nsetup = "subject:start"\nencode = "subject:encode"\nenv = { MODE = "fast" }\n',
        """
        import asyncio, os
        AT_IMPORT = os.environ.get("MODE")
        encode = sorted
        async def start():
            return asyncio.get_running_loop()
        async def f(x, loop):
            await asyncio.sleep(0)
            if x is None:
                raise KeyError("none")
            return [loop is asyncio.get_running_loop(), AT_IMPORT, os.environ["MODE"], set(x)]
        """,
        [
            {"id": "a", "input": "ba", "expected": [True, "fast", "fast", ["a", "b"]]},
            {"id": "raises", "input": None, "error": {"type": "KeyError"}},
        ],
    )
    project.write("test_after.py", "import os\ndef test_env():\n    assert 'MODE' not in os.environ\n")
    run = project.run(*flags)
    assert (run.ret, run.outcomes) == (0, {"s/a": "passed", "s/raises": "passed"}), run.out


def test_a_fault_of_setup_reset_or_encode_is_never_the_expected_or_stored_error(project):
    source = "def fail(*_):\n    raise ValueError('boom')\ndef f(x, *_):\n    return {x}\n"
    cases = [{"id": "error", "input": 1, "error": True}, {"id": "stored", "input": 2}]
    for key in ("setup", "reset", "encode"):
        suite(project, f'repeat = 1\nerrors = "snapshot"\n{key} = "subject:fail"\n', source, cases, key)
    run = project.run("--snapshot-update")
    assert list(run.outcomes.values()) == ["failed"] * 6 and not project.tree()
    assert all("boom" in case["findings"][0]["message"] for case in run.cases.values())


def test_env_reaches_a_command_and_a_subjects_own_wins(project):
    code = "import os, json; print(json.dumps([os.environ[name] for name in 'AB']))"
    project.write(
        "cases/s/traceeval.toml",
        f'repeat = 1\nenv = {{ A = "top", B = "top" }}\n[subjects.c]\ncommand = [{PYTHON}, "-c", "{code}"]\n'
        "env = { B = 2 }\n",
    )
    project.write("cases/s/c.json", [{"id": "a", "input": 0, "expected": ["top", "2"]}])
    assert project.run().outcomes == {"c/a": "passed"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('setup = "m:f"', "applies only to a python subject"),
        ("processes = 0", "processes"),
        ('build = "make all"', "build"),
        ('env = { PYTHONHASHSEED = "1" }', "is set by the determinism check"),
        ("env = { A = true }", "env.A"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_its_line(project, line, cause):
    project.write("cases/s/traceeval.toml", f'[subjects.c]\ncommand = ["cat"]\n{line}\n')
    run = project.run()
    assert run.ret == 4 and "traceeval.toml:3" in run.out and cause in run.out
