import pytest

from pytest_traceeval.trace.scoring.responses import read_response
from pytest_traceeval.trace.scoring.rewards import score_answer


@pytest.mark.parametrize(
    ("response", "answer", "keys"),
    [
        ('First {"answer": 1}, then {"annotation": [], "answer": 2}\n', 2, {"answer", "annotation"}),
        ('So:\n```JSON\n{"answer": 2}\n```', 2, {"answer"}),
        ("{'answer': 2, 'why': 'x'}", 2, {"answer", "why"}),
        ('{"answer": "a } in text"}', "a } in text", {"answer"}),
        ('{"answer": 1} or {"answer": 2}, I think.', 2, set()),
        ('{"answer": 2} given {"n": 5}', 2, {"n"}),
        ('A 5" boat. <ANSWER>{"answer": 2}</ANSWER>', 2, set()),
        ('A 5" boat. ```json\n{"answer": 2}\n``` Done.', 2, set()),
        ("3", "3", set()),
        ("", "", set()),
    ],
)
def test_the_answer_is_found_where_trace_looks_for_it(response, answer, keys):
    prediction = read_response(response)
    assert (prediction.answer, prediction.keys) == (answer, keys)


@pytest.mark.parametrize("piece", ["{", "[", '"\\', "```", "<answer>", "\x00", "-"])
def test_a_runaway_response_holds_no_annotation(piece):
    assert read_response(piece * 50_000).annotation is None


@pytest.mark.parametrize(
    ("sort", "gold", "predicted", "score"),
    [
        ("integer", 3, "3", 1),
        ("integer", 3, 3.0, 1),
        ("integer", 1, True, 1),
        ("integer", 0, None, 0),
        ("number", 0.3, 0.30000001, 0),
        ("string", "5", 5, 0),
        ("string", "5", "5", 1),
        ("string", "Iraq", " iraq ", 1),
        ("option_letter", "A", "'a'", 1),
        ("option_letter", "A", "B", 0),
        ("index_list", [1, 2], "(1, 2)", 1),
        ("index_list", [1, 2], [2, 1], 0),
    ],
)
def test_an_answer_is_right_or_wrong(sort, gold, predicted, score):
    assert score_answer(sort, gold, predicted) == score
