import pytest


@pytest.mark.parametrize("against", ["approved", "run01"])
def test_a_changed_case_that_only_a_new_tag_brings_into_scope_is_pointed_out(project, against):
    cases = [
        {"id": "always", "input": 1, "tags": ["t"]},
        {"id": "late", "input": 2},
        {"id": "same", "input": 0},
    ]
    project.suite(files={"a.json": cases})
    project.approve("--traceeval-freeze=run01")
    project.write("cases/s/a.json", [case | {"tags": ["t"]} for case in cases])
    project.subject("return -x")
    run = project.run("--traceeval-scope=tag:t", f"--traceeval-against={against}")
    assert run.notes == {"a/late": ["case-retagged"]}
