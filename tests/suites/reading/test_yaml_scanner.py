import pytest

from pytest_traceeval.suites.reading.yaml_documents import read
from pytest_traceeval.values.limits import Limits
from pytest_traceeval.values.reading import Unreadable


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a: 1\t# c", {"a": 1}),
        ("a:\t1\t\nb\t:\t'x'\t# c\n", {"a": 1, "b": "x"}),
        ("-\tx\n- \ty", ["x", "y"]),
        ("a: b\tc \t d", {"a": "b\tc \t d"}),
        ("a: b\t\n \tc", {"a": "b c"}),
        ("a: 1\n\t\n\t# c\nb: 2\r\n\t\r\n", {"a": 1, "b": 2}),
        ("a:\n \tb", {"a": "b"}),
        ("a: |\t# c\n  x\ty\t\n  \tz\n", {"a": "x\ty\t\n\tz\n"}),
        ('a: "x\t\\\ty"', {"a": "x\t\ty"}),
        ("%YAML\t1.2\t# c\n---\t\na: !!str\t1\nb: &x\t2\nc: *x\t", {"a": "1", "b": 2, "c": 2}),
        ('{\n\t"a":\t[1\t,\tb\tc\t]\n}', {"a": [1, "b\tc"]}),
    ],
)
def test_a_tab_separates_as_a_space_does_and_stays_a_tab_in_text(text, value):
    assert read(text, Limits()).value == value


@pytest.mark.parametrize("text", ["a:\n\tb: 1", "a:\n  b: 1\n  \tc: 2", "a:\n\t- 1", "a: b\n\tc"])
def test_a_tab_does_not_indent(text):
    with pytest.raises(Unreadable, match="not tabs"):
        read(text, Limits())
