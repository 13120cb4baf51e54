"""Handouts for the reading-order contract."""

from hypothesis import strategies as st

from ...values.canonical import Json

_SAFE = 2**53 - 1
_COLUMNS = st.sampled_from(["left", "right", "middle", "", "1", "__proto__"])
# Each handout keeps to a few letters, so that ids meet which sort one way by number, case, locale or code
# point, and another way by UTF-16 unit.
_ALPHABETS = ("AB", "019", "AaBbé", "a\ue000\uff5e\U00010000\U0001f600", 'a e\u0301"\\\n\x00\u2028')
_IDS = st.sampled_from([st.lists(st.sampled_from(one), max_size=3).map("".join) for one in _ALPHABETS])
_TIES = st.sampled_from([0, 2, 10])
_HEIGHTS = st.one_of(
    _TIES, _TIES.map(float), st.integers(-_SAFE, _SAFE), st.sampled_from([-_SAFE, _SAFE, -0.0])
)
_BAD_HEIGHTS = st.sampled_from([1.5, None, True, "1", _SAFE + 1, -_SAFE - 1, 1e300, [1]])
_FAULTS = st.sampled_from(["height", "no-height", "column", "no-column", "id"])


@st.composite
def handouts(draw: st.DrawFn, *, max_boxes: int = 8, faults: bool = True) -> Json:
    """Columns, and boxes that often tie in height. With `faults`, some break the contract in each way."""
    columns = draw(st.lists(_COLUMNS, max_size=4))
    ids = draw(st.lists(draw(_IDS), max_size=max_boxes, unique=True)) if columns else []
    heights = draw(st.sampled_from([st.just(0), _TIES, _HEIGHTS]))
    boxes: list[Json] = [
        {"id": id, "column": columns[draw(st.integers(0, len(columns) - 1))], "y": draw(heights)}
        for id in ids
    ]
    if faults and boxes and draw(st.integers(0, 3)) == 3:
        for fault in draw(st.lists(_FAULTS, min_size=1, max_size=2)):
            box = boxes[draw(st.integers(0, len(boxes) - 1))]
            if fault == "height":
                box["y"] = draw(_BAD_HEIGHTS)
            elif fault == "column":
                box["column"] = draw(_COLUMNS | st.sampled_from([None, 1, "constructor"]))
            elif fault == "id":
                box["id"] = boxes[0]["id"]
            else:
                box.pop("y" if fault == "no-height" else "column", None)
    return {"columns": columns, "boxes": boxes}
