"""A third party's kind, through each part of the interface."""

import textwrap

import pytest

IMPORTS = "from pytest_traceeval import Case, Finding, Kind, Metric, Picture, Rejected, Variant\n"


def with_kind(project, source, cases=None, body="return x", settings="", name="s"):
    files = {"f.json": cases} if cases else {}
    project.suite(body, files, f'kind = "mine:kind"\n{settings}', name)
    project.write(f"cases/{name}/mine.py", IMPORTS + textwrap.dedent(source))


def inputs(**given):
    return [{"id": id, "input": value} for id, value in given.items()]


LIMIT = """
    def whole(value):
        if type(value) is not int:
            raise ValueError("must be whole")
        return value

    def under(evidence):
        limit = evidence.case.extra.get("most", evidence.suite.settings["limit"])
        if evidence.observed["size"] > limit:
            yield Finding("too-long", f"It is over {limit}.", ("a detail",), "Shorten it.", ("$[0]",))
        elif evidence.metrics["size"] == limit:
            yield Finding("full", "It is at the limit.", fails=False)

    settings = {"limit": whole}
    case_fields = {"most": whole}
    observe = lambda suite, case, output: {"size": len(output)}
    metrics = lambda observed: {"size": observed["size"], "half": Metric(observed["size"] / 2, ["here"])}
    checks = [under]
    picture = lambda evidence: Picture("#" * len(evidence.output))
    snapshot = False
    kind = Kind(
        settings=settings, case_fields=case_fields, observe=observe, metrics=metrics, checks=checks,
        picture=picture, snapshot=snapshot,
    )
"""


@pytest.mark.parametrize("name", ["mine:kind", "acme"])
def test_settings_fields_observations_metrics_checks_and_pictures_are_used(project, name):
    cases = [
        *inputs(short="a", full="abc", long="abcdefg"),
        {"id": "allowed", "input": "abcd", "most": 9},
        {"id": "bad", "input": "a", "most": "9"},
        {"id": "known", "input": "abcd", "xfail": {"reason": "r", "findings": ["too-long"]}},
    ]
    with_kind(project, LIMIT, cases)
    project.settings(f'kind = "{name}"\nlimit = 3')
    project.write("site/acme_kind.py", IMPORTS + textwrap.dedent(LIMIT))
    project.write("site/acme-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    project.write("site/acme-1.dist-info/entry_points.txt", "[pytest_traceeval.kinds]\nacme = acme_kind\n")
    project.pytester.syspathinsert(project.path / "site")
    run = project.run()
    assert run.failing == {"f/long": ["too-long"], "f/bad": ["invalid-case"], "f/known": ["too-long"]}
    assert (run.notes, run.outcomes["f/known"]) == ({"f/full": ["full"]}, "xfailed")
    assert run.cases["f/long"]["metrics"] == {"size": 7, "half": 3.5}
    assert run.finding("f/long", "too-long")["paths"] == ["$[0]"]
    for text in ("It is over 3.", "a detail", "Shorten it.", "  #######\n", "most: must be whole"):
        assert text in run.out


@pytest.mark.parametrize(
    ("source", "settings", "cause"),
    [
        (LIMIT, "limit = 1.5", "limit: must be whole"),
        (LIMIT, "limti = 1", "Did you mean 'limit'?"),
        ("kind = Kind(settings={'limit': int})", "limit = [1]", "limit"),
        ("kind = Kind(settings={'repeat': int})", "", "'repeat'"),
        ("kind = Kind(checks=len)", "", "`checks`"),
        ("kind = Kind(variants={'v': len})", "", "`variants`"),
        ("kind = 1 / 0", "", "ZeroDivisionError"),
        ("other = Kind()", "", "no attribute 'kind'"),
        ("def kind(): return Kind(checks=[len])", "", "mine:kind"),
        ("class kind: check = [len]", "", "mine:kind"),
    ],
    ids=lambda value: value[:40].strip(),
)
def test_a_mistake_in_a_kind_or_its_settings_is_refused_before_any_case(project, source, settings, cause):
    with_kind(project, source, [{"input": 1, "expected": 1}], settings=settings)
    run = project.run()
    assert (run.ret, run.cases) == (pytest.ExitCode.USAGE_ERROR, {})
    assert "cases/s/traceeval.toml" in run.out
    assert cause in run.out


def test_a_part_that_breaks_fails_its_case_even_under_xfail_and_nothing_is_approved(project):
    source = """
        def part(name, value, result):
            if value == name:
                raise KeyError(name)
            return result

        kind = Kind(
            check_input=lambda suite, case: part("check_input", case.input, []),
            observe=lambda suite, case, output: part("observe", output, output),
            metrics=lambda seen: part("metrics", seen, {"m": float("nan") if seen == "nan" else 1}),
            checks=[lambda e: part("check", e.output, {"none": None, "text": ["bad"]}.get(e.output, []))],
        )
    """
    broken = ["check_input", "observe", "metrics", "nan", "check", "none", "text"]
    cases = [{"id": name, "input": name, "xfail": "known"} for name in broken]
    with_kind(project, source, [*cases, *inputs(fine="fine")])
    run = project.run("--snapshot-update")
    assert run.outcomes == {f"f/{name}": "failed" for name in broken} | {"f/fine": "passed"}
    assert all("kind-error" in run.failing[f"f/{name}"] for name in broken)
    assert project.stored() == {"f/fine": "fine"}


def test_a_picture_that_breaks_hides_no_finding(project):
    with_kind(
        project, "kind = Kind(picture=lambda evidence: 1 / 0)", [{"id": "a", "input": 1, "expected": 2}]
    )
    run = project.run()
    assert run.failing == {"f/a": ["expected-mismatch"]}
    assert "ZeroDivisionError" in run.out


def test_a_kind_takes_bare_inputs_and_may_refuse_one_before_the_call(project):
    source = """
        kind = Kind(
            is_input=lambda value: "graph" in value,
            check_input=lambda suite, case: [] if case.input["graph"] else [Finding("no-graph", "Empty.")],
            snapshot=False,
        )
    """
    with_kind(project, source, body="open('calls', 'a').write(str(x['graph']))")
    for name, content in {
        "bare": {"graph": 1},
        "empty": {"graph": 0},
        "case": {"input": {"graph": 2}},
    }.items():
        project.write(f"cases/s/{name}.json", content)
    assert project.run().failing == {"empty": ["no-graph"]}
    assert (project.path / "cases/s/calls").read_text() == "12"


def test_a_kind_may_read_its_own_cases_and_give_their_outputs(project):
    source = """
        def read_cases(suite):
            for word in (suite.root / "words.txt").read_text().split():
                yield Case(f"word/{word.strip('!')}", 1 / len(word.strip("!")), suite.root / "words.txt")

        kind = Kind(
            read_cases=read_cases,
            output=lambda suite, case: case.key.upper(),
            suite_checks=[lambda suite, cases: [Finding("too-few", "One.")] if len(cases) < 2 else []],
            summary=lambda suite, cases: [f"{len(cases)} words in all"],
        )
    """
    with_kind(project, source)
    project.write("cases/s/traceeval.toml", 'kind = "mine:kind"')
    project.write("cases/s/words.txt", "a b")
    assert "2 words in all" in project.approve().out
    assert project.stored() == {"word/a": "WORD/A", "word/b": "WORD/B"}

    project.write("cases/s/words.txt", "a a! ! b")
    run = project.run("--snapshot-update", "--traceeval-reason=r")
    assert sorted(run.failing.values()) == [["invalid-case"], ["kind-error"]]
    assert set(project.stored()) == {"word/a", "word/b"}

    project.write("cases/s/words.txt", "a")
    run = project.run()
    assert (run.ret, run.failing, run.of_suites) == (1, {}, ["too-few", "unused-snapshot"])


def test_a_kind_may_add_a_sort_of_subject(project):
    source = "kind = Kind(subjects={'builtin': lambda table: {'python': 'builtins:' + table['builtin']}})"
    with_kind(project, source, [{"id": "a", "input": [3, 4], "expected": 7}])
    subjects = '[subjects.good]\nbuiltin = "sum"\n[subjects.bad]\nbuiltin = "max"'
    project.write("cases/s/traceeval.toml", f'kind = "mine:kind"\nsubject = "good"\nrepeat = 1\n{subjects}')
    assert project.run().outcomes == {"f/a": "passed"}
    assert project.run("--traceeval-subject=bad").failing == {"f/a": ["expected-mismatch"]}


def test_a_scope_test_and_the_stored_runs_reach_the_kind(project):
    source = """
        def no_worse(evidence):
            if evidence.baseline and evidence.metrics["size"] > evidence.baseline.metrics["size"]:
                runs = [(control.run, control.output) for control in evidence.controls]
                yield Finding("worse", f"Than {evidence.baseline.run}, beside {runs}.")

        kind = Kind(
            scope_tests={"odd": lambda suite, value: value % 2 == 1},
            metrics=lambda output: {"size": output},
            checks=[no_worse],
        )
    """
    with_kind(project, source, inputs(one=1, two=2))
    project.approve()
    assert project.run("--traceeval-freeze=run01").ret == 0
    project.subject("return x + 10")
    run = project.run("--traceeval-scope=when:odd")
    assert run.failing == {"f/one": ["unapproved-change", "worse"], "f/two": ["scope-leakage", "worse"]}
    assert "Than approved, beside [('run01', 1)]." in run.out


VARIANTS = """
    def no_larger(own, other, label):
        if other.output > own.output:
            yield Finding("grew", f"It is larger when {label}.")

    backwards = lambda suite, case: [("reversed", case.input[::-1])]
    variants = {"same": Variant(backwards), "smaller": Variant(backwards, no_larger)}
    kind = Kind(variants=variants, snapshot=False)
"""


def test_variants_of_the_kind_apply_to_a_suite_or_a_case(project):
    cases = [
        *inputs(even=[1, 1], uneven=[1, 2]),
        {"id": "falls", "input": [2, 1], "variants": ["smaller"]},
        {"id": "rises", "input": [1, 2], "variants": ["smaller"]},
    ]
    with_kind(project, VARIANTS, cases, "return x[0]", 'variants = ["same"]')
    run = project.run()
    assert run.failing == {"f/uneven": ["variant-mismatch"], "f/rises": ["grew"]}
    assert "'reversed'" in run.finding("f/uneven", "variant-mismatch")["message"]


def test_a_variant_of_an_input_that_must_be_refused_must_be_refused_too(project):
    cases = [{"id": "a", "input": [0, 1], "error": True, "variants": ["same"]}]
    with_kind(project, VARIANTS, cases, "return 1 / x[0]")
    assert project.run().failing == {"f/a": ["variant-mismatch"]}


def test_two_suites_each_have_their_own_kind_of_one_name(project):
    for name in ("a", "b"):
        source = f"kind = Kind(checks=[lambda evidence: [Finding('from-{name}', 'Here.')]], snapshot=False)"
        with_kind(project, source, inputs(**{name: 1}), name=name)
    assert project.run().failing == {"f/a": ["from-a"], "f/b": ["from-b"]}
