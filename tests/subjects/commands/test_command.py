import sys

from tests.subjects.scripts import assert_findings, program

TEXT = {"more": 'io = "text"'}
REFUSED = {"input": 1, "error": True}


def test_a_command_answers_with_one_json_value_and_its_exit_code(project):
    faults = {
        "pretty": ("os.write(1, b'\\xef\\xbb\\xbf\\r\\n 1\\r\\n'); os.write(2, b'x' * 2_000_000)", None, ""),
        "fails": ("say('1'); sys.exit('its own words')", "subject-error", "its own words"),
        "silent": ("", "invalid-output", "empty"),
        "chatty": ("say('starting', '1')", "invalid-output", "starting"),
        "twice": ("say('1', '1')", "invalid-output", "one JSON value"),
        "nan": ("say('NaN')", "invalid-output", "NaN"),
        "repeated-key": ("""say('{"a": 1, "a": 2}')""", "invalid-output", "twice"),
        "true": ("say('true')", "expected-mismatch", "1 -> true"),
        "dies-after-answering": ("say('1'); segfault()", "subject-crash", "SIGSEGV"),
        "hangs-after-answering": ("say('1'); os.close(1); time.sleep(100)", "subject-timeout", "1 s"),
    }
    assert_findings(project, "command", faults, settings="timeout = 1")


def test_only_a_commands_own_non_zero_exit_satisfies_error(project):
    faults = {
        "refuses": ("sys.exit(2)", None, ""),
        "accepts": ("say('1')", "expected-mismatch", "expects an error"),
        "garbage": ("say('oops')", "invalid-output", "oops"),
        "aborts": ("os.kill(os.getpid(), signal.SIGKILL)", "subject-crash", "SIGKILL"),
        "crashes-under-a-shell": ("sys.exit(139)", "subject-crash", "SIGSEGV"),
    }
    assert_findings(project, "command", faults, {"error": True})


def test_a_command_that_cannot_start_never_satisfies_error(project):
    commands = {
        "absent": ["./engine"],
        "not-executable": ["./data.txt"],
        "under-a-shell": ["sh", "-c", "./engine"],
        "no-script": [sys.executable, "-S", "engine.py"],
    }
    for name, argv in commands.items():
        program(project, "command", argv, {f"{name}.json": REFUSED, "data.txt": ""}, name=name)
    assert project.run().failing == {name: ["subject-error"] for name in commands}


def test_an_interpreter_that_cannot_load_the_program_never_satisfies_error(project):
    commands = {"no-module": ["-m", "absent_module"], "syntax": ["bad.py"], "imports": ["needs.py"]}
    sources = {"bad.py": "def f(:", "needs.py": "import absent_module"}
    for name, words in commands.items():
        program(project, "command", [sys.executable, *words], {f"{name}.json": REFUSED, **sources}, name=name)
    assert project.run().outcomes == dict.fromkeys(commands, "failed")


def test_an_argument_that_only_looks_like_a_script_is_not_taken_for_a_missing_one(project):
    case = {"input": "main.c\n", "expected": {"exit": 1, "stdout": "0\n"}}
    program(project, "command", ["grep", "-c", "setup.py"], {"a.json": case}, **TEXT)
    assert project.run().failing == {}


def test_a_large_input_reaches_a_command_that_echoes_it_and_troubles_none_that_ignores_it(project):
    big = "é" * 300_000
    program(project, "command", ["cat"], {"echoes.json": {"input": big, "expected": big}}, name="a")
    program(project, "command", ["echo", "1"], {"ignores.json": {"input": big, "expected": 1}}, name="b")
    assert project.run().outcomes == {"echoes": "passed", "ignores": "passed"}


def test_a_text_tool_is_approved_with_its_exit_code_and_a_change_is_a_line_diff(project):
    files = {"a.txt": "one\ntwo é\nthree\n", "none.txt": "", "tool.sh": "grep ."}
    settings = 'files = ["*.txt"]\n[fields]\ninput = "$text"'
    program(project, "command", ["sh", "tool.sh"], files, settings=settings, **TEXT)
    project.approve()
    assert project.stored() == {"a": {"exit": 0, "stdout": files["a.txt"]}, "none": {"exit": 1, "stdout": ""}}
    project.write("cases/s/tool.sh", "sed s/two/2/")
    run = project.run()
    assert run.finding("none", "unapproved-change")["paths"] == ["$.exit"]
    assert "-two é\n+2 é\n" in "".join(line.strip() + "\n" for line in run.out.split("\n"))


def test_text_is_passed_and_compared_byte_for_byte(project):
    def case(script, stdout):
        return {"input": script, "expected": {"exit": 0, "stdout": stdout}}

    files = {
        "exact.json": case("printf 'a\\r\\n b '", "a\r\n b "),
        "crlf.json": case("printf 'a\\r\\n'", "a\n"),
        "newline.json": case("echo a", "a"),
        "not-utf8.json": case("printf '\\377'", "\ufffd"),
        "crash.json": case("kill -KILL $$", ""),
        "not-text.json": case(["echo"], ""),
    }
    program(project, "command", ["sh"], files, **TEXT)
    assert project.run().failing == {
        **{key: ["expected-mismatch"] for key in ("crlf", "newline", "not-utf8")},
        "crash": ["subject-crash"],
        "not-text": ["invalid-case"],
    }


def test_file_is_the_cases_path_as_one_word_and_the_same_in_every_checkout(project):
    names = ["a b; echo $HOME", "-n", "deep/é"]
    files = {f"{name}.txt": "found\n" for name in names}
    settings = 'files = ["**/*.txt"]\n[fields]\ninput = "$text"'
    program(project, "command", ["grep", "-H", "found", "{file}"], files, settings=settings, **TEXT)
    project.approve()
    printed = {key: output["stdout"].removeprefix("./") for key, output in project.stored().items()}
    assert printed == {name: f"{name}.txt:found\n" for name in names}


def test_file_holds_the_input_of_a_listed_case_and_each_output_fed_back(project):
    cases = [{"id": "settles", "input": "aaaa\n"}, {"id": "grows", "input": "b\n"}]
    argv = ["sed", "s/aa/a/;s/b/bb/", "{file}"]
    program(project, "command", argv, {"f.json": cases}, settings="settle = true", **TEXT)
    assert "unsettled" in project.run("--snapshot-update").failing["f/grows"]
    assert project.stored() == {"f/settles": {"exit": 0, "stdout": "aaa\n"}}


def test_a_tool_that_prints_the_path_of_a_listed_case_gives_the_same_output_in_the_next_session(project):
    program(project, "command", ["wc", "-c", "{file}"], {"f.json": [{"id": "a", "input": "abc"}]}, **TEXT)
    project.approve()
    assert project.run().failing == {}
