"""`traceeval why --tests`, in projects that know nothing of the plugin."""

import pytest

from tests.report.html.pages import overview
from tests.versions.repository import edit
from tests.why.asking import why

SHOP = "RATE = 2\nFEE = 1\nNAME = 'shop'\n"
TESTS = """\
import pytest
import shop

@pytest.mark.parametrize("n", [1, 2])
def test_rate(n): assert n * shop.RATE == n + n
def test_fee(): assert shop.FEE == 1
def test_name(): assert shop.NAME
"""


@pytest.fixture
def shop(project, repo, monkeypatch):
    """A `src/` layout that is found as an editable install is: by a path into the working tree."""
    project.write("src/shop/__init__.py", SHOP)
    project.write("tests/test_shop.py", TESTS)
    monkeypatch.setenv("PYTHONPATH", str(project.path / "src"))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.commit()
    return lambda old, new: edit(project, "src/shop/__init__.py", old, new)


def names(answer):
    return {place: [key.partition("::")[2] or key for key in keys] for place, keys in answer.causes.items()}


def test_failing_tests_are_grouped_under_their_lines(project, shop, tmp_path):
    shop(SHOP, "RATE = 3\nFEE = 0\nNAME = 'store'\n")
    before = project.tree(".")
    answer = why("--html", tmp_path / "why.html")
    assert names(answer) == {"__init__.py:1": ["test_rate[1]", "test_rate[2]"], "__init__.py:2": ["test_fee"]}
    assert answer.report["causes"][1]["cases"] == [
        {"suite": "pytest", "key": "tests/test_shop.py::test_fee", "leaks": False}
    ]
    assert (
        "src/shop/__init__.py:1   RATE = 3   breaks 2 tests\n    tests/test_shop.py::test_rate[1]\n"
        in answer.out
    )
    assert (answer.ret, project.tree(".")) == (0, before)
    assert len(overview(tmp_path / "why.html")["causes"]) == 2


@pytest.mark.slow
def test_a_test_that_failed_before_is_new_or_is_flaky_is_said_to_be(project, repo, shop, tmp_path):
    count = tmp_path / "count"
    count.touch()
    flaky = f"def test_flaky():\n    with open('{count}', 'a') as file:\n"
    flaky += "        file.write('x')\n        assert file.tell() % 2 == 0\n"
    old = TESTS + flaky + "def test_broken(): assert False\n@pytest.mark.skip\ndef test_off(): assert False\n"
    project.write("tests/test_shop.py", old)
    repo.commit()
    project.write("tests/test_shop.py", old.replace("@pytest.mark.skip\n", "") + "def test_more(): 1 / 0\n")
    project.write("tests/test_other.py", "def test_other(): assert False\n")
    answer = why("--tests")
    said = {key.partition("::")[2]: reason.split()[0] for key, reason in answer.unexplained.items()}
    assert said == {
        "test_flaky": "flaky,",
        "test_broken": "also",
        "test_off": "skipped",
        "test_more": "new",
        "test_other": "new",
    }
    assert (answer.ret, answer.causes) == (1, {})


@pytest.mark.slow
def test_an_edit_to_a_test_or_a_conftest_is_a_cause(project, repo, shop):
    project.write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef one(): return 1\n")
    project.write("tests/test_one.py", "def test_one(one): assert one == 1\n")
    repo.commit()
    edit(project, "tests/conftest.py", "return 1", "return 2")
    edit(project, "tests/test_shop.py", "FEE == 1", "FEE == 5")
    assert names(why("--tests")) == {"conftest.py:3": ["test_one"], "test_shop.py:6": ["test_fee"]}


@pytest.mark.slow
@pytest.mark.parametrize("importer", ["tests/test_shop.py", "tests/conftest.py"])
def test_a_file_that_cannot_be_imported_stands_for_its_tests(project, repo, shop, importer):
    project.write(importer, TESTS)
    repo.commit()
    shop(SHOP, "RATE = 1 + 1\nFEE = absent\nNAME = 'store'\n")
    assert why("--tests").causes == {"__init__.py:2": [importer]}


@pytest.mark.slow
def test_a_test_that_ends_the_session_hides_no_other(shop):
    shop(
        "RATE = 2\nFEE = 1",
        "class Rate:\n    __rmul__ = lambda *_: __import__('os')._exit(9)\nRATE = Rate()\nFEE = 0",
    )
    assert sorted(names(why("--tests")).values()) == [["test_fee"], ["test_rate[1]", "test_rate[2]"]]


@pytest.mark.slow
def test_node_ids_are_taken_from_the_working_folder_and_only_they_run(project, shop, tmp_path, monkeypatch):
    project.write("pytest.ini", "[pytest]\naddopts = -x\n")
    edit(project, "tests/test_shop.py", "assert shop.NAME", f"open('{tmp_path}/ran', 'w').close()")
    shop(SHOP, "RATE = 3\nFEE = 0\nNAME = 'store'\n")
    monkeypatch.chdir(project.path / "tests")
    assert names(why("--tests", "test_shop.py::test_rate")) == {
        "__init__.py:1": ["test_rate[1]", "test_rate[2]"]
    }
    assert not (tmp_path / "ran").exists()
    assert (
        "finds no test tests/test_shop.py::test_fees"
        in why("--tests", "test_shop.py::test_fee", "test_shop.py::test_fees").out
    )


@pytest.mark.slow
def test_an_ignored_file_that_the_old_code_lacks_is_named_and_can_be_lent(project, repo, shop):
    project.write(".gitignore", "fee.txt\n")
    project.write("fee.txt", "1")
    shop("FEE = 1", "FEE = int(open('fee.txt').read())")
    repo.commit()
    shop(".read())", ".read()) + 1")
    assert "needs fee.txt, which git ignores" in why("--tests").unexplained["tests/test_shop.py::test_fee"]
    project.write("traceeval-tests.toml", 'lend = ["fee.txt"]\n')
    assert names(why("--tests")) == {"__init__.py:2": ["test_fee"]}


@pytest.mark.slow
def test_nothing_to_explain_and_a_wrong_argument_are_told_apart(shop):
    answer = why("--tests")
    assert (answer.ret, "No test fails." in answer.out) == (0, True)
    answer = why("--tests", "--", "--absent")
    assert (answer.ret, "unrecognized arguments: --absent" in answer.out) == (4, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "fixture", "check"),
    [(["--tests"], "", "assert {} == 2"), ([], ", traceeval", "traceeval.check({})")],
)
def test_every_session_gets_the_arguments_and_a_trial_only_its_tests(
    project, repo, tmp_path, args, fixture, check
):
    project.write(
        "conftest.py", "def pytest_addoption(parser): parser.addoption('--times', type=int, required=True)\n"
    )
    project.write("shop.py", SHOP)
    project.write(
        "tests/test_shop.py",
        f"""\
        import shop
        def test_rate(pytestconfig{fixture}): {check.format("shop.RATE * pytestconfig.option.times")}
        def test_same(request{fixture}):
            with open('{tmp_path}/ran', 'a') as file: file.write('x')
            {check.format(2)}
        """,
    )
    repo.commit()
    project.write("shop.py", "RATE = 3\nFEE = 0\nNAME = 'store'\n")
    assert names(why(*args, "--", "--times=1", "tests")) == {"shop.py:1": ["test_rate"]}
    assert len((tmp_path / "ran").read_text()) <= 2
