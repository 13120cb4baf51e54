"""Findings for a call that gave no output, such as one that raised or crashed."""

from collections.abc import Iterator
from pathlib import Path

from ..findings import Finding, note
from ..subjects.answer import Answer

UNPARSED = "cannot be parsed as"
NAMES = {
    "error": "subject-error",
    "unstarted": "subject-error",
    "unsupported": "unsupported",
    "crash": "subject-crash",
    "timeout": "subject-timeout",
    "invalid": "invalid-output",
}


def describe(answer: Answer) -> str:
    """Say what the subject did, in words that follow "The subject"."""
    if answer.status == "error":
        return (
            f"raised {answer.classes[0]}: {answer.message}" if answer.classes else f"failed: {answer.message}"
        )
    return {
        "output": "gave an output",
        "unstarted": f"could not be called: {answer.message}",
        "unsupported": f"says that it does not support this input: {answer.message}",
        "invalid": f"gave an invalid output at {answer.path}: {answer.message}",
    }.get(answer.status, answer.message)


def check_answer(answer: Answer, settings: str, rootdir: Path) -> Finding:
    """Return the finding for an answer that is no output. `settings` is the suite's file, for messages."""
    remedy = {
        "error": 'Fix the subject, or give the case "error": true if this input should be refused.',
        "unstarted": f"Check the subject in {settings}.",
        "unsupported": 'Support the input, or give the case an "xfail" with the reason.',
        "crash": "Fix the subject. The next case gets a fresh process.",
        "timeout": f"Fix the subject, or raise `timeout` in {settings}.",
        "invalid": "Make the subject give a value that JSON can hold.",
    }[answer.status]
    if answer.status == "invalid" and answer.message.endswith("[limits]"):
        remedy = f"Fix the subject, or raise that limit in {settings}."
    elif answer.status == "invalid" and UNPARSED in answer.message:
        remedy = f"Fix the subject, or correct `parse` in {settings}."
    if answer.broken:
        remedy = (
            f"Fix the subject: {answer.broken[:200]!r} shows a fault in its code. If that is how it refuses "
            f'this input, name it in the case\'s "error", under "{"type" if answer.classes else "match"}".'
        )
    first, *rest = f"The subject {describe(answer)}".rstrip().split("\n")
    # From the rootdir, so that a report is the same from any checkout.
    trace = answer.trace.replace(f'File "{rootdir}/', 'File "').splitlines()
    details = rest[:200] + (trace[-200:] if len(trace) > 1 else [])
    return Finding(NAMES[answer.status], first, tuple(details), remedy, (answer.path,) if answer.path else ())


def rewritten_input(path: str) -> Finding:
    """Return the finding for an input file that has changed since its case was read."""
    return Finding(
        "invalid-output", f"The input {path} was edited during the session.", remedy="Run it again."
    )


def check_stderr(code: int, stderr: str) -> Iterator[Finding]:
    """Note that a command with `io = "text"` failed and wrote to stderr, which is not compared."""
    if stderr.strip():
        message = f'It exited with code {code}, and its stderr is unchecked. io = "cli" checks stderr too.'
        yield note("stderr-unchecked", message)
