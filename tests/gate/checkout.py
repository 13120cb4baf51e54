"""A project that is a real git repository, and following the commands that the gate prints."""

import os
import re
import shlex
import subprocess
from unittest import mock

from tests.cli.calling import traceeval
from tests.gate.scene import quickly

AUTHOR = "Test Author <author@example.org>"
GATE = "--traceeval-against=git:main"
_COMMAND = re.compile(
    r'(?:pytest|traceeval retire) [^`\n]*?reason "why"|pytest --snapshot-update$'
    r"|(?<=`)git [^`]+|(?<=: )git .+$"
)


class Checkout:
    def __init__(self, project, monkeypatch):
        self.path = project.path
        name, _, address = AUTHOR.removesuffix(">").partition(" <")
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_NAME", name)
            monkeypatch.setenv(f"GIT_{role}_EMAIL", address)
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        monkeypatch.setenv("GIT_EDITOR", "true")
        monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
        # Git would start a second process after each commit, to see whether the repository needs packing.
        monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'maintenance.auto=false' 'core.fsync=none'")
        project.write(".gitignore", "__pycache__/\n")
        self.git("init", "-q", "-b", "main", "--template=")

    def attempt(self, *args):
        return subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, text=True)

    def git(self, *args):
        done = self.attempt(*args)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")
        return self

    def branch(self, name="work", start="HEAD"):
        """Commit what there is, and start a branch."""
        self.commit().git("checkout", "-q", "-b", name, start)
        return self

    def land(self):
        """Commit what there is, and let main have it. The branch goes on from there."""
        self.commit().git("branch", "-f", "main")
        return self


def hostile_git():
    """Within `with`, git has the settings and variables that change what its commands print."""
    settings = """
        log.follow=true log.showSignature=true log.decorate=full log.showRoot=false log.diffMerges=cc
        log.abbrevCommit=true format.pretty=raw color.ui=always diff.renames=copies diff.relative=true
        diff.noprefix=true diff.external=false diff.orderFile=absent diff.ignoreSubmodules=all core.abbrev=4
        core.quotePath=true core.pager=false i18n.logOutputEncoding=UTF-16 status.showUntrackedFiles=no
        submodule.recurse=true column.ui=always
    """
    variables = {"GIT_LITERAL_PATHSPECS": "1", "GIT_ICASE_PATHSPECS": "1", "GIT_EXTERNAL_DIFF": "false"}
    given = os.environ["GIT_CONFIG_PARAMETERS"] + "".join(f" '{one}'" for one in settings.split())
    return mock.patch.dict(os.environ, variables, GIT_CONFIG_PARAMETERS=given)


def findings_in(run, name=None):
    """The findings of a run's cases and suites, or those of one name."""
    found = [f for part in (*run.report["cases"], *run.report["suites"]) for f in part["findings"]]
    return [finding for finding in found if name in (None, finding["name"])]


def commands_in(run):
    """The commands that the remedies give. Those of a usage error are only in what it printed."""
    texts = [line for f in findings_in(run) if f["fails"] for line in f["message"].splitlines()]
    texts = texts or run.out.splitlines()
    return list(dict.fromkeys(command for text in texts for command in _COMMAND.findall(text)))


def follow(project, run, program=""):
    """Run the one command that a failed run gives, or the one that starts so. It must succeed."""
    commands = [command for command in commands_in(run) if command.startswith(program)]
    assert run.ret != 0 and len(commands) == 1, run.out
    return execute(project, commands[0])


def execute(project, command):
    program, *args = shlex.split(command)
    if program == "git":
        return subprocess.run([program, *args], check=True, capture_output=True)
    done = traceeval(*args) if program == "traceeval" else project.run(*quickly(args))
    assert done.ret == 0, done.out
    return done
