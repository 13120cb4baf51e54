"""What runs when Python starts in another version: the cache of compiled code, and the base's guard."""

import os
import subprocess
import sys

import pytest

from pytest_traceeval.versions.startup.sitecustomize import Redirect
from pytest_traceeval.versions.watch import STARTUP


def test_compiled_code_is_kept_by_its_source_and_not_by_size_or_time(tmp_path, monkeypatch):
    copy, compiled = tmp_path / "copy", tmp_path / "compiled"
    copy.mkdir()
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    finder = Redirect(str(tmp_path / "checkout"), str(copy), {}, str(compiled))

    def price(source):
        (copy / "shop.py").write_text(source)
        os.utime(copy / "shop.py", (1, 1))
        names = {}
        exec(finder.find_spec("shop", [str(copy)]).loader.get_code("shop"), names)
        return names["PRICE"]

    assert price("PRICE = 10") == 10
    [kept] = compiled.iterdir()
    written = kept.stat().st_ino
    assert [price("PRICE = 11"), price("PRICE = 10")] == [11, 10]
    assert kept.stat().st_ino == written
    kept.write_bytes(kept.read_bytes()[:20])
    assert price("PRICE = 10") == 10


@pytest.mark.parametrize(
    ("event", "refusal"),
    [
        ("'os.fork'", "start a program"),
        ("'_winapi.CreateFile', 'notes', 0, 0, 0, 0", "change notes"),
        ("'_winapi.CreateJunction', '../copy', 'link'", "change link"),
    ],
)
def test_the_base_may_not_fork_or_make_a_file_through_windows(tmp_path, event, refusal):
    places = [str(tmp_path.resolve() / name) for name in ("tree", "copy", "home")]
    for place in places:
        os.mkdir(place)
    script = (
        f"import sys, traceeval_in_place as one; one.InPlace(*{places}, {{}}).start(); sys.audit({event})"
    )
    env = os.environ | {"PYTHONPATH": str(STARTUP)}
    ran = subprocess.run([sys.executable, "-B", "-c", script], cwd=places[0], env=env, capture_output=True)
    assert f"the base may not {refusal}" in ran.stderr.decode()
