import subprocess

import pytest

TEXTS = {"lf": "a\nb\n", "crlf": "a\r\nb\r\n", "mixed": "a\r\nb\nc\r", "bom": "\ufeffé  ", "empty": ""}


def texts(project):
    tree = project.tree("snapshots/s/approved/c")
    return {name.removesuffix(".txt"): data for name, data in tree.items() if name.endswith(".txt")}


def suite(project, inputs, settings='store = "text"'):
    project.suite(files={"c.json": [{"id": id, "input": x} for id, x in inputs.items()]}, settings=settings)


@pytest.mark.parametrize(("autocrlf", "attributes"), [("true", ""), ("input", "* text eol=crlf\n")])
def test_text_comes_out_of_git_byte_for_byte_whatever_autocrlf_says(project, autocrlf, attributes):
    def git(*args):
        settings = ["-c", f"core.autocrlf={autocrlf}", "-c", "user.name=t", "-c", "user.email=t@example.org"]
        return subprocess.run(["git", *settings, *args], cwd=project.path, check=True, capture_output=True)

    suite(project, TEXTS)
    project.write(".gitattributes", attributes)
    git("init")
    project.approve()
    git("add", "snapshots", ".gitattributes")
    git("commit", "-m", "Approve")
    git("rm", "-r", "snapshots")
    git("checkout", "HEAD", "--", "snapshots")
    assert b"\r\n" in project.tree()["s/approved/c/lf.json"], "git did convert the other files"
    assert texts(project) == {id: text.encode() for id, text in TEXTS.items()}
    assert project.run("--traceeval-against=git:HEAD", "--traceeval-scope=c/empty").ret == 0
    project.subject("return x.replace('\\r\\n', '\\n').rstrip(' ')")
    assert project.run().failing == {f"c/{id}": ["unapproved-change"] for id in ("bom", "crlf", "mixed")}
    project.approve()
    assert b"+a\n+b\n" in git("diff", "--", "snapshots/s/approved/c/crlf.txt").stdout


def test_a_text_file_goes_with_its_case_or_its_form_and_its_loss_is_not_mended_in_silence(project):
    suite(project, {"a": "one", "b": "two", "surrogate": "\ud800", "number": 1, "a.txt": "three"}, "")
    project.approve()
    project.settings('store = "text"')
    assert project.run("--snapshot-update").ret == 0
    assert sorted(texts(project).values()) == [b"one", b"three", b"two"] and project.run().ret == 0
    suite(project, {"a": "one", "b": 2})
    project.approve()
    assert texts(project) == {"a": b"one"}
    (project.path / "snapshots/s/approved/c/a.txt").unlink()
    assert project.run("--snapshot-update").failing == {"c/a": ["invalid-snapshot"]} and not texts(project)


def test_a_formatter_that_needs_a_second_pass_is_unsettled_within_one(project):
    project.write(
        "cases/s/traceeval.toml",
        """
        repeat = 1
        store = "text"
        settle = { from = "$.stdout", within = 1 }
        [subjects.c]
        command = ["sed", "s/  / /"]
        io = "text"
        """,
    )
    project.write(
        "cases/s/c.json",
        [
            {"id": "once", "input": "a  b\n"},
            {"id": "twice", "input": "a   b\n"},
            {"id": "allowed", "input": "c   d\n", "settle": {"from": "$.stdout", "within": 2}},
            {"id": "nowhere", "input": "e\n", "settle": {"from": "$.out"}},
        ],
    )
    run = project.run("--snapshot-update")
    assert {key for key, names in run.failing.items() if "unsettled" in names} == {"c/twice", "c/nowhere"}
    assert texts(project) == {"once": b"a b\n", "allowed": b"c  d\n"}
