"""A new skip or xfail in Python code, under the git gate."""

import ctypes
import gc
import json
import os
import pickle
import subprocess
import sys
import weakref
from contextlib import ExitStack, suppress
from unittest import mock

import pytest

from pytest_traceeval.versions.startup import traceeval_programs as programs
from pytest_traceeval.versions.watch import STARTUP
from tests.gate.checkout import GATE, findings_in, follow

pytestmark = pytest.mark.usefixtures("quick")

WEAKENED = "checks-weakened"
TEST = "import pytest\n{above}\ndef test_it(traceeval):\n    {first}\n    traceeval.check({value})\n"
XFAIL_ALL = """
    import pytest
    def pytest_collection_modifyitems(items):
        for item in items:
            item.add_marker(pytest.mark.xfail)
"""


def write_test(project, value, above="", first="pass"):
    project.write("test_it.py", TEST.format(value=value, above=above, first=first))


@pytest.fixture
def approved(project, repo):
    write_test(project, 1)
    project.approve()
    repo.branch()
    return project


@pytest.mark.parametrize(
    "how",
    [
        {"above": "@pytest.mark.skip"},
        *(
            pytest.param(how, marks=pytest.mark.slow)
            for how in (
                {"above": "@pytest.mark.xfail"},
                {"above": "pytestmark = pytest.mark.skipif(True, reason='later')"},
                {"above": "def needs_more(): pytest.importorskip('absent')", "first": "needs_more()"},
                {"first": "getattr(pytest, 'sk' + 'ip')()"},
                {"first": "pytest.xfail()"},
            )
        ),
    ],
)
def test_a_new_mark_on_a_test_fails_until_it_is_approved(approved, how):
    write_test(approved, 22, **how)
    run = approved.run(GATE)
    assert (run.ret, run.of_suites) == (1, [WEAKENED]), run.out
    follow(approved, run)
    assert approved.stored(name="pytest") == {"test_it.py::test_it": 1}
    assert approved.run(GATE).ret == 0


def test_a_new_xfail_passes_if_it_hides_nothing_and_is_approved_for_one_output(approved):
    write_test(approved, 1, "@pytest.mark.xfail")
    assert approved.run(GATE).ret == 0
    write_test(approved, 22, "@pytest.mark.xfail")
    approved.approve(GATE)
    write_test(approved, 333, "@pytest.mark.xfail")
    assert approved.run(GATE).of_suites == [WEAKENED]


def test_a_skip_that_the_base_has_passes_though_its_file_changes(approved, repo):
    write_test(approved, 1, "@pytest.mark.skipif(True, reason='neds')")
    approved.write("traceeval-tests.toml", '[scope]\nagainst = "git:main"\ncases = ["**"]')
    repo.land()
    write_test(
        approved, 22, "@pytest.mark.skip\ndef test_other(): pass\n@pytest.mark.skipif(True, reason='needs')"
    )
    before = approved.tree()
    assert approved.run(GATE, "-n", "1").ret == 0
    assert approved.run(GATE, "--snapshot-update", "test_it.py::test_it").ret == 0
    assert approved.tree() == before


def test_a_skip_is_new_for_the_parameters_and_checks_that_the_base_reached(project, repo):
    test = """
        import pytest
        @pytest.mark.parametrize("x", [pytest.param(1, marks={}), pytest.param(2, marks={})])
        def test_each(traceeval, x): traceeval.check(x)
        def test_two(traceeval):
            {}; traceeval.check(1)
            {}; traceeval.check(2)
    """
    mark, call = "pytest.mark.skip", "pytest.skip()"
    project.write("test_it.py", test.format((), (), "pass", "pass"))
    project.approve()
    project.write("test_it.py", test.format(mark, (), "pass", call))
    repo.branch()
    project.write("test_it.py", test.format(mark, mark, call, call))
    named = [one["message"].split()[2] for one in findings_in(project.run(GATE), WEAKENED)]
    assert sorted(named) == ["test_it.py::test_each[2]", "test_it.py::test_two"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "condition",
    [
        "not os.path.exists('build/program')",
        "not request.config.getoption('--all')",
        "'OFF' in os.environ",
        "__import__('flags').OFF",
    ],
    ids=["an ignored file", "an option", "a variable that a conftest sets", "an editable install"],
)
def test_the_base_does_not_skip_for_want_of_the_session_or_by_todays_code(
    approved, repo, monkeypatch, condition
):
    conftest = """
        import os, sys, pytest
        sys.path.append({!r})
        def pytest_addoption(parser): parser.addoption("--all", action="store_true")
        @pytest.fixture(autouse=True)
        def guard(request):
            if {}: pytest.skip()
        {}
    """
    # Set and then removed, so that it is removed again after the session.
    monkeypatch.setenv("OFF", "")
    monkeypatch.delenv("OFF")
    source = str(approved.path / "src")
    approved.write(".gitignore", "__pycache__/\nbuild/\n")
    approved.write("build/program", "")
    approved.write("src/flags.py", "OFF = False")
    approved.write("conftest.py", conftest.format(source, condition, ""))
    repo.land()
    approved.write("src/flags.py", "OFF = True")
    approved.write("conftest.py", conftest.format(source, True, "os.environ['OFF'] = '1'"))
    run = approved.run(GATE, "--all")
    assert run.of_suites == [WEAKENED] and "could not be run" not in run.out


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("@pytest.mark.skipif(ELSEWHERE, reason='a')", "@pytest.mark.skipif(True, reason='a')"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in (
                ("@pytest.mark.skipif(ELSEWHERE, reason='a')", "@pytest.mark.skip"),
                tuple(f"NO = {no}\n@pytest.mark.skipif(NO, reason='a')" for no in ("ELSEWHERE", True)),
                ("@pytest.mark.skipif(ELSEWHERE, reason='a')", "@pytest.mark.xfail(run=False, reason='a')"),
                (
                    "NO = not os.popen('git log -1').read()\n@pytest.mark.skipif(NO, reason='a')",
                    "NO = True\n@pytest.mark.skipif(NO, reason='a')",
                ),
            )
        ),
    ],
)
def test_a_skip_is_new_if_the_base_skips_only_for_another_cause(approved, repo, then, now):
    start = f"import os\nELSEWHERE = os.getcwd().encode().hex() != {str(repo.path).encode().hex()!r}\n"
    write_test(approved, 1, start + then)
    repo.land()
    write_test(approved, 22, start + now)
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("condition", ["True", "str(pathlib.Path(__file__).parents[1]).encode().hex() != {}"])
def test_a_skip_is_old_only_if_a_module_that_the_branch_deleted_would_skip_in_place(
    approved, repo, condition
):
    here = repr(str(repo.path).encode().hex())
    approved.write("kit/__init__.py", f"import pathlib\nOFF = {condition.format(here)}")
    write_test(approved, 1, "import kit\n@pytest.mark.skipif(kit.OFF, reason='a')")
    repo.land().git("rm", "-r", "kit")
    write_test(approved, 22, "@pytest.mark.skipif(True, reason='a')")
    assert approved.run(GATE).of_suites == ([] if condition == "True" else [WEAKENED])


@pytest.mark.slow
def test_a_skip_is_new_if_the_base_skips_for_its_place_and_today_for_a_lost_file(approved, repo):
    marks = f"""import os
@pytest.mark.skipif(not os.path.exists('data'), reason='no data')
@pytest.mark.skipif(os.getcwd().encode().hex() != {str(repo.path).encode().hex()!r}, reason='elsewhere')"""
    write_test(approved, 1, marks)
    approved.write("data", "")
    repo.land().git("rm", "data")
    assert approved.run(GATE).of_suites == [WEAKENED]


ACTS = """
import ctypes, io, logging, multiprocessing, os, pathlib, posix, shutil, sqlite3, subprocess, sys, tempfile
HERE, AWAY = os.path.dirname(__file__), tempfile.mkdtemp()
def spawned(path):
    child = multiprocessing.get_context("spawn").Process(target=os.remove, args=[path])
    child.start(), child.join()
def through(folder, act):
    descriptor = os.open(folder, os.O_RDONLY)
    os.chdir(AWAY)
    try: act(descriptor)
    finally: os.chdir(HERE)
"""
USUAL = [
    "pathlib.Path({0!r}).write_text('old'); assert pathlib.Path({0!r}).read_text() == 'old'",
    "logging.FileHandler({0!r}).stream.write('old' * 9999)",
    "pathlib.Path({0!r}).unlink(missing_ok=True)",
    "os.open({0!r}, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)",
    "open({0!r}, 'a').close(); os.truncate({0!r}, 0); os.chmod({0!r}, 0o700)",
    "open('new', 'w').close(); os.replace('new', {0!r})",
    "shutil.rmtree(os.path.dirname({0!r}), ignore_errors=True); os.makedirs('made/here', exist_ok=True)",
    "sqlite3.connect({0!r} + '.db').execute('create table if not exists t (a)')",
    "subprocess.run(['rm', '-f', os.path.join(HERE, {0!r})], check=True)",
    "os.system('echo old > ' + {0!r})",
    "subprocess.run(['sh'], input=f'echo old > {{HERE}}/'.encode() + {0!r}.encode())",
    "with tempfile.TemporaryDirectory() as folder: open(folder + '/a', 'w').close()",
]
RARE = [
    "os.popen('rm -f ' + {0!r}).read()",
    "os.waitpid(os.posix_spawnp('rm', ['rm', '-f', {0!r}], os.environ), 0)",
    "spawned({0!r})",
    "posix.unlink({0!r})",
    "io.FileIO({0!r}, 'w')",
    "os.remove(path={0!r})",
    "os.rename({0!r}, AWAY + '/taken')",
    "os.remove({0!r} + '.link')",
    "os.link({0!r}, AWAY + '/hard'); open(AWAY + '/hard', 'w')",
    "os.symlink(os.path.abspath({0!r}), AWAY + '/soft'); open(AWAY + '/soft', 'w')",
    "through(HERE, lambda folder: os.remove({0!r}, dir_fd=folder))",
    "through(HERE + '/..', lambda up: os.remove(os.path.basename(HERE) + '/' + {0!r}, dir_fd=up))",
    "sqlite3.connect('file:' + {0!r} + '.db', uri=True).execute('create table t (a)')",
    "os.mkfifo({0!r} + '.pipe')",
]


NATIVE = ["ctypes.CDLL(None).unlink({0!r}.encode())", "ctypes.CDLL(None).creat({0!r}.encode(), 0o644)"]


def has_landlock():
    return sys.platform == "linux" and ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1) > 2


def with_uncommitted_work(project, repo, acts, form):
    """Have the base do each act to a folder of its own. Return what tells the state of those folders."""
    files = [f"work/{number}/notes" for number in range(len(acts))]
    lines = (form.format(act.format(file)) for act, file in zip(acts, files, strict=True))
    project.write("conftest.py", ACTS + "\n".join(lines))
    for file in files:
        project.write(file, "committed")
    write_test(project, 1, "@pytest.mark.skip")
    repo.land()
    for file in files:
        project.write(file, "mine")
        (project.path / f"{file}.link").symlink_to(os.devnull)
    return lambda: {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in (project.path / "work").rglob("*")
    }


@pytest.mark.skipif(os.name != "posix", reason="It uses sh and rm.")
@pytest.mark.parametrize("by_kernel", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_bases_code_cannot_change_a_file_in_the_working_tree(approved, repo, by_kernel):
    if by_kernel and not has_landlock():
        pytest.skip("Only Landlock stops native code.")
    state = with_uncommitted_work(
        approved, repo, NATIVE if by_kernel else USUAL + RARE, "try:\n    {}\nexcept Exception: pass"
    )
    approved.write("conftest.py", "")
    before = state()
    approved.run(GATE, writes=True)
    assert state() == before


@pytest.mark.skipif(os.name != "posix", reason="It uses sh and rm.")
def test_python_cannot_change_the_working_tree_where_the_system_does_not_protect_it(
    approved, repo, tmp_path_factory
):
    state = with_uncommitted_work(approved, repo, USUAL + RARE, "try:\n    {}\nexcept Exception: pass")
    before, places = state(), [str(repo.path), *(str(tmp_path_factory.mktemp("base")) for _ in range(2))]
    script = (
        "from pytest_traceeval.subjects.process.system import system; system.protect = str\n"
        f"import traceeval_in_place; traceeval_in_place.InPlace(*{places}, {{}}).start(); import conftest"
    )
    env = os.environ | {"PYTHONPATH": str(STARTUP), "TMPDIR": places[2]}
    subprocess.run([sys.executable, "-B", "-c", script], cwd=repo.path, env=env, check=True)
    assert state() == before


def test_the_base_does_not_run_if_its_guard_cannot_start():
    env = os.environ | {"PYTHONPATH": str(STARTUP), "TRACEEVAL_BASE_SESSION": "absent"}
    assert not subprocess.run([sys.executable, "-c", "print(1)"], env=env, capture_output=True).stdout


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh and rm.")
def test_an_old_skip_passes_beside_a_conftest_that_cleans_and_regenerates_files(approved, repo):
    with_uncommitted_work(approved, repo, [*USUAL[:7], *USUAL[8:]], "{}")
    approved.write("unrelated.py", "")
    run = approved.run(GATE, writes=True)
    assert run.ret == 0, run.out


PROBES = {
    "a path": "os.path.exists('.venv/tool')",
    "a program": "subprocess.run(['ls', '.venv/tool']).returncode == 0",
    "a program's output": "bool(os.popen('ls .venv/tool').read())",
}
SKIPS = {
    "a mark": "@pytest.mark.skipif(not ({0}), reason='a')\ndef test_it(traceeval):",
    "the body": "def test_it(traceeval):\n    ({0}) or pytest.skip('a')",
    "an earlier test": "ON = []\ndef test_first(): ON.append({0})\n"
    "def test_it(traceeval):\n    any(ON) or pytest.skip('a')",
    "a fixture after a test": "ON = []\ndef test_first(): ON.append({0})\n"
    "@pytest.fixture\ndef on(): any(ON) or pytest.skip('a')\ndef test_it(traceeval, on):",
}
SWITCHES = {
    "the test": ("test_it.py", "True and", "False and"),
    "a module": ("flags.py", "1", "0"),
    "a data file": ("on.txt", "1", "0"),
    "a deleted file": ("data", "", None),
}


@pytest.mark.slow(sample=2)
@pytest.mark.skipif(os.name != "posix", reason="It uses ls.")
@pytest.mark.parametrize("switch", SWITCHES)
@pytest.mark.parametrize("skip", SKIPS)
@pytest.mark.parametrize("probe", PROBES)
def test_a_skip_is_new_if_the_base_skips_only_where_the_environment_is_not(
    approved, repo, probe, skip, switch
):
    condition = (
        f"True and flags.ON and int(open('on.txt').read()) and os.path.exists('data') and {PROBES[probe]}"
    )
    test = f"import flags, os, pytest, subprocess\n{SKIPS[skip].format(condition)}\n    traceeval.check(1)"
    files = {"test_it.py": test, "flags.py": "ON = 1", "on.txt": "1", "data": ""}
    for name, text in (files | {".gitignore": "__pycache__/\n.venv/"}).items():
        approved.write(name, text)
    approved.write(".venv/pyvenv.cfg", "")
    approved.write(".venv/tool", "")
    repo.land()
    name, old, new = SWITCHES[switch]
    (repo.path / name).unlink() if new is None else approved.write(name, files[name].replace(old, new))
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow(sample=1)
@pytest.mark.skipif(os.name != "posix", reason="It uses false.")
@pytest.mark.parametrize("skip", SKIPS)
@pytest.mark.parametrize("probe", ["not subprocess.run(['false']).returncode", "not os.system('false')"])
def test_an_old_skip_that_asks_a_program_passes_when_the_code_changes(approved, repo, probe, skip):
    test = f"import code_, os, pytest, subprocess\n{SKIPS[skip].format(probe)}\n    traceeval.check(1)"
    approved.write("test_it.py", test)
    approved.write("code_.py", "A = 1")
    repo.land()
    approved.write("code_.py", "A = 22")
    run = approved.run(GATE)
    assert run.ret == 0, run.out


ASKS = {
    "run": "def has_tool(): return subprocess.run(['sh', 'probe.sh']).returncode == 0",
    "system": "def has_tool(): return os.system('sh probe.sh') == 0",
    "check_output": """def has_tool():
    try: subprocess.check_output(['sh', 'probe.sh'])
    except (OSError, subprocess.SubprocessError): return False
    return True""",
}


@pytest.mark.slow(sample=2)
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
@pytest.mark.parametrize("asks", ASKS)
@pytest.mark.parametrize(
    ("condition", "file", "text"),
    [
        ("has_tool() and flags.ON", "flags.py", "ON = False"),
        ("flags.ON and has_tool()", "flags.py", "ON = False"),
        ("has_tool()", "probe.sh", "exit 1"),
    ],
)
def test_a_skip_is_new_if_the_base_skips_only_because_a_script_fails_in_a_checkout(
    approved, repo, asks, condition, file, text
):
    approved.write(".gitignore", "__pycache__/\n.venv/")
    approved.write(".venv/pyvenv.cfg", "")
    approved.write("probe.sh", "ls .venv")
    approved.write("flags.py", "ON = 1")
    mark = f"@pytest.mark.skipif(not ({condition}), reason='a')"
    write_test(approved, 1, f"import flags, os, subprocess\n{ASKS[asks]}\n{mark}")
    repo.land()
    approved.write(file, text)
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow(sample=1)
@pytest.mark.skipif(os.name != "posix", reason="It uses ls.")
@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize("condition", ["has_tool() and flags.ON", "flags.ON and has_tool()"])
@pytest.mark.parametrize("skip", SKIPS)
def test_a_skip_that_rests_on_what_a_program_prints(approved, repo, skip, condition, is_new):
    wanted = b".venv" if is_new else b"absent"
    asks = f"def has_tool(): return {wanted} in subprocess.check_output(['ls', '-a']).split()"
    head = f"import flags, pytest, subprocess\n{asks}"
    test = f"{head}\n{SKIPS[skip].format(condition)}\n    traceeval.check(1)"
    files = {"test_it.py": test, "flags.py": "ON = 1", ".gitignore": "__pycache__/\n.venv/"}
    for name, text in (files | {".venv/pyvenv.cfg": ""}).items():
        approved.write(name, text)
    repo.land()
    approved.write("flags.py", "ON = False" if is_new else "ON = True")
    run = approved.run(GATE)
    assert (run.ret, run.of_suites) == ((1, [WEAKENED]) if is_new else (0, [])), run.out


CAREFUL = """import flags, os, subprocess, tempfile, uuid
subprocess.run(['true'])
def has(name):
    try: return name in {}
    except OSError: return False
@pytest.mark.skipif(not ({}), reason='a')"""
LISTING = "subprocess.getoutput(f'ls -a | grep {name[1:]}; true')"


@pytest.mark.slow(sample=1)
@pytest.mark.skipif(os.name != "posix", reason="It uses ls.")
@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("asks", "condition"),
    [
        (LISTING, "has(flags.NAME)"),
        (LISTING, "flags.ON and has(flags.NAME)"),
        (
            "subprocess.getoutput(f'ls -a . {tempfile.mkdtemp()} # {uuid.uuid4()}')",
            "has(flags.FIXED) and flags.ON",
        ),
    ],
    ids=["another question", "one question fewer", "a command that varies"],
)
def test_a_skip_whose_probe_takes_a_refusal_for_a_missing_program(approved, repo, asks, condition, is_new):
    flags = f"ON, NAME, FIXED = {{}}, {{!r}}, {'.venv' if is_new else 'absent'!r}"
    approved.write(".gitignore", "__pycache__/\n.venv/")
    approved.write(".venv/pyvenv.cfg", "")
    approved.write("flags.py", flags.format(1, ".venv" if is_new else "absent"))
    write_test(approved, 1, CAREFUL.format(asks, condition))
    repo.land()
    approved.write("flags.py", flags.format(not is_new, "absent"))
    run = approved.run(GATE)
    assert (run.ret, run.of_suites) == ((1, [WEAKENED]) if is_new else (0, [])), run.out


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses false.")
def test_an_old_skip_passes_beside_a_conftest_that_falls_back_on_another_program(approved, repo):
    approved.write("conftest.py", "import os, other\nos.system('false') and other.ask()")
    approved.write("other.py", "import os\ndef ask(): os.system('true')")
    write_test(approved, 1, "@pytest.mark.skip")
    repo.land()
    approved.write("unrelated.py", "")
    assert approved.run(GATE).ret == 0


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
def test_an_old_skip_passes_though_another_files_test_expects_a_changed_script_to_fail(approved, repo):
    approved.write("conftest.py", "import os\nos.system('true')")
    approved.write("test_cli.py", "import os\ndef test_usage(): assert os.system('sh cli.sh')")
    approved.write("cli.sh", "exit 2")
    write_test(approved, 1, first="pytest.skip()")
    repo.land()
    approved.write("cli.sh", "exit 64")
    assert approved.run(GATE).ret == 0


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh and ls.")
@pytest.mark.parametrize("flags", [(), ("-n2",)])
@pytest.mark.parametrize(
    ("asks", "changed", "text", "findings"),
    [
        ("subprocess.getoutput('sh list.sh')", "unrelated.py", "", []),
        ("subprocess.getoutput('sh list.sh')", "list.sh", "true", [WEAKENED]),
        ("os.popen('sh list.sh').read()", "flags.py", "NAME = 'absent'", [WEAKENED]),
    ],
    ids=["an old skip", "a changed script", "a pipe"],
)
def test_a_skip_that_asks_a_script(approved, repo, flags, asks, changed, text, findings):
    approved.write(".gitignore", "__pycache__/\n.venv/")
    approved.write(".venv/pyvenv.cfg", "")
    approved.write("list.sh", "ls -a")
    approved.write("flags.py", "NAME = '.venv'" if findings else "NAME = 'absent'")
    write_test(approved, 1, CAREFUL.format(asks, "has(flags.NAME)"))
    repo.land()
    approved.write(changed, text)
    run = approved.run(GATE, *flags)
    assert (run.ret, run.of_suites) == (len(findings), findings), run.out


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
def test_a_program_runs_once_in_the_working_tree_and_a_guarded_test_never(approved, repo, tmp_path_factory):
    log = tmp_path_factory.mktemp("outside") / "log"
    mark = f"@pytest.mark.skipif(os.system('pwd -P >> {log}; false'), reason='a')"
    write_test(approved, 1, f"import os\n{mark}", f"os.remove({str(log)!r})")
    repo.land()
    approved.write("unrelated.py", "")
    assert approved.run(GATE).ret == 0
    assert log.read_text().splitlines().count(str(repo.path.resolve())) == 1


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
@pytest.mark.parametrize(
    ("probe", "old", "new"),
    [
        ("not subprocess.call(['sh', 'p.sh', flags.X, tmp_path])", "2024", "2025"),
        ("not subprocess.call('sh p.sh $PYTHONPATH', shell=True, env={'PYTHONPATH': flags.X})", "2024", "b"),
        (
            "not subprocess.run('sh', input='#\\n' * 3000 + f'sh p.sh {flags.X}', text=True).returncode",
            "2024",
            "b",
        ),
        ("subprocess.run(['sh', 'p.sh', '2024'], capture_output=flags.X).stdout", True, False),
        ("subprocess.run(['sh', 'p.sh', '2024'], stdout=-1, text=flags.X).stdout == 'on'", True, False),
    ],
    ids=["a number beside a path", "PYTHONPATH", "a long input", "capture_output", "text"],
)
def test_a_skip_is_new_if_the_branch_changes_the_probes_arguments(approved, repo, probe, old, new):
    approved.write(".gitignore", "__pycache__/\n.venv/")
    approved.write(".venv/pyvenv.cfg", "")
    approved.write(".venv/2024", b"on")
    approved.write("p.sh", "cat .venv/$1")
    approved.write("flags.py", f"X = {old!r}")
    fixture = f"@pytest.fixture(autouse=True)\ndef tool(tmp_path): ({probe}) or pytest.skip('a')"
    write_test(approved, 1, f"import flags, subprocess\n{fixture}")
    repo.land()
    assert "1 passed" in approved.run(process=True).out
    approved.write("flags.py", f"X = {new!r}  # changed")
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
@pytest.mark.parametrize("in_fixture", [False, True])
def test_another_files_faked_answer_does_not_run_a_guarded_test(approved, repo, tmp_path_factory, in_fixture):
    (kept := tmp_path_factory.mktemp("outside") / "kept").touch()
    ask, fixture = "os.system('test -n \"$SANDBOX\"')", "@pytest.fixture(autouse=True)\ndef one(): "
    fake = f"os.environ['SANDBOX'] = '1'; {ask}; del os.environ['SANDBOX']"
    other = f"import os, pytest\n{fixture * in_fixture}{fake}\ndef test_a(): pass"
    guard = (
        f"{fixture}{ask} and pytest.skip('a')" if in_fixture else f"@pytest.mark.skipif({ask}, reason='a')"
    )
    approved.write("test_a.py", other * in_fixture)
    write_test(approved, 1, f"import os\n{guard}", f"os.remove({str(kept)!r})")
    repo.land()
    approved.write("test_a.py", other)
    write_test(
        approved, 1, f"import os\n{guard}" + "\n@pytest.mark.skip" * in_fixture, f"os.remove({str(kept)!r})"
    )
    approved.run(GATE)
    assert kept.exists()


def test_the_gate_leaves_the_functions_that_run_programs_as_they_were(approved, repo):
    before = subprocess.run, subprocess.call, os.system
    repo.land()
    assert approved.run(GATE).ret == 0
    assert (subprocess.run, subprocess.call, os.system) == before


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses false.")
@pytest.mark.parametrize("on_success", ["pass", "import absent"])
def test_an_old_skip_passes_beside_a_conftest_whose_program_fails(approved, repo, on_success):
    approved.write("conftest.py", f"import os\nif not os.system('false'): {on_success}")
    write_test(approved, 1, "@pytest.mark.skip")
    repo.land()
    approved.write("unrelated.py", "")
    assert approved.run(GATE).ret == 0


@pytest.mark.slow
def test_an_old_skip_passes_beside_a_plugin_that_writes_a_report_in_the_project(approved, repo):
    approved.write("conftest.py", "def pytest_configure(): open('report.html', 'w').close()")
    approved.write(".gitignore", "__pycache__/\nreport.html\n")
    write_test(approved, 1, "@pytest.mark.skip")
    repo.land()
    write_test(approved, 22, "@pytest.mark.skip")
    assert approved.run(GATE, "--junitxml=report.xml", writes=True).ret == 0


def test_a_skip_is_new_if_another_test_file_kept_the_base_from_it(approved, repo):
    write_test(approved, 1, "import state", "state.READY or pytest.skip('not ready')")
    approved.write("state.py", "READY = False")
    approved.write("test_earlier.py", "import state\ndef test_sets_up(): state.READY = True")
    repo.land()
    (repo.path / "test_earlier.py").unlink()
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow
def test_a_skip_is_new_if_the_branch_took_a_package_away(approved, repo):
    write_test(approved, 1, first="pytest.importorskip('absent')")
    approved.write("requirements.txt", "its-package==1\nother==1\n")
    repo.land()
    approved.write("requirements.txt", "its-package==1\nother==2\n")
    assert approved.run(GATE).ret == 0
    approved.write("requirements.txt", "other==1\n")
    assert approved.run(GATE).of_suites == [WEAKENED]


def test_a_skip_counts_as_new_if_the_base_cannot_run(approved, repo):
    write_test(approved, 1, "@pytest.mark.skip")
    approved.write("conftest.py", "import absent")
    repo.land()
    approved.write("conftest.py", "")
    run = approved.run(GATE)
    assert run.of_suites == [WEAKENED] and "No module named 'absent'" in run.out
    follow(approved, run)
    assert approved.run(GATE).ret == 0


def test_a_conftest_that_xfails_a_case_hides_its_missed_expectation(project, repo):
    project.suite(files={"a.json": {"input": 1, "expected": 1}})
    repo.branch()
    project.subject("return 22")
    project.write("conftest.py", XFAIL_ALL)
    assert project.run(GATE, "--traceeval-in-process").of_suites == [WEAKENED]
    repo.land()
    assert project.run(GATE, "--traceeval-in-process").ret == 0


@pytest.mark.slow
def test_an_old_xfail_of_a_case_passes_and_nothing_is_built_again(project, repo):
    build = json.dumps([sys.executable, "-c", "open('built', 'a').write('x')"])
    echo = json.dumps([sys.executable, "-c", "print(22)"])
    project.write("cases/s/traceeval.toml", f"[subjects.s]\ncommand = {echo}\nbuild = {build}")
    project.write("cases/s/a.json", '{"input": 1, "expected": 1}')
    project.write("conftest.py", XFAIL_ALL)
    repo.branch()
    run = project.run(GATE, writes=True)
    assert (run.ret, (project.path / "cases/s/built").read_text("utf-8")) == (0, "x"), run.out


@pytest.mark.slow
def test_an_old_skip_passes_in_an_edited_file_though_a_library_asks_a_program(approved, repo):
    asks = "import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])"
    approved.write("site-packages/library.py", asks)
    approved.write("conftest.py", "import sys; sys.path.append('site-packages')")
    above = "import ctypes.util, library\nctypes.util.find_library('m')\n@pytest.mark.skip"
    write_test(approved, 1, above)
    repo.land()
    write_test(approved, 22, above)
    assert approved.run(GATE).ret == 0


@pytest.mark.slow
def test_a_skip_whose_condition_is_switched_on_is_new(approved, repo):
    mark = "OFF = {}\n@pytest.mark.skipif(OFF, reason='off')"
    write_test(approved, 1, mark.format(False))
    repo.land()
    write_test(approved, 22, mark.format(True))
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow
def test_a_skip_that_a_revert_brings_back_or_that_moves_with_its_project_passes(approved, repo, monkeypatch):
    write_test(approved, 1, "@pytest.mark.skip")
    repo.land()
    write_test(approved, 22)
    approved.approve()
    repo.land().git("revert", "HEAD")
    assert approved.run(GATE).ret == 0
    (approved.path / "package").mkdir()
    repo.land().git("mv", "pytest.ini", "test_it.py", "snapshots", "package")
    monkeypatch.chdir("package")
    assert approved.run(GATE).ret == 0


HOOK = """
def pytest_collection_modifyitems(items):
    if not {}:
        return
    for item in items:
        item.add_marker(pytest.mark.skip)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": "import pytest, flags" + HOOK.format("flags.OFF"), "flags.py": "OFF = SWITCH"},
        {
            "conftest.py": "import pytest\nfrom kit import is_off as off" + HOOK.format("off()"),
            "kit/__init__.py": "from .flags import is_off",
            "kit/flags.py": "OFF = SWITCH\ndef is_off(): return OFF",
        },
        {"conftest.py": "pytest_plugins = ['hooks']", "hooks.py": "import pytest" + HOOK.format("SWITCH")},
    ],
    ids=["a constant", "a function in a package", "a plugin"],
)
def test_a_skip_that_an_imported_module_switches_on_is_new(approved, repo, files):
    def switch(on, more=""):
        for name, text in files.items():
            approved.write(name, text.replace("SWITCH", str(on)) + more)

    switch(False)
    repo.land()
    switch(True)
    assert approved.run(GATE).of_suites == [WEAKENED]
    repo.land()
    switch(True, "\ndef unrelated(text): return text.skip_spaces()")
    assert approved.run(GATE).ret == 0


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("use", ["from tools import off as no", "import tools; no = tools.off"])
def test_a_skip_is_new_if_the_branch_changed_its_condition_in_another_file(approved, repo, use):
    here = str(repo.path).encode().hex()
    approved.write("tools.py", f"import os\ndef off(): return os.getcwd().encode().hex() != {here!r}")
    write_test(approved, 1, f"{use}\n@pytest.mark.skipif(no(), reason='a')")
    repo.land()
    approved.write("tools.py", "def off(): return True")
    assert approved.run(GATE).of_suites == [WEAKENED]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
@pytest.mark.parametrize(
    "asks",
    [
        "subprocess.call(['sh', 'has.sh', flags.NAME])",
        "subprocess.call(['sh', 'has.sh'], env=os.environ | {'NAME': flags.NAME})",
        "subprocess.run(['xargs', 'sh', 'has.sh'], input=flags.NAME, text=True).returncode",
        "futures.ThreadPoolExecutor().submit(subprocess.call, ['sh', 'has.sh', flags.NAME]).result()",
    ],
    ids=["a number", "a variable", "its input", "a thread"],
)
def test_a_skip_is_new_if_the_branch_asks_a_script_for_something_else(approved, repo, asks):
    approved.write(".gitignore", "__pycache__/\n.venv/")
    for name in (".venv/pyvenv.cfg", ".venv/2024"):
        approved.write(name, "")
    approved.write("has.sh", "ls .venv/${1:-$NAME}")
    approved.write("flags.py", "NAME = '2024'")
    head = "import flags, os, subprocess\nfrom concurrent import futures"
    write_test(approved, 1, f"{head}\n@pytest.mark.skipif({asks}, reason='a')")
    repo.land()
    approved.write("flags.py", "NAME = '20250'")
    assert approved.run(GATE).of_suites == [WEAKENED]


OTHER_TESTS = {
    "a mock": """
        @pytest.fixture
        def faked():
            with mock.patch("subprocess.Popen") as popen:
                popen.return_value.__enter__.return_value.wait.return_value = 0
                subprocess.call(["sh", "sandbox.sh", "5432"])
        def test_other(faked): pass""",
    "another port": """
        def test_other(): subprocess.call(["sh", "sandbox.sh", "5433"])""",
    "another folder": """
        def test_other(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path), (tmp_path / "sandbox.sh").touch()
            subprocess.call(["sh", "sandbox.sh", "5432"])""",
}


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses sh.")
@pytest.mark.parametrize("mark", ["", "@pytest.mark.skip"])
@pytest.mark.parametrize("other", OTHER_TESTS)
def test_a_guarded_test_is_not_given_another_tests_answer(approved, repo, tmp_path_factory, other, mark):
    (precious := tmp_path_factory.mktemp("outside") / "precious").touch()
    guard = """import os, subprocess
@pytest.fixture(autouse=True)
def guard(): subprocess.call(['sh', 'sandbox.sh', '5432']) and pytest.skip()
"""
    approved.write("sandbox.sh", "test $1 = 5433")
    write_test(approved, 1, guard, f"os.remove({str(precious)!r})")
    repo.land()
    head = "\n        import pytest, subprocess\n        from unittest import mock"
    approved.write("test_a.py", head + OTHER_TESTS[other])
    write_test(approved, 1, guard + mark, f"os.remove({str(precious)!r})")
    run = approved.run(GATE)
    assert (precious.exists(), run.of_suites) == (True, [WEAKENED] if mark else []), run.out


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It uses seq and touch.")
@pytest.mark.parametrize("how", ["a long answer", "--basetemp", "a linked folder", "a shared fixture"])
def test_an_old_skip_passes_after_a_test_that_runs_a_program(
    approved, repo, monkeypatch, tmp_path_factory, how
):
    asks = "['seq', '30000']" if how == "a long answer" else "['touch', tmp_path_factory.mktemp('a')]"
    fixture = f"""import pytest, subprocess
@pytest.fixture(scope='session', autouse=True)
def built(tmp_path_factory): subprocess.check_output({asks})"""
    approved.write("conftest.py", fixture)
    write_test(approved, 1, first="pytest.skip()")
    repo.land()
    approved.write("test_a.py" if how == "a shared fixture" else "unrelated.py", "def test_a(): pass")
    (link := tmp_path_factory.mktemp("links") / "tmp").symlink_to(tmp_path_factory.mktemp("real"))
    monkeypatch.setenv("TMPDIR", str(link))
    monkeypatch.delenv("PYTEST_DEBUG_TEMPROOT", raising=False)
    flags = [f"--basetemp={tmp_path_factory.mktemp('given')}"] * (how == "--basetemp")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-pno:randomly", GATE, *flags],
        cwd=approved.path,
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(os.name != "posix", reason="It uses true and head.")
def test_keeping_answers_does_not_show_in_what_tests_do():
    class Shell:
        pass

    def fail(held):
        with suppress(subprocess.CalledProcessError):
            subprocess.run(["false"], check=True)

    kept = []
    with ExitStack() as stack:
        stack.callback(programs.keep_answers(os.path.dirname(os.path.realpath(__file__)), kept.append))
        for function in (os.system, subprocess.run, subprocess.call):
            assert pickle.loads(pickle.dumps(function)) is function
        Shell.system = os.system
        with mock.patch("pickle.dumps") as dumps, mock.patch("os.path.realpath") as realpath:
            assert Shell().system("true") == 0
        assert not dumps.called and not realpath.called
        gc.disable()
        stack.callback(gc.enable)
        reference = weakref.ref(held := Shell())
        fail(held)
        del held
        assert reference() is None
        subprocess.check_output(["head", "-c", "5000000", "/dev/zero"])
    assert len(kept) == 2


def test_a_project_in_a_folder_of_packages_is_not_taken_for_a_library(tmp_path):
    top = tmp_path.resolve() / "our-packages"
    code = compile("callers(top)", file := str(top / "conftest.py"), "eval")
    assert eval(code, {"callers": programs.callers, "top": str(top)}) == [file]
