import time
from contextlib import closing

from pytest_traceeval.calls.package import Package
from pytest_traceeval.calls.replay.workers import QUICK, Worker, outputs_of
from tests.calls.shop import package, replayed

EDITABLE = """
import importlib.util, sys

class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop.new" else None

sys.meta_path.append(Finder)
"""


def test_a_module_that_a_version_lacks_does_not_come_from_an_editable_install(tmp_path):
    for name in ("old/shop", "site"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "old/shop/__init__.py").write_text("import importlib.util\nfind = importlib.util.find_spec")
    (tmp_path / "today.py").write_text("ANSWER = 42")
    (tmp_path / "site/sitecustomize.py").write_text(EDITABLE.format(str(tmp_path / "today.py")))
    with closing(Worker(Package("shop", tmp_path / "old", (str(tmp_path / "site"),)), tmp_path)) as worker:
        outputs = outputs_of([worker], ["import shop.new\nshop.new.ANSWER", "shop.find('shop.other')"], QUICK)
    assert [one.views["result"] for (one,) in outputs] == [
        "raises ModuleNotFoundError: No module named 'shop.new'",
        "None",
    ]


def test_calls_that_run_alone_do_not_affect_one_another(tmp_path):
    source = "import itertools\ntake = itertools.count().__next__"
    for alone, expected in ((False, ["0", "1"]), (True, ["0", "0"])):
        outputs = replayed(tmp_path, source, "shop.take()", "shop.take()", alone=alone)
        assert [one.views["result"] for one in outputs] == expected


def test_a_batch_in_which_every_call_ends_its_process_is_given_up(tmp_path):
    outputs = replayed(tmp_path, "from os import _exit as leave", *["shop.leave(1)"] * 30)
    assert [one.left_out for one in outputs].count("came too late, or after too many that hung") == 22


def test_what_is_left_of_a_batch_at_its_deadline_is_put_off(tmp_path):
    with closing(Worker(package(tmp_path / "src", "from time import sleep"), tmp_path)) as worker:
        assert worker.greeting
        limits = QUICK._replace(deadline=time.monotonic() + 0.2)
        outputs = outputs_of([worker], ["shop.sleep(0.25)"] * 40, limits)
    assert {one.left_out for (one,) in outputs[1:]} == {"came too late, or after too many that hung"}
