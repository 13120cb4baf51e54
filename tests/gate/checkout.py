"""A project that is a real git repository."""

import os
import subprocess

AUTHOR = "Test Author <author@example.org>"
GATE = "--traceeval-against=git:main"


class Checkout:
    def __init__(self, project, monkeypatch):
        self.path = project.path
        name, _, address = AUTHOR.removesuffix(">").partition(" <")
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_NAME", name)
            monkeypatch.setenv(f"GIT_{role}_EMAIL", address)
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        project.write(".gitignore", "__pycache__/\n")
        self.git("init", "-q", "-b", "main")

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, text=True)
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
