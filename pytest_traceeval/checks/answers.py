"""A call that gave no output."""

from pathlib import Path

from ..findings import Finding
from ..subjects.answer import Answer

NAMES = {
    "error": "subject-error",
    "unstarted": "subject-error",
    "unsupported": "unsupported",
    "crash": "subject-crash",
    "timeout": "subject-timeout",
    "invalid": "invalid-output",
}


def describe(answer: Answer) -> str:
    """What the subject did, to follow "The subject"."""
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
    """The finding for any answer but an output. `settings` is the suite's file, as it is shown."""
    remedy = {
        "error": 'Fix the subject, or give the case "error": true if this input should be refused.',
        "unstarted": f"Check the subject in {settings}.",
        "unsupported": 'Support the input, or give the case an "xfail" with the reason.',
        "crash": "Fix the subject. The next case gets a fresh process.",
        "timeout": f"Fix the subject, or raise `timeout` in {settings}.",
        "invalid": "Make the subject give a value that JSON can hold.",
    }[answer.status]
    first, *rest = f"The subject {describe(answer)}".rstrip().split("\n")
    # From the rootdir, so that a report is the same from any checkout.
    trace = answer.trace.replace(f'File "{rootdir}/', 'File "').splitlines()
    details = rest[:200] + (trace[-200:] if len(trace) > 1 else [])
    return Finding(NAMES[answer.status], first, tuple(details), remedy, (answer.path,) if answer.path else ())
