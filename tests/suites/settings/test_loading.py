import pytest

from pytest_traceeval import TraceevalError

SUBJECT = '\n[subjects.c]\npython = "m:f"\n'


def test_the_defaults_are_ten_calls_a_minute_each_and_exact_comparison(suite_of, tmp_path):
    suite = suite_of(SUBJECT)
    assert (suite.name, suite.root, suite.subject) == ("s", tmp_path / "s", "c")
    assert (suite.repeat, suite.timeout, suite.tolerance, suite.noise) == (10, 60, 0, 0)
    assert not any([suite.ignore, suite.preserve, suite.scope, suite.settle, suite.order_check])


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_every_key_is_read_however_the_file_was_saved(suite_of, tmp_path, encoding, newline):
    text = """
        kind = "plain"
        name = "größe"
        root = "../data"
        files = ["**/*.json"]
        subject = "b"
        repeat = 3
        timeout = 0.5
        ignore = ["$..['$H']"]
        tolerance = 0.25
        noise = 1e-9
        preserve = { run02 = ["sparse40"] }
        snapshot = false
        order_check = true
        [subjects.a]
        python = "pkg.engine:layout"
        call = "kwargs"
        [subjects.b]
        command = ["./engine", "{file}"]
        io = "text"
        [subjects.c]
        server = ["node", "e.mjs"]
        [subjects.d]
        outputs = "out/{key}.json"
        [scope]
        against = "run02"
        cases = ["nested/*"]
        tags = ["compound"]
        when = "m:f"
        paths = ["$.children"]
        new_fields = ["$.diagnostics"]
        [[scope.explained]]
        case = "flat/a"
        output = "sha256:HASH"
        cause = "why"
    """
    suite = suite_of(text.replace("HASH", "0" * 64).replace("\n", newline).encode(encoding))
    assert (suite.name, suite.root, suite.files) == ("größe", tmp_path / "data", ("**/*.json",))
    assert (suite.subject, suite.repeat, suite.timeout, suite.ignore) == ("b", 3, 0.5, ("$..['$H']",))
    assert (suite.tolerance, suite.noise, suite.snapshot, suite.order_check) == (0.25, 1e-9, False, True)
    assert suite.preserve == {"run02": ("sparse40",)}
    a, b, c, d = suite.subjects.values()
    assert (a.python, a.call) == ("pkg.engine:layout", "kwargs")
    assert (b.command, b.io) == (("./engine", "{file}"), "text")
    assert (c.server, d.outputs) == (("node", "e.mjs"), "out/{key}.json")
    scope = suite.scope
    assert (scope.against, scope.cases, scope.tags) == ("run02", ("nested/*",), ("compound",))
    assert (scope.when, scope.paths, scope.new_fields) == (("m:f",), ("$.children",), ("$.diagnostics",))
    assert [(one.case, one.cause) for one in scope.explained] == [("flat/a", "why")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("repaet = 2", "Did you mean 'repeat'"),
        ("order-check = true", "Did you mean 'order_check'"),
        ('kind = "plane"', "Did you mean 'plain'"),
        ("kind = 1", "kind: must be text"),
        ('kind = "absent:kind"', "No module named 'absent'"),
        ('name = "a/b"', "name: "),
        ('name = ".."', "name: "),
        ("root = 1", "root: must be text"),
        ("files = [1]", "files: must be text"),
        ('files = ["../*.json"]', "`root`"),
        ('files = ["/data/*.json"]', "`root`"),
        ('subject = "cc"', r"no \[subjects.cc\]. Did you mean 'c'"),
        *((f"repeat = {bad}", "repeat: must be a whole number") for bad in ("0", "2.0", "true", '"10"')),
        *((f"timeout = {bad}", "timeout: must be a number") for bad in ("0", "-1", "nan", "true", '"60s"')),
        *((f"tolerance = {bad}", "tolerance: must be a number") for bad in ("-1", "inf", "nan", "true")),
        *((f"noise = {bad}", "noise: must be a number") for bad in ("-1", "inf", "nan")),
        ('ignore = ["time"]', "RFC 9535"),
        ('ignore = ["$"]', "whole output"),
        ('preserve = ["a"]', "preserve: must be a table"),
        ('preserve = { "../x" = ["a"] }', "cannot name a frozen run"),
        ("preserve = { run02 = [1] }", "preserve.run02: must be text"),
        ('snapshot = "false"', "true or false"),
        ("order_check = 1", "true or false"),
        ('settle = { form = "$.a" }', "Did you mean 'from'"),
        ("settle = { within = 0 }", "settle.within: must be"),
        ('variants = ["shuffle"]', "no variant 'shuffle'"),
        ('fields = { expect = "valid" }', "Did you mean 'expected'"),
        ("fields = { input = [1] }", "fields.input: must be text"),
        ('scope = { case = ["a"] }', "Did you mean 'cases'"),
        ('scope = { paths = ["children"] }', "RFC 9535"),
        ('scope = { new_fields = ["$"] }', "whole output"),
        ('scope = { explained = [{ case = "a", cause = "b" }] }', "needs the key 'output'"),
    ],
)
def test_a_bad_setting_is_refused_with_its_file_line_and_cause(suite_of, line, cause):
    with pytest.raises(TraceevalError, match=rf"^s/traceeval.toml:3: .*{cause}"):
        suite_of(f"# {line}\n\n{line}{SUBJECT}")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "exactly one of python, command, server, outputs"),
        ('python = "m:f"\ncommand = ["x"]', "exactly one of"),
        ('pyton = "m:f"', "Did you mean 'python'"),
        ('python = "m.f"', '"module:name"'),
        ('python = "m:f"\ncall = "args"', "'kwargs'"),
        ('python = "m:f"\nio = "text"', "only to a command"),
        ('command = ["x"]\ncall = "kwargs"', "only to a python"),
        ('command = ["x"]\nio = "bytes"', "'text'"),
        ('command = "./engine --json"', "a list of words"),
        ("server = []", "a list of words"),
        ('outputs = "out.json"', "must hold {key}"),
        ('python = "m:f"\n[subjects.d]\npython = "m:g"', "name the default among c, d"),
        ("python = m:f", "not valid TOML.*line 2"),
    ],
)
def test_a_bad_subject_is_refused(suite_of, table, cause):
    with pytest.raises(TraceevalError, match=rf"^s/traceeval.toml.*{cause}"):
        suite_of(f"[subjects.c]\n{table}\n")


def test_a_suite_with_no_subject_is_told_what_to_add(suite_of):
    with pytest.raises(TraceevalError, match=r"Add \[subjects.candidate\]"):
        suite_of("")


def test_a_key_of_the_suite_written_below_a_table_is_told_to_move_above_it(suite_of):
    with pytest.raises(TraceevalError, match=r"toml:4: .*repeat.*above"):
        suite_of(SUBJECT + "repeat = 1\n")


@pytest.mark.parametrize("target", [(), ("cases/s",), ("cases/s/f.json",), ("cases/s/f.json::a",)])
def test_bad_settings_fail_the_session_however_the_suite_is_asked_for(project, target):
    project.suite(files={"f.json": [{"id": "a", "input": 1, "expected": 1}]}, settings="timeuot = 1")
    run = project.run(*target)
    assert run.ret in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERRUPTED)
    assert "cases/s/traceeval.toml:2: timeuot: unknown key. Did you mean 'timeout'?" in run.out
    assert "Traceback" not in run.out
