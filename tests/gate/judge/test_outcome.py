def only(*names):
    return {"reason": "known", "findings": list(names)}


def test_xfail_is_strict_and_covers_only_what_it_may(project):
    wrong = {"input": 1, "expected": 2}
    cases = {
        "any": ({**wrong, "xfail": "known"}, "xfailed"),
        "named": ({**wrong, "xfail": only("expected-mismatch")}, "xfailed"),
        "another": ({**wrong, "xfail": only("subject-error")}, "failed"),
        "one-of-two": ({**wrong, "variants": [{"input": 3}], "xfail": only("expected-mismatch")}, "failed"),
        "passes": ({"input": 1, "expected": 1, "xfail": "known"}, "failed"),
        "only-a-note": ({"input": [], "expected": [0], "xfail": "known"}, "failed"),
        "invalid-output": ({"input": "nan", "xfail": only("invalid-output")}, "failed"),
        "invalid-case": ({"input": 1, "expceted": 2, "xfail": "known"}, "failed"),
        "off": ({**wrong, "xfail": False}, "failed"),
    }
    body = "if x == []: x.append(0)\nreturn float(x) if x == 'nan' else x"
    project.suite(body, {f"{key}.json": case for key, (case, _) in cases.items()})
    run = project.run()
    assert run.outcomes == {key: outcome for key, (_, outcome) in cases.items()}
    assert "7 failed, 2 xfailed" in run.out


def test_a_skipped_case_is_not_called_and_a_session_of_skips_and_xfails_passes(project):
    files = {
        "reason.json": {"input": "a", "skip": "not on Tuesdays"},
        "flag.json": {"input": "b", "skip": True, "xfail": "known"},
        "known.json": {"input": "c", "expected": 1, "xfail": "an old fault"},
    }
    project.suite("open('calls', 'a').write(x)", files)
    run = project.run("-rsx")
    assert (run.ret, run.outcomes) == (0, {"reason": "skipped", "flag": "skipped", "known": "xfailed"})
    assert (project.path / "cases/s/calls").read_text() == "c"
    assert "not on Tuesdays" in run.out
    assert "an old fault" in run.out
    assert project.run("--runxfail").outcomes["known"] == "failed"
