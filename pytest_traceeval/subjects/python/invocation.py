"""Calling a Python subject and encoding the result as a line of JSON, in a helper or in pytest itself."""

import marshal
from collections.abc import Callable, Mapping
from typing import Any

from ...errors import Unsupported
from ...values.canonical import compact
from ...values.convert import NotJson, TooLarge, to_reply
from ...values.wire import pack, unpack


class Awaiter:
    """One event loop for all calls, so that what `setup` opened on it stays usable."""

    def __init__(self) -> None:
        self._runner: Any = None

    def result(self, value: Any) -> Any:
        """Return the value, awaited first if it is awaitable."""
        if not hasattr(type(value), "__await__"):
            return value
        import asyncio

        async def awaited() -> Any:
            return await value

        # With a factory, it leaves alone the thread's current loop, which may be another plugin's.
        self._runner = self._runner or asyncio.Runner(loop_factory=asyncio.new_event_loop)
        return self._runner.run(awaited())

    def close(self) -> None:
        """Close the loop, if one was started."""
        if self._runner:
            self._runner.close()
            self._runner = None


class Invocation:
    """A Python subject, imported and set up, that answers each input with a line."""

    def __init__(self, settings: Mapping[str, Any], load: Callable[[str], Any]) -> None:
        """Imports the subject and runs its `setup`."""
        functions = {
            key: load(settings[key]) for key in ("python", "setup", "reset", "encode") if settings.get(key)
        }
        for key, function in functions.items():
            if not callable(function):
                raise TypeError(f"{settings[key]} is not callable")
        self.awaiter = Awaiter()
        self._function = functions["python"]
        self._encode = functions.get("encode")
        self._state = (self.awaiter.result(functions["setup"]()),) if "setup" in functions else ()
        self._reset = functions.get("reset")
        self._reset_takes = self._state if self._reset and _fits(self._reset, self._state, {}) else ()
        self._spread = settings["call"] == "kwargs"
        self._levels = settings["max_nesting"]
        self._limit = settings["output_bytes"]
        self._input: tuple[str, bytes | None] = ("", None)
        """The last input's text, and its marshalled value."""
        self._output: tuple[bytes | None, str] = (None, "")
        """The last output, marshalled, and its line. An equal output need not be converted again."""
        self.mutated = False
        self.exception: Exception | None = None

    def reply(self, text: str, watch: bool) -> str:
        """Call with a fresh copy of the input in `text`. With `watch`, note whether the call changes it."""
        if text != self._input[0]:
            self._input = text, _marshalled([unpack(text)])
        # marshal copies far quicker than JSON is parsed, but knows no LongNumber.
        value = marshal.loads(self._input[1])[0] if self._input[1] else unpack(text)
        self.exception = None
        if self._spread and not isinstance(value, dict):
            return compact({"unstarted": 'call = "kwargs" needs an input that is an object'})
        if self._reset:
            try:
                self.awaiter.result(self._reset(*self._reset_takes))
            except Exception as error:
                self.exception = error
                return unstarted(error, "its `reset` raised ")
        positional, named = (self._state, value) if self._spread else ((value, *self._state), {})
        try:
            output = self._function(*positional, **named)
            output = output if type(output) is dict else self.awaiter.result(output)
        except Exception as error:
            self.exception = error
            # If the arguments do not fit, the function never ran, so this is not its own error.
            if isinstance(error, TypeError) and not _fits(self._function, positional, named):
                return compact({"unstarted": f"the input does not fit its arguments: {error}"})
            return raised(error)
        finally:
            if watch:
                unchanged = self._input[1] is not None and _marshalled([value]) == self._input[1]
                self.mutated = not unchanged and _changed(value, text)
        # Version 4 writes a shared part once, so this is small even where the output is too large.
        dumped = _marshalled(output, 4)
        if dumped is not None and dumped == self._output[0]:
            return self._output[1]
        line, converted = returned(output, self._levels, self._encode, self._limit)
        plain = dumped and _marshalled(converted)
        self._output = dumped if plain and plain == _marshalled(output) else None, line
        return line


def _marshalled(value: Any, version: int = 2) -> bytes | None:
    """Return bytes by which plain data can be compared exactly, far more quickly than through JSON.

    marshal writes any buffer, such as an array, as bare bytes. So we trust these bytes for an output only
    once they have been seen to equal those of its JSON form.
    """
    try:
        return marshal.dumps(value, version) if type(value) in (dict, list, str) else None
    except ValueError:
        return None


def returned(
    output: Any, levels: int, encode: Callable[[Any], Any] | None, limit: int, tags: bool = False
) -> tuple[str, Any]:
    """Return the line for an output, and its JSON form. `tags` allows a test's sets and keys of any sort."""
    try:
        reply = to_reply(output, levels, encode, limit, tags=tags)
        return pack(reply), reply["output"]
    except TooLarge:
        return compact({"over": limit}), None
    except NotJson as error:
        return compact({"invalid": error.cause, "location": error.location[:20]}), None
    except Exception as error:
        cause = NotJson(f"{type(error).__name__}: {_message(error)}").cause
        return compact({"invalid": cause, "location": []}), None


def raised(error: Exception) -> str:
    """Return the line for an exception that a call raised."""
    if isinstance(error, Unsupported):
        return compact({"unsupported": str(error)})
    if isinstance(error, ModuleNotFoundError):
        return unstarted(error)
    if type(error).__name__ == "BdbQuit":
        return compact(
            {"unstarted": "it stopped at breakpoint(); run pytest with --pdb, or --traceeval-in-process -s"}
        )
    classes = [
        f"{cls.__module__}.{cls.__qualname__}".removeprefix("builtins.") for cls in type(error).__mro__[:-1]
    ]
    return compact({"error": _message(error), "trace": _trace(error), "classes": classes})


def unstarted(error: BaseException, lead: str = "") -> str:
    """Return the line for an exception that kept the subject from being called."""
    return compact({"unstarted": f"{lead}{type(error).__name__}: {_message(error)}", "trace": _trace(error)})


def _fits(function: Callable[..., Any], positional: tuple[Any, ...], named: Mapping[str, Any]) -> bool:
    """Whether the function accepts these arguments. True if it has no signature."""
    import inspect

    try:
        # A decorator may supply arguments of its own, so the wrapper's signature is the one that counts.
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return True
    try:
        signature.bind(*positional, **named)
    except TypeError:
        return False
    return True


def _trace(error: BaseException) -> str:
    """The traceback, from the first frame that is not ours, the import system's or the event loop's."""
    import traceback

    frame = error.__traceback__
    while frame and frame.tb_frame.f_globals.get("__package__") in (__package__, "importlib", "asyncio"):
        frame = frame.tb_next
    try:
        return "".join(traceback.format_exception(type(error), error, frame))
    except Exception:
        # `traceback` imports `ast` and others late, and may have been given the suite's file of that name.
        return ""


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message cannot be printed)"


def _changed(value: Any, text: str) -> bool:
    try:
        return compact(value) != text
    except (TypeError, ValueError, RecursionError):
        return True
