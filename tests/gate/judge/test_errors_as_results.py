SUBJECT = """
import json, os
if x == "json":
    json.loads("")
if x == "crash":
    os._exit(1)
if isinstance(x, list):
    raise getattr(__import__("builtins"), os.environ.get("CLASS", x[0]))(os.environ.get("TEXT", x[1]))
return x
"""


def test_an_error_is_held_to_its_class_and_its_message(project):
    wanted = {
        "both": ({"type": "KeyError", "match": "no .* key"}, True),
        "base-class": ({"type": "LookupError"}, True),
        "other-class": ({"type": "IndexError"}, False),
        "end-of-the-name": ({"type": "Error"}, False),
        "other-message": ({"type": "KeyError", "match": "absent"}, False),
        "only-in-the-traceback": ({"match": "subject.py"}, False),
    }
    cases = [{"id": id, "input": ["KeyError", "no such key"], "error": e} for id, (e, _) in wanted.items()]
    cases += [
        {"id": "qualified", "input": "json", "error": {"type": "json.decoder.JSONDecodeError"}},
        {"id": "returned", "input": "KeyError", "error": {"type": "KeyError"}},
        {"id": "misspelt", "input": "json", "error": {"mtach": "x"}},
        {"id": "bad-pattern", "input": "json", "error": {"match": "("}},
    ]
    project.suite(SUBJECT, {"c.json": cases})
    mismatched = ["returned", *(id for id, (_, holds) in wanted.items() if not holds)]
    assert project.run().failing == {f"c/{id}": ["expected-mismatch"] for id in mismatched} | {
        "c/misspelt": ["invalid-case"],
        "c/bad-pattern": ["invalid-case"],
    }


def test_a_stored_error_is_an_output_and_a_crash_or_a_missed_expectation_is_not(project, monkeypatch):
    cases = [
        {"id": "raises", "input": ["ValueError", "bad 0x7f"]},
        {"id": "crash", "input": "crash"},
        {"id": "expected", "input": ["ValueError", "bad"], "expected": 1},
    ]
    project.suite(SUBJECT, {"c.json": cases}, 'errors = "snapshot"\nscrub = [{ match = "0x[0-9a-f]+" }]')
    run = project.run("--snapshot-update")
    assert run.failing == {"c/crash": ["subject-crash"], "c/expected": ["subject-error"]}
    error = {"raised": {"type": "ValueError", "message": "bad <match-1>"}}
    assert project.stored() == {"c/raises": error}
    for name, value, failing in (("TEXT", "bad 0x80", 0), ("TEXT", "worse", 1), ("CLASS", "TypeError", 1)):
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            assert project.run("-k", "raises").failing == (
                {"c/raises": ["unapproved-change"]} if failing else {}
            )
    project.subject(f"return {error}")
    assert project.run("-k", "raises").failing == {"c/raises": ["unapproved-change"]}


def test_an_error_whose_message_varies_is_not_stored(project):
    body = "import os\nraise ValueError(os.urandom(8).hex())"
    project.suite(body, {"c.json": [{"id": "a", "input": 1}]}, 'errors = "snapshot"', repeat=2)
    assert "nondeterminism" in project.run("--snapshot-update").failing["c/a"] and not project.stored()


def test_scrubbing_applies_to_repeats_expectations_and_frozen_runs(project):
    body = "import uuid\na = uuid.uuid4()\nreturn {'id': a, 'self': f'/o/{%s}'}"
    expected = {"id": "<uuid-1>", "self": "/o/<uuid-1>"}
    cases = [{"id": "held", "input": 1}, {"id": "expected", "input": 2, "expected": expected}]
    project.suite(body % "a", {"c.json": cases}, 'scrub = [{ match = "uuid" }]', repeat=2)
    project.approve("--traceeval-freeze=run01")
    assert project.stored() == {"c/held": expected}
    scope = ("--traceeval-against=run01", "--traceeval-scope=c/expected")
    assert project.run(*scope).ret == 0
    project.subject(body % "uuid.uuid4()")
    assert project.run(*scope).failing == {"c/held": ["scope-leakage"], "c/expected": ["expected-mismatch"]}
