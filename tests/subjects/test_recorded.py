from tests.subjects.scripts import program


def test_recorded_outputs_are_judged_and_determinism_is_reported_as_not_checked(project):
    cases = [{"id": id, "input": 0, "expected": 1} for id in ("right", "wrong", "absent", "damaged", "../up")]
    files = {
        "f.json": [*cases, {"id": "refused", "input": 0, "error": True}],
        "out/f/right.json": "1\r\n".encode("utf-16"),
        "out/f/wrong.json": "true",
        "out/f/damaged.json": "[\nNaN]",
        "out/up.json": "1",
    }
    program(project, "outputs", "out/{key}.json", files)
    run = project.run("--traceeval-repeat=10")
    assert run.failing == {
        "f/wrong": ["expected-mismatch"],
        "f/absent": ["subject-error"],
        "f/damaged": ["invalid-output"],
        "f/../up": ["subject-error"],
        "f/refused": ["subject-error"],
    }
    assert run.outcomes["f/right"] == "passed"
    for text in ("determinism not checked", "out/f/absent.json", "out/f/damaged.json:2"):
        assert text in run.out
