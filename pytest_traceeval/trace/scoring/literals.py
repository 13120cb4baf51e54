"""Values that a model wrote as text."""

import ast
import json
import warnings
from typing import Any


def parse_literal(value: Any) -> Any:
    """Parse a string as JSON or else as a Python literal, or return None. Other values pass through."""
    if not isinstance(value, str):
        return value
    for read in (json.loads, ast.literal_eval):
        try:
            # Python's parser warns of odd escapes in the model's text.
            with warnings.catch_warnings(action="ignore"):
                return read(value.strip())
        except (ValueError, SyntaxError, TypeError, OverflowError, MemoryError, RecursionError):
            continue
    return None
