"""JSON values that often nearly agree, and an account of sameness that shares no code with the package."""

from hypothesis import strategies as st

LOOKALIKES = [None, True, False, 0, 1, 0.0, -0.0, 1.0, "1", "", 2**53, 2**53 + 1, 2.0**53, 1e-9]
AWKWARD = ["a", "b", "id", "__x", "$H", "", "1", "a.b", "it's", '"', "\\", '\\"', "\n", "\x7f", "é", "😀\t"]

names = st.sampled_from(AWKWARD)
scalars = st.sampled_from(LOOKALIKES)


def _containers(members):
    with_id = st.fixed_dictionaries({"id": names | st.integers(-1, 2), "a": members})
    return (
        st.lists(members, max_size=4)
        | st.dictionaries(names, members, max_size=3)
        | st.lists(with_id, max_size=4, unique_by=lambda member: member["id"])
    )


values = st.recursive(scalars, _containers, max_leaves=10)
any_values = st.recursive(
    scalars | st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda members: st.lists(members, max_size=3) | st.dictionaries(st.text(), members, max_size=3),
    max_leaves=8,
)


@st.composite
def edited(draw, value):
    """`value` with a few edits, or none."""
    edit = draw(st.sampled_from(["inside", "inside", "inside", "shuffle", "drop", "add", "replace"]))
    if not isinstance(value, list | dict):
        return value if edit == "inside" else draw(scalars)
    if edit == "replace":
        return draw(values)
    pairs = list(value.items() if isinstance(value, dict) else enumerate(value))
    if edit == "inside":
        pairs = [(key, draw(edited(member))) for key, member in pairs]
    elif edit == "shuffle":
        pairs = draw(st.permutations(pairs))
    elif edit == "add":
        pairs.insert(draw(st.integers(0, len(pairs))), (draw(names), {"id": draw(names)}))
    elif pairs:
        del pairs[draw(st.integers(0, len(pairs) - 1))]
    return dict(pairs) if isinstance(value, dict) else [member for _, member in pairs]


pairs = values.flatmap(lambda value: st.tuples(st.just(value), edited(value)))


def exact(value):
    """A form in which `==` heeds types and the sign of zero, and ignores only the order of keys."""
    if isinstance(value, dict):
        return {key: exact(member) for key, member in value.items()}
    return [exact(member) for member in value] if isinstance(value, list) else repr(value)
