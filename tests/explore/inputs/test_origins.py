import pytest

from tests.explore.exploration import explore, pair

OWN = """
    from hypothesis import strategies as st
    from pytest_traceeval import Kind

    odd = st.integers(50, 500).map(lambda n: 2 * n + 1)
    kind = Kind(strategy=lambda suite: st.just("of the kind"))
    silent = Kind(strategy=lambda suite: None, reductions=lambda suite, value: None)
    broken = Kind(reductions=lambda suite, value: 1 / 0)
    sets = st.just({"a": {1}})
    raising = st.integers().map(lambda n: 1 / 0)
    nothing = st.integers().filter(lambda n: False)
    number = 3

    def made():
        return odd
"""
SCHEMA = 'schema = { type = "integer", minimum = 20, multipleOf = 7 }\n'


def suite(project, settings, inputs=([1, 2, 3],)):
    pair(project, "return 1", "return 0", inputs, settings)
    project.write("cases/s/own.py", OWN)


@pytest.mark.parametrize(
    ("settings", "smallest"),
    [
        (f'strategy = "own:odd"\n{SCHEMA}kind = "own:kind"', 101),
        ('strategy = "own:made"', 101),
        (f'{SCHEMA}kind = "own:kind"', 21),
        ('kind = "own:kind"', "of the kind"),
        ('kind = "own:silent"', []),
    ],
    ids=["strategy", "function", "schema", "kind", "mutations"],
)
def test_inputs_come_from_the_first_source_and_shrink_within_it(project, settings, smallest):
    suite(project, settings)
    assert explore("--examples", 5).finds == {"scope-leakage": smallest}


def test_a_schema_file_is_read_as_people_save_it_and_a_fault_in_it_is_placed(project):
    suite(project, 'schema = "input.json"')
    project.write("cases/s/input.json", '{"enum": ["é"]}\r\n'.encode("utf-16"))
    assert explore().finds == {"scope-leakage": "é"}
    project.write("cases/s/input.json", '{\n"type": "array",\n}')
    assert "cases/s/input.json:2: JSON allows no trailing comma" in explore().err
    project.write("cases/s/input.json", {"items": {"$ref": "#"}})
    assert "cases/s/input.json: the $ref '#' is recursive" in explore().err


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('strategy = "own:absent"', "strategy: own:absent cannot be used: AttributeError"),
        ('strategy = "own:number"', "is not a hypothesis strategy"),
        ('strategy = "own:sets"', "not JSON: at $.a, JSON has no set"),
        ('strategy = "own:raising"', "cannot be drawn from the strategy own:raising: ZeroDivisionError"),
        ('strategy = "own:nothing"', "no input could be drawn from the strategy own:nothing"),
        ("schema = { not = {} }", "no input could be drawn from the schema"),
        ('schema = "absent.json"', "cases/s/absent.json: cannot be read"),
        ('kind = "own:broken"', "The kind's reductions raised ZeroDivisionError"),
    ],
)
def test_a_source_that_cannot_be_used_is_an_error(project, settings, said):
    suite(project, settings)
    run = explore()
    assert run.ret == 4
    assert said in run.err


def test_skipped_and_xfail_cases_are_not_mutated(project):
    suite(project, "", inputs=())
    project.write("cases/s/a.json", [{"input": 1, "skip": True}, {"input": 2, "xfail": "known"}])
    assert "there is no case to make inputs from" in explore().err
