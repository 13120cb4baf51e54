"""A user's contract, and the other examples in the docs."""

import re
from pathlib import Path

import pytest

from pytest_traceeval.cli import main
from tests.trace import samples

DOCS = Path(__file__).parents[2] / "docs/kinds"


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / f"trace-{page}.md").read_text(), re.DOTALL)[1]


def run_with(suite, old="", new="", settings=None):
    assert old in example("datasets", "python")
    suite.project.write("cases/s/dots.py", example("datasets", "python").replace(old, new))
    return suite.run(settings=settings or 'contracts = ["dots:COUNT"]')


def test_the_documented_contract_verifies_its_task(suite):
    miscounted, sceneless = samples.dots(2), samples.dots(4)
    miscounted.answer(3)
    sceneless.record["scene_ir"].clear()
    keys = suite.build([samples.dots(1), miscounted, samples.dots(3, count=10), sceneless])
    run = run_with(suite)
    assert run.failing == {keys[1]: ["trace-answer"], keys[2]: ["trace-candidate"], keys[3]: ["trace-record"]}
    assert len(run.cases[keys[3]]["findings"]) == 1
    assert "4 instances, held to its contract" in run.out


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("return Solution(answer=len(dots), annotation=dots)", "return None", "must return a Solution"),
        ("> 9:", "> 9 / 0:", "ZeroDivisionError"),
        ("COUNT =", "OTHER =", "dots:COUNT cannot be loaded"),
        ("COUNT = Contract(", "COUNT = dict(", "is not a pytest_traceeval.trace.Contract"),
        ('"point_set"', '"points_set"', "Did you mean 'point_set'?"),
        ('["single"]', '"single"', "queries must be a list"),
    ],
)
def test_a_broken_contract_is_never_a_pass(suite, old, new, words):
    suite.build([samples.dots()])
    run = run_with(suite, old, new)
    assert (run.ret, list(run.failing.values())) == (1, [["kind-error"]])
    assert words in run.out


def test_two_contracts_for_one_task_are_refused(suite):
    suite.build([samples.dots()])
    run = run_with(suite, settings='contracts = ["dots:COUNT", "dots:COUNT"]')
    assert run.ret == 1
    assert "a second contract for task_toys__dots__count" in run.out


def test_the_documented_suite_passes(suite):
    suite.build([samples.terrain(), samples.harbor()])
    suite.project.write("cases/s/traceeval.toml", example("datasets", "toml"))
    run = suite.project.run()
    assert (run.ret, list(run.outcomes.values())) == (0, ["passed", "passed"])


def test_the_documented_predictions_score_as_shown(suite, capsys):
    suite.build([samples.dots(1), samples.dots(2)])
    predictions = suite.project.write("predictions.jsonl", example("scoring", "jsonl"))
    assert main(["score", str(suite.root), str(predictions)]) == 0
    assert capsys.readouterr().out == example("scoring", "text")
