"""A project that has golden files of its own, and a subject that a test can change."""

PATHS = """
files = ["in/**/*", "!**/*.output"]
golden = "{file}.output"
[fields]
input = "$file"
"""
UPDATE = ("--snapshot-update", "--traceeval-reason=meant")


class Goldens:
    """The subject gives a file's text in capitals, and adds "!" for the files that `change` names."""

    def __init__(self, project, settings=""):
        self.project = project
        self.settings(settings)
        self.change()
        for name in ("a.c", "b.c", "sub/c.h"):
            self.write(f"in/{name}", f"{name}\n")
            self.write(f"in/{name}.output", f"{name.upper()}\n")

    def settings(self, top="", rest=PATHS):
        self.project.settings(f"{top}\n{rest}")

    def change(self, *names):
        self.project.subject(f"return open(x).read().upper() + '!' * x.endswith({names!r})")

    def write(self, name, content):
        return self.project.write(f"cases/s/{name}", content)

    def file(self, name):
        return self.project.path / "cases/s" / name

    def run(self, *args):
        return self.project.run("--traceeval-in-process", *args)

    def writes(self, *args):
        """Run. Gives the run, and the sorted names of the files that differ, with `ledger` for an entry."""
        before = self.files()
        run = self.run(*args)
        after = self.files()
        names = [name for name in before | after if before.get(name) != after.get(name)]
        short = ("ledger" if "/.ledger/" in name else name.removeprefix("cases/s/") for name in names)
        return run, sorted(name for name in short if not name.startswith("snapshots/s/."))

    def files(self):
        ours = (".pytest_cache", "__pycache__", ".git", "stdout", "stderr")
        tree = self.project.tree(".")
        return {name: data for name, data in tree.items() if set(name.split("/")).isdisjoint(ours)}
