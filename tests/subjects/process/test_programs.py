"""A program that is there but cannot start, as each sort of subject and as a build."""

SCRIPTS = {
    "moved": (b"#!/gone/venv/bin/python -u\n", "interpreter in its #! line, /gone/venv/bin/python, does not"),
    "crlf": (b"#!/bin/sh\r\necho 1\r\n", "its #! line ends in a carriage return"),
    "env-crlf": (b"#!/usr/bin/env sh\r\necho 1\r\n", "its #! line ends in a carriage return"),
    "marked": (b"\xef\xbb\xbf#!/bin/sh\necho 1\n", "a byte order mark stands before its #! line"),
    "bare": (b"echo 1\n", "it has no #! line"),
    "absent": (None, "No such file or directory"),
}
SORTS = {
    "command": 'command = ["../../bin/{}"]',
    "on-path": 'command = ["{}"]\nenv.PATH = "../../bin:/usr/bin:/bin"',
    "cli": 'command = ["../../bin/{}"]\nio = "cli"',
    "server": 'server = ["../../bin/{}"]',
    "build": 'command = ["cat"]\nbuild = ["../../bin/{}"]',
}


def test_the_failure_names_the_cause(project):
    for script, (content, _) in SCRIPTS.items():
        if content:
            project.write(f"bin/{script}", content).chmod(0o755)
        for sort, table in SORTS.items():
            settings = f"repeat = 1\n[subjects.c]\n{table.format(script)}"
            project.write(f"cases/{sort}.{script}/traceeval.toml", settings)
            project.write(f"cases/{sort}.{script}/{sort}.{script}.json", {"input": {}, "error": True})
    for script, (_, cause) in SCRIPTS.items():
        for sort in SORTS:
            run = project.run(f"cases/{sort}.{script}")
            assert run.failing == {
                f"{sort}.{script}": ["build-failed" if sort == "build" else "subject-error"]
            }
            assert cause in run.out
