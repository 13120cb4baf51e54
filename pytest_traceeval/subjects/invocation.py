"""One call of a Python subject, as a line of JSON. It runs in a helper process, or in pytest's own."""

import json
from collections.abc import Callable
from typing import Any

from ..errors import Unsupported
from ..values.canonical import compact
from ..values.convert import NotJson, to_json


class Invocation:
    def __init__(self, settings: dict[str, Any], load: Callable[[str], Any]) -> None:
        self._function = load(settings["python"])
        if not callable(self._function):
            raise TypeError(f"{settings['python']} is not callable")
        self._spread = settings["call"] == "kwargs"
        self._levels = settings["max_nesting"]
        self.mutated = False
        self.exception: Exception | None = None

    def reply(self, text: str, watch: bool) -> str:
        """Call with a fresh copy of the input in `text`. With `watch`, note whether the call changes it."""
        value = json.loads(text)
        self.exception = None
        if self._spread and not isinstance(value, dict):
            return compact({"unstarted": 'call = "kwargs" needs an input that is an object'})
        try:
            output = self._function(**value) if self._spread else self._function(value)
        except Unsupported as refusal:
            return compact({"unsupported": str(refusal)})
        except Exception as error:
            self.exception = error
            if misfit := self._misfit(error, value):
                return compact({"unstarted": misfit})
            return compact({"error": _message(error), "trace": trace(error), "classes": _classes(error)})
        finally:
            if watch:
                self.mutated = _changed(value, text)
        try:
            return compact({"output": to_json(output, self._levels)})
        except NotJson as error:
            return compact({"invalid": error.cause, "location": error.location[:20]})
        except (ValueError, RecursionError) as error:
            return compact({"invalid": str(error), "location": []})

    def _misfit(self, error: Exception, value: Any) -> str | None:
        """Arguments that do not fit the function are not its refusal of them: it never ran."""
        if not isinstance(error, TypeError):
            return None
        import inspect

        try:
            signature = inspect.signature(self._function)
        except (TypeError, ValueError):
            return None
        try:
            signature.bind(**value) if self._spread else signature.bind(value)
        except TypeError:
            return f"the input does not fit its arguments: {error}"
        return None


def trace(error: BaseException) -> str:
    """The traceback, from the first frame that is neither ours nor the import system's."""
    import traceback

    frame = error.__traceback__
    while frame and frame.tb_frame.f_globals.get("__package__") in (__package__, "importlib"):
        frame = frame.tb_next
    return "".join(traceback.format_exception(type(error), error, frame))


def unstarted(error: BaseException) -> str:
    return compact({"unstarted": f"{type(error).__name__}: {_message(error)}", "trace": trace(error)})


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message cannot be printed)"


def _classes(error: Exception) -> list[str]:
    return [
        f"{cls.__module__}.{cls.__qualname__}".removeprefix("builtins.") for cls in type(error).__mro__[:-1]
    ]


def _changed(value: Any, text: str) -> bool:
    try:
        return compact(value) != text
    except (TypeError, ValueError, RecursionError):
        return True
