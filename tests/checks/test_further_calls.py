"""`settle`, variants and `order_check`."""

STEP = """
    how, n = x
    if how == "down": return [how, max(n - 1, 0)]
    if how == "cycle": return [how, n - 1 if n > 2 else (n + 1) % 3]
    if how == "retype": return [how, float(n) if type(n) is int else int(n)]
    return [how, n - 1 + 0 // n]
"""


def test_an_output_fed_back_must_reach_a_fixed_point_within_ten_calls(project):
    starts = {
        "at-once": ["down", 0],
        "slowly": ["down", 9],
        "too-slowly": ["down", 12],
        "cycle": ["cycle", 5],
        "retype": ["retype", 1],
        "raises": ["divide", 2],
    }
    files = {f"{key}.json": {"input": start} for key, start in starts.items()}
    files["off.json"] = {"input": ["cycle", 0], "settle": False}
    files["patient.json"] = {"input": ["down", 12], "settle": {"within": 20}}
    project.suite(STEP, files, "snapshot = false\nsettle = true")
    run = project.run()
    assert run.failing == {key: ["unsettled"] for key in ("too-slowly", "cycle", "retype", "raises")}
    for key, told in {"cycle": "period 3", "retype": "period 2", "raises": "ZeroDivisionError"}.items():
        assert told in run.finding(key, "unsettled")["message"]


def test_settle_feeds_back_the_chosen_part_and_overlooks_what_is_ignored(project):
    body = "import time\nreturn {'text': x.replace('  ', ' ').replace('!', '!!'), 'took': time.time_ns()}"
    files = {
        "settles.json": {"input": "a     b", "settle": {"from": "$.text"}},
        "grows.json": {"input": "!", "settle": {"from": "$.text"}},
        "no-part.json": {"input": "a", "settle": {"from": "$.txet"}},
        "not-asked.json": {"input": "!"},
    }
    project.suite(body, files, 'snapshot = false\nignore = ["$.took"]')
    assert project.run().failing == {"grows": ["unsettled"], "no-part": ["unsettled"]}


def test_a_variant_must_give_exactly_the_cases_own_answer(project):
    def case(own, *others, **more):
        return {"input": own, "variants": [{"id": f"v{other}", "input": other} for other in others], **more}

    files = {
        "same.json": case([1, 2], [2, 1], [3]),
        "second.json": case([1, 2], [3], [4]),
        "float.json": case([1, 2], [3.0], expected=3),
        "raises.json": case([1, 2], ["x"]),
        "both-refused.json": case(["x"], ["y"], error=True),
        "accepted.json": case(["x"], [1], error=True),
    }
    project.suite("return sum(x)", files, "snapshot = false")
    run = project.run()
    assert run.failing == {key: ["variant-mismatch"] for key in ("second", "float", "raises", "accepted")}
    assert "v[4]" in run.finding("second", "variant-mismatch")["message"]


def test_the_order_check_finds_a_cache_that_repeats_cannot(project):
    cases = [{"id": word, "input": word} for word in ("apple", "avocado", "pear")]
    cases.append({"id": "skipped", "input": "plum", "skip": True})
    settings = "snapshot = false\norder_check = true"
    project.suite("return vars(f).setdefault(x[0], x)", {"f.json": cases}, settings, repeat=2)
    run = project.run()
    [(key, names)] = run.failing.items()
    assert (run.ret, len(run.cases), names) == (1, 5, ["order-dependence"])
    message = run.finding(key, "order-dependence")["message"]
    assert [word in message for word in ("f/apple", "f/avocado", "f/pear")] == [True, True, False]
    assert project.run(run.cases[key]["nodeid"], "--traceeval-in-process").failing == run.failing

    project.subject("return vars(f).setdefault(x, x)")
    run = project.run()
    assert (run.ret, run.outcomes[key]) == (0, "passed")
