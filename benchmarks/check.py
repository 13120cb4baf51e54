"""What recording costs, and whether `traceeval check` stays silent on a change that alters nothing.

    python -m benchmarks.check                      # a generated project with 30,000 tests
    python -m benchmarks.check PROJECT PACKAGE      # a copy of a real one, at its HEAD

It runs the tests alone and with the recorder. Then it reformats the package, renames its locals and private
names, and runs `check`. It exits 1 on a find, if recording takes over three times the processor time of
the tests, or if a process takes over 1 GB.
"""

import ast
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from pytest_traceeval.calls.locating import package_of
from pytest_traceeval.calls.recording.session import Version, record
from pytest_traceeval.cli import main as traceeval
from pytest_traceeval.cli.project import find_project

SOURCE = """
class Cart:
    def __init__(self, rate):
        self._rate, self._prices = rate, []

    def add(self, price):
        self._prices.append(price)

    def total(self):
        amount = sum(self._prices)
        return amount * self._rate
"""
TESTS = """
import pytest, shop

@pytest.mark.parametrize("price", range({}, {}))
def test_total(price):
    cart = shop.Cart(2)
    cart.add(price)
    assert cart.total() == 2 * price
"""
# Python itself knows these names.
KEPT = {"_asdict", "_fields", "_replace", "_make", "_missing_", "_buffer_decode", "_buffer_encode"}


def generate(root):
    root.mkdir()
    (root / "pytest.ini").write_text("[pytest]\npythonpath = .\n")
    (root / "shop.py").write_text(SOURCE)
    for first in range(0, 30_000, 500):
        (root / f"test_{first}.py").write_text(TESTS.format(first, first + 500))
    for words in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm tests"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)


def rename_locals(function):
    inside = list(ast.walk(function))[1:]
    if any(isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Global | ast.Nonlocal) for node in inside):
        return
    names = [node for node in inside if isinstance(node, ast.Name)]
    if any(node.id in ("locals", "vars") for node in names):
        return
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own -= {getattr(node, "arg", None) or getattr(node, "name", None) for node in inside}
    for node in names:
        node.id += "_local" * (node.id in own)


def disguise(files):
    """Rewrite each file with no comments, in Python's own layout, and with other private names."""
    trees = {path: ast.parse(path.read_bytes()) for path in files.values()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    defined |= {getattr(node, "id", None) or getattr(node, "attr", "") for node in stored}
    defined -= KEPT | {name.rpartition(".")[2] for name in files}
    # A name that is put together as the program runs, as in getattr(self, f"_visit_{kind}"), must stay.
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    stems = tuple(stem[0] for text in texts if (stem := re.match(r"_\w+_(?=$|[{%])", text)))
    defined = {name for name in defined if not name.startswith(stems)}
    private = {name for name in defined if re.fullmatch(r"_[a-zA-Z]\w*[^_]", name)}
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            rename_locals(node)
    for path, tree in trees.items():
        text = re.sub(r"\b_\w+", lambda word: word[0] + "2" * (word[0] in private), ast.unparse(tree))
        path.write_text(text + "\n", encoding="utf-8")


def processor_seconds(work):
    def used():
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF)
        )

    before = used()
    work()
    return used() - before


def main(project=None, name="shop"):
    with tempfile.TemporaryDirectory() as home:
        root = Path(home, "project").resolve()
        subprocess.run(["git", "clone", "-q", project, root], check=True) if project else generate(root)
        os.chdir(root)
        package = package_of(find_project(), name)
        command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "--continue-on-collection-errors"]
        alone = processor_seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=False))
        recorded = processor_seconds(lambda: record(Version(package, root, root), lambda _: None))
        print(
            f"Tests {alone:.1f} s, with the recorder {recorded:.1f} s: {recorded / alone:.2f} times",
            flush=True,
        )
        disguise(package.files)
        code = traceeval(["check", name, "--since=HEAD", "--seconds=10"])
    own, child = (
        resource.getrusage(who).ru_maxrss / 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"Exit {code}. At most {own:.0f} MB for check, and {child:.0f} MB for pytest or a worker")
    return int(code != 0 or recorded > 3 * alone or max(own, child) > 1024)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
