"""Numbers with more significant digits than a float holds."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decimal import Decimal

FLOAT_DIGITS = 17
_SMALLEST = 1000
"""A number with more zeros than this after its decimal point is zero, as it is for a float."""


def _exactly(comparison: str) -> Any:
    def compare(self: float, other: Any) -> Any:
        if not isinstance(other, int | float) or (isinstance(other, float) and math.isnan(other)):
            return getattr(float, comparison)(self, other)
        return getattr(exact(self), comparison)(exact(other))

    return compare


class LongNumber(float):
    """A number of over 17 significant digits. It computes as a float, and prints and compares in full."""

    __slots__ = ("_text",)
    _text: str

    def __new__(cls, text: str) -> "LongNumber":
        self = super().__new__(cls, text)
        self._text = text
        return self

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return LongNumber, (self._text,)

    __eq__ = _exactly("__eq__")
    __ne__ = _exactly("__ne__")
    __lt__ = _exactly("__lt__")
    __le__ = _exactly("__le__")
    __gt__ = _exactly("__gt__")
    __ge__ = _exactly("__ge__")

    def __hash__(self) -> int:
        return hash(exact(self))


def read_number(token: str) -> float:
    """Parse a decimal literal as a float, or as a LongNumber if a float would drop digits."""
    rounded = float(token)
    if len(token) <= FLOAT_DIGITS or len(token.lstrip("-0.").replace(".", "")) <= FLOAT_DIGITS:
        return rounded
    mantissa, _, power = token.lower().partition("e")
    whole, _, fraction = mantissa.lstrip("+-").partition(".")
    digits = (whole + fraction).lstrip("0")
    # How many of the digits stand before the decimal point.
    point = len(digits) - len(fraction) + int(power or 0)
    digits = digits.rstrip("0")
    if len(digits) <= FLOAT_DIGITS or math.isinf(rounded) or point < -_SMALLEST:
        return rounded
    # One spelling for each number, since values are compared by their text.
    if -4 < point <= 0:
        text = f"0.{'0' * -point}{digits}"
    elif 0 < point <= len(digits):
        text = f"{digits[:point]}.{digits[point:] or 0}"
    else:
        text = f"{digits[0]}.{digits[1:]}e{point - 1:+03}"
    return LongNumber(f"-{text}" if token.startswith("-") else text)


def is_number(value: object) -> bool:
    """Whether a JSON value is a number. `true` is not."""
    return type(value) in (int, float, LongNumber)


def exact(number: float) -> "Decimal":
    """The exact value of any JSON number."""
    from decimal import Decimal

    return Decimal(repr(number) if type(number) is LongNumber else number)


def distance(left: float, right: float) -> float:
    """How far apart two JSON numbers are. It is zero only if they are equal, and may be infinite."""
    # Through floats, 2**53 and 2**53 + 1 would be no distance apart.
    (a, b), (c, d) = exact(left).as_integer_ratio(), exact(right).as_integer_ratio()
    gap = abs(a * d - c * b)
    try:
        return max(gap / (b * d), math.ulp(0)) if gap else 0.0
    except OverflowError:
        return math.inf
