"""Tells an error that is a bug in the subject from one by which the subject rejects an input."""

import re

from .answer import Answer

# Not their subclasses: a parser's own error may derive from SyntaxError, and is raised on purpose.
_PYTHON = (
    "NameError|UnboundLocalError|AttributeError|ImportError|ModuleNotFoundError"
    "|SyntaxError|IndentationError|TabError|RecursionError|MemoryError|SystemError"
)
_OTHER_LANGUAGES = "ReferenceError|NoMethodError|LoadError|NoClassDefFoundError|NoSuchMethodError"
_NAMES_AN_ERROR = (
    r"(?:Uncaught |Exception in thread \S+ )?(?:[\w.]+: )?[\w.]*(?:Error|Exception)\b|.* \(\w+Error\)$"
)
_SIGN = (
    rf"(?:Uncaught |Exception in thread \S+ java\.lang\.)?(?:{_PYTHON}|{_OTHER_LANGUAGES})\b"
    # JavaScript's JSON.parse refuses its input with a SyntaxError.
    r"(?!: .*(?:in JSON at|after JSON at|valid JSON|JSON input))"
    rf"|.* \((?:{_PYTHON}|{_OTHER_LANGUAGES})\)$"
    # A server may pass on an exception's message without its class.
    r"|(?:name '\w+'|\w+) is not defined|cannot access local variable|No module named |cannot import name "
    r"|(?:module '[\w.]+'|'[\w.]+' object) has no attribute |(?:Error: )?Cannot find (?:module|package) "
    r"|(?:TypeError: )?\S+ is not a function$|Undefined subroutine &"
)


def sign_of_breakage(answer: Answer) -> str:
    """Return the exception's class, or the line of a program's error, that shows the subject to be broken."""
    if answer.status != "error":
        return ""
    if answer.classes:
        return answer.classes[0] if re.fullmatch(_PYTHON, answer.classes[0]) else ""
    lines = (answer.stderr or answer.message).splitlines()
    # An earlier error in a traceback was caught, and the last one is what the program ended with.
    last = next((line for line in reversed(lines) if re.match(f"{_SIGN}|{_NAMES_AN_ERROR}", line)), "")
    return last if re.match(_SIGN, last) else ""


def is_own_traceback(stderr: str, input_name: str) -> bool:
    """Whether Python or node printed a traceback of the program's code, and not of an input that it ran."""
    frames = re.findall(r'^  File "(.*)", line \d+, in |^    at (.*:\d+:\d+)', stderr, re.MULTILINE)
    of_input = re.compile(rf"<(?!frozen|suite)|\[(?:stdin|eval)|evalmachine|^input|{re.escape(input_name)}")
    is_parsers = re.search(r"^(?:Syntax|Indentation|Tab)Error", stderr, re.MULTILINE)
    places = (python or node.rpartition("(")[2] for python, node in frames)
    return bool(frames) and not is_parsers and not any(map(of_input.search, places))
