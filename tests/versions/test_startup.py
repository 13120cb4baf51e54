"""The compiled code that a copy's Python keeps."""

import os
import sys

from pytest_traceeval.versions.startup.sitecustomize import Redirect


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
