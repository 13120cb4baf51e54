"""The tests that cannot run on Windows, since they themselves use what only POSIX has."""

import inspect
import re
import shutil

_POSIX = re.compile(
    r"""["'](sh|cat|bash|cc|sleep|echo|true|false|env|sed|awk|tr|grep|wc|printf|yes|head|cp|touch)["'][,\]]|#!/"""
    r"|signal\.SIG|os\.(fork|mkfifo|gete?uid|umask|kill)|process_group|\.symlink_to\(|import resource|killing"
    r"|UNPRIVILEGED"
)
_GIT = re.compile(r"""\bgit\(|["']git["']|\bCheckout\(|\b(git|code):\w|"why",""")
_BY_NAME = {
    "its stored subject is a shell script": (
        "runs/test_format_2.py",
        "runs/test_format_3.py",
    ),
    "it wants plain syrupy's bytes, which here end lines in CRLF": (
        "plugin/fixture/test_syrupy.py::test_a_file_of_another_serializer_version",
        "plugin/fixture/test_syrupy.py::test_entries_are_written_in_the_order",
        "plugin/fixture/test_syrupy.py::test_an_update_keeps_the_snapshots_that_a_failed",
    ),
    "the time zone cannot be varied": ("plugin/fixture/test_vary.py::test_the_verdict_needs",),
    "it is about a POSIX system": (
        "subjects/python/test_importing.py::test_an_interpreter_needs_neither",
        "subjects/process/test_programs.py",
        "subjects/process/test_reaper.py",
        "subjects/process/test_native.py",
        "subjects/commands/test_by_hand.py",
        "runs/test_journal.py::test_a_kill",
        "runs/test_journal.py::test_whichever_run_completes",
    ),
}


def reason_to_skip(item):
    """Return why a test cannot run here, or None. Its own source and that of its fixtures tell most of it."""
    for reason, starts in _BY_NAME.items():
        if item.nodeid.removeprefix("tests/").startswith(starts):
            return reason
    if item.path.parent.name == "windows" or item.path.name == "test_every_system.py":
        return None
    named = (getattr(item.module, name, None) for name in item.function.__code__.co_names)
    fixtures = (each[-1].func for each in item._fixtureinfo.name2fixturedefs.values())
    own = (one for one in (item.function, *named, *fixtures) if _is_of_the_tests(one))
    source = "".join(map(inspect.getsource, own))
    if found := _POSIX.search(source):
        return f"it uses {found[0]}"
    return "git is not installed" if _GIT.search(source) and not shutil.which("git") else None


def _is_of_the_tests(value):
    return inspect.isfunction(value) and "tests" in re.split(r"[\\/]", value.__code__.co_filename)
