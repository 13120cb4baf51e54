"""The subject of a test's `traceeval.check` or `check_call`: a value, or a function to call here."""

import copy
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from ...errors import TraceevalError, Unsupported
from ...values.limits import Limits
from ..answer import Answer, Calls, Request
from ..broken import sign_of_breakage
from ..replies import from_helper
from .invocation import Awaiter, raised, returned


class Direct:
    """Calls a test's function in this process, with the arguments that the test gave."""

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Sequence[Any],
        named: Mapping[str, Any],
        limits: Limits,
        encode: Callable[[Any], Any] | None,
        *,
        stores_errors: bool,
    ) -> None:
        self._function = function
        self._arguments = arguments
        self._named = named
        self._limits = limits
        self._encode = encode
        self._stores_errors = stores_errors
        self.first: Any = None
        """What the first call returned, before its conversion to JSON."""
        self.calls = 0

    def call(self, request: Request, repeat: int) -> Calls:
        awaiter = Awaiter()
        try:
            return Calls((tuple(self._once(awaiter) for _ in range(repeat)),))
        finally:
            awaiter.close()

    def close(self) -> None:
        """Do nothing: it has no process."""

    def _once(self, awaiter: Awaiter) -> Answer:
        __tracebackhide__ = True
        self.calls += 1
        arguments = [_fresh(argument) for argument in self._arguments]
        named = {name: _fresh(argument) for name, argument in self._named.items()}
        try:
            value = awaiter.result(_unless_in_a_loop(self._function(*arguments, **named)))
        except TraceevalError:
            raise
        except Exception as error:
            answer = from_helper(raised(error))
            stored = self._stores_errors and not sign_of_breakage(answer)
            # The test may expect it, with pytest.raises.
            if self.calls == 1 and not stored and not isinstance(error, Unsupported):
                raise
            return answer
        if self.calls == 1:
            self.first = value
        line, _ = returned(value, self._limits.nesting, self._encode, self._limits.output_bytes, tags=True)
        return from_helper(line, self._limits.output_bytes)


def _unless_in_a_loop(value: Any) -> Any:
    """Refuse an awaitable inside a running loop. asyncio's own error would be taken for the function's."""
    if hasattr(type(value), "__await__") and "asyncio" in sys.modules:
        try:
            sys.modules["asyncio"].get_running_loop()
        except RuntimeError:
            return value
        getattr(value, "close", lambda: None)()
        raise TraceevalError("In an async test, await the call yourself: traceeval.check(await function()).")
    return value


def _fresh(argument: Any) -> Any:
    """Copy an argument that is data, so that each call gets the same. Pass a client or the like as it is."""
    if isinstance(argument, list | tuple | dict | set | bytearray) or is_dataclass(argument):
        try:
            return copy.deepcopy(argument)
        except Exception:
            return argument
    return argument
