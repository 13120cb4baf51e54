def test_letters_beyond_ascii_work_under_the_c_locale_without_utf8_mode(project, monkeypatch):
    cases = [{"id": "zoë", "input": "ü"}]
    project.suite("import os\nreturn [x, os.environb[b'N'].decode()]", {"c.json": cases}, 'env = { N = "é" }')
    project.write("cases/t/traceeval.toml", 'repeat = 1\n[subjects.c]\ncommand = ["echo", "é"]\nio = "text"')
    project.write("cases/t/t.json", cases)
    project.write("cases/u/traceeval.toml", '[subjects.c]\noutputs = "{key}.txt"')
    project.write("cases/u/u.json", cases)
    project.write("cases/u/u/zoë.txt", "1")
    project.approve()
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    run = project.run("-v", process=True)
    assert (run.ret, run.outcomes) == (0, dict.fromkeys(["c/zoë", "t/zoë", "u/zoë"], "passed")), run.out
    project.subject("return x")
    run = project.run("--snapshot-update", "--traceeval-reason=für", "--traceeval-in-process", process=True)
    assert (run.ret, project.stored()) == (0, {"c/zoë": "ü"}), run.out
    assert "für" in [entry["reason"] for entry in project.ledger()]
