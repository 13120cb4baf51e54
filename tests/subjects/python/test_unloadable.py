import json
import shutil

import pytest


@pytest.mark.parametrize(
    ("program", "file", "broken", "refusing"),
    [
        ("node", "p.js", "const x = ;", "JSON.parse('{')"),
        ("node", "p.mjs", "const x = ;", "throw new RangeError('bad input')"),
        ("bash", "p.sh", "if then", "echo 'input: line 1: syntax error' >&2; exit 2"),
        ("sh", "p.sh", "if then", "exit 2"),
    ],
)
def test_a_script_that_does_not_parse_is_not_refusing_its_input(project, program, file, broken, refusing):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    for name, text in (("broken", broken), ("refusing", refusing)):
        project.write(
            f"cases/{name}/traceeval.toml",
            f"repeat = 1\n[subjects.a]\ncommand = {json.dumps([program, file])}",
        )
        project.write(f"cases/{name}/{file}", text)
        project.write(f"cases/{name}/{name}.json", {"input": 1, "error": True})
    run = project.run()
    assert run.failing == {"broken": ["subject-error"]}
    assert run.outcomes["refusing"] == "passed"
