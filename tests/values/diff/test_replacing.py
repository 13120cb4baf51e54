import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.edits import edits_of
from pytest_traceeval.values.diff.replacing import Replacement, covering, leads_to, partly_replaced


def words(most):
    return st.text("ab", max_size=most)


def reachable(text, replacements, may_insert=True):
    """Every text that replacing can give, by trying all the ways."""
    found = {text[:1] + rest for rest in reachable(text[1:], replacements)} if text else {""}
    for old, new in replacements:
        if text.startswith(old) and (old or may_insert):
            found |= {new + rest for rest in reachable(text[len(old) :], replacements, bool(old))}
    return found


@settings(max_examples=300)
@given(
    words(4),
    words(6),
    st.lists(st.tuples(words(2), words(2)).filter(lambda two: two[0] != two[1]), max_size=2),
)
def test_a_text_is_reached_exactly_when_some_way_of_replacing_gives_it(before, other, pairs):
    replacements = [Replacement(*pair) for pair in pairs]
    texts = reachable(before, pairs)
    for after in [other, *sorted(texts)[:: max(len(texts) // 10, 1)]]:
        assert leads_to(before, after, replacements) == (after in texts)


@settings(max_examples=200)
@given(
    *[st.lists(st.sampled_from(["a", "bc", " ", "\n", "||", "=>", "\\", ","]), max_size=8).map("".join)] * 2
)
def test_the_scopes_offered_for_an_edit_allow_it(before, after):
    offered = covering([edits_of(diff(before, after))])
    replacements = [Replacement.parse(one.removeprefix("edit:")) for one in offered]
    assert not offered or leads_to(before, after, replacements)


def test_a_long_text_with_many_replacements_is_followed_to_its_end():
    text = "        call(a || b)\n" * 5000
    assert leads_to(text, text.replace("  ", "    "), [Replacement("  ", "    ")])
    assert not leads_to(text, text.replace("||", "+") + "!", [Replacement("||", "+")])


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("a=>b", ("a", "b")),
        ("=>b", ("", "b")),
        ("===>!=", ("==", "!=")),
        (r"\=>=>->", ("=>", "->")),
        (r"\=>/", ("\\", "/")),
    ],
)
def test_an_edit_reads_as_it_is_written(text, sides):
    assert Replacement.parse(text) == sides and str(Replacement(*sides)) == text


def test_of_a_text_that_leaks_only_the_rest_is_left_to_differ():
    before, after = "a || b\nc || d || f(x, 1)\n", "a + b\nc + d || f(x)\n"
    assert partly_replaced(before, after, [Replacement("||", "+")]) == "a + b\nc + d || f(x, 1)\n"
