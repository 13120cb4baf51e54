import shutil

import pytest

from tests.report.html.pages import read
from tests.versions.repository import AGAINST, branch, edit, numbers, script, traced

OLD = '[subjects.old]\npython = "old:f"\n'


def pair(project, old, new, cases=None, repeat=1, settings=""):
    project.suite(new, cases or numbers(1, 2), f'subject = "candidate"\n{settings}\n{OLD}', repeat=repeat)
    project.write("cases/s/old.py", f"import os\ndef f(x):\n    {old}\n")
    return "--traceeval-against=subject:old"


def test_with_no_scope_any_change_fails_and_nothing_is_stored(project, repo):
    project.suite("return x", numbers(1, 2))
    branch(project, repo)
    assert project.run(AGAINST).ret == 0
    project.subject("return 3 if x == 2 else x")
    run = project.run(AGAINST)
    assert run.failing == {"n/2": ["changed"]}
    assert "2 -> 3" in run.out
    assert f"traceeval why s --since {repo.git('rev-parse', 'main')[:12]}" in run.out
    assert not (project.path / "snapshots").exists()


def test_a_change_is_a_note_in_the_scope_and_a_leak_outside(project, repo):
    project.suite("return x", numbers(1, 2, 3))
    repo.branch()
    project.subject("return x if x == 3 else -x")
    run = project.run(AGAINST, "--traceeval-scope=n/1")
    assert (run.failing, run.notes) == ({"n/2": ["scope-leakage"]}, {"n/1": ["changed"]})


def test_the_old_version_is_the_merge_base(project, repo):
    project.suite("return x", numbers(1))
    repo.branch().git("checkout", "-q", "main")
    project.subject("return 0")
    repo.commit().git("checkout", "-q", "work")
    project.write("NOTES.md", "")
    repo.commit()
    assert project.run(AGAINST).ret == 0


def test_expectations_still_apply_and_an_xfail_hides_no_change(project):
    cases = {"n.json": [{"id": "1", "input": 1, "expected": 5}, {"id": "2", "input": 2, "xfail": "known"}]}
    run = project.run(pair(project, "return x", "return x * x", cases))
    assert run.failing == {"n/1": ["expected-mismatch"], "n/2": ["changed"]}
    assert run.outcomes == {"n/1": "failed", "n/2": "failed"}


def test_a_kind_gets_the_other_version_as_its_baseline(project):
    against = pair(project, "return x", "return x + 1", settings='kind = "growth:KIND"')
    project.write(
        "cases/s/growth.py",
        """
        from pytest_traceeval import Finding, Kind
        def check(evidence):
            yield Finding("grew", f"{evidence.baseline.run} gave {evidence.baseline.output}")
        KIND = Kind(checks=[check])
        """,
    )
    assert (
        project.run(against, "--traceeval-scope=*").finding("n/2", "grew")["message"] == "subject:old gave 2"
    )


def test_an_old_version_that_is_unstable_or_fails_is_no_leak(project):
    against = pair(
        project, "return os.getpid() if x % 2 else 1 / 0", "return x", numbers(1, 2, 3, 4), repeat=3
    )
    run = project.run(against, "--traceeval-scope=n/[34]")
    assert run.failing == {"n/1": ["baseline-unstable"], "n/2": ["baseline-failed"]}
    assert run.notes == {"n/3": ["baseline-unstable"], "n/4": ["baseline-failed"]}


def test_an_old_version_that_cannot_start_does_not_pass_for_one_that_refuses_the_input(project):
    against = pair(project, "syntax error", "raise ValueError", numbers(1, error=True))
    assert project.run(against, "--traceeval-scope=*").failing == {"n/1": ["baseline-refused"]}


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["subject:candidate"], "is the subject itself"),
        (["subject:absent"], "no selected suite has a subject for subject:absent"),
        (["code:"], "needs a ref"),
        (["code:absent"], "code:absent: git knows no such ref"),
        (["code:main", "--snapshot-update"], "Nothing is stored in a comparison with code:main"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(project, repo, flags, said):
    project.suite("return x", numbers(1))
    repo.commit()
    run = project.run("--traceeval-against", *flags)
    assert run.ret == 4
    assert said in run.out


def test_the_checkouts_own_path_is_no_difference(project, repo):
    project.suite("import os; return {__file__: os.getcwd()}", numbers(1))
    branch(project, repo)
    assert project.run(AGAINST).ret == 0


def test_a_suite_that_the_commit_lacks_brings_its_own_files_and_no_others(project, repo):
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    project.write("plugins/a.txt", "")
    project.write(
        "lib.py", "import os\ndef g(): return sorted(os.listdir(os.path.dirname(__file__) + '/plugins'))"
    )
    repo.branch()
    project.suite("import adapter; return adapter.g()", {**numbers(1), "adapter.py": "from lib import g"})
    repo.commit()
    assert project.run(AGAINST).ret == 0
    project.write("plugins/b.txt", "")
    assert project.run(AGAINST).failing == {"n/1": ["changed"]}


def test_a_program_that_is_all_new_has_no_old_version(project, repo):
    repo.branch()
    project.suite("return x", numbers(1))
    repo.commit()
    run = project.run(AGAINST)
    assert run.failing == {"n/1": ["baseline-refused"]}
    assert "cases/s/subject.py is new" in run.out


@pytest.mark.parametrize("moved", ["module", "suite"])
def test_a_program_that_has_moved_is_not_taken_from_today(project, repo, moved):
    project.suite("return x", numbers(1))
    repo.branch()
    project.subject("return 0")
    if moved == "suite":
        (project.path / "cases/s").rename(project.path / "cases/t")
    else:
        (project.path / "cases/s/subject.py").rename(project.path / "cases/s/renamed.py")
        edit(project, "cases/s/traceeval.toml", "subject:f", "renamed:f")
    assert project.run(AGAINST).failing == {"n/1": ["changed"]}


@pytest.mark.parametrize("what", ["variable", "other checkout"])
def test_no_answer_is_kept_from_an_earlier_session(project, repo, monkeypatch, tmp_path, what):
    site = tmp_path / "sibling"
    project.write(site / "rates.py", "import os\nRATE = os.environ.get('RATE', '10')")
    project.write(site / "rates-1.0.dist-info/RECORD", "rates.py,sha256=first")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.syspath_prepend(site)
    project.suite("import rates; return rates.RATE", numbers(1))
    repo.branch()
    project.subject("return '10'")
    assert project.run(AGAINST).ret == 0
    if what == "variable":
        monkeypatch.setenv("RATE", "11")
    else:
        project.write(site / "rates.py", "RATE = '11'")
    assert project.run(AGAINST).failing == {"n/1": ["changed"]}


def test_a_build_that_today_adds_makes_the_old_program_too(project, repo):
    script(project, "cases/s/run.in", "echo 10")
    settings = 'repeat = 1\n[subjects.a]\ncommand = ["./run"]\n'
    project.write("cases/s/traceeval.toml", settings)
    project.write("cases/s/n.json", numbers(1)["n.json"])
    project.write(".gitignore", "run\n")
    repo.branch()
    project.write("cases/s/traceeval.toml", f'{settings}build = ["cp", "run.in", "run"]')
    edit(project, "cases/s/run.in", "10", "11")
    assert project.run(AGAINST).failing == {"n/1": ["changed"]}


def test_a_version_file_that_installing_wrote_is_lent(project, repo):
    project.write("cases/s/shop/__init__.py", "from ._version import version")
    project.write("cases/s/shop/_version.py", "# file generated by setuptools-scm\nversion = '1.0'")
    project.write(".gitignore", "_version.py\n")
    project.suite("import shop; return shop.version", numbers(1))
    branch(project, repo)
    assert project.run(AGAINST).ret == 0


def test_an_old_build_that_fails_is_named(project, repo):
    project.suite("return x", numbers(1), 'build = ["false"]')
    repo.branch()
    project.settings('build = ["true"]')
    assert (
        "code:main cannot be set up. The build `false`"
        in project.run(AGAINST).finding("n/1", "build-failed")["message"]
    )


@traced
def test_a_case_file_is_todays_and_loads_the_old_program(project, repo):
    project.write(
        "cases/s/traceeval.toml",
        'repeat = 1\nfiles = ["*.sh"]\n[fields]\ninput = "$text"\n'
        '[subjects.a]\ncommand = ["sh", "{file}"]\nio = "text"\n',
    )
    project.write("cases/s/library", "word=old\n")
    for name in ("kept", "edited"):
        project.write(f"cases/s/{name}.sh", '. "$(dirname "$0")/library"; echo "$0 $word"\n')
    repo.branch()
    edit(project, "cases/s/edited.sh", "echo", "echo more")
    shutil.copy(project.path / "cases/s/kept.sh", project.path / "cases/s/new.sh")
    assert project.run(AGAINST).ret == 0
    project.write("cases/s/library", "word=new\n")
    assert list(project.run(AGAINST).failing.values()) == [["changed"]] * 3


def test_the_repository_is_left_as_it_was(project, repo):
    project.suite("return x", numbers(1))
    repo.branch()
    project.subject("return 0")
    before = project.tree(".git")
    assert project.run(AGAINST).failing == {"n/1": ["changed"]}
    assert project.tree(".git") == before


@pytest.mark.parametrize("source", ["$file", "$dir"])
def test_a_file_or_a_folder_is_todays_in_both_versions(project, repo, source):
    glob, inside = ("in/*/a.txt", "") if source == "$file" else ("in/*", "/a.txt")
    settings = f'files = ["{glob}"]\n[fields]\ninput = "{source}"'
    names = "x, os.path.abspath(x), os.path.dirname(x), x.upper().split('/')[-2:]"
    body = f"import os; return [{names}, open(x + '{inside}').read()]"
    project.suite(body, {"in/kept/a.txt": "1", "in/edited/a.txt": "2"}, settings)
    branch(project, repo)
    assert project.run(AGAINST).ret == 0
    project.write("cases/s/in/edited/a.txt", "3")
    project.write("cases/s/in/new/a.txt", "4")
    assert list(project.run(AGAINST).outcomes.values()) == ["passed"] * 3
    edit(project, "cases/s/subject.py", ".read()", ".read().replace('3', '5')")
    assert [key.split("/")[1] for key in project.run(AGAINST).failing] == ["edited"]


@pytest.mark.slow
def test_the_page_shows_the_old_output_under_xdist(project, repo, tmp_path):
    project.suite("return 'before'", numbers(1, 2))
    repo.branch()
    project.subject("return 'after'")
    run = project.run(AGAINST, "--traceeval-scope=n/1", "-n", "2", "--traceeval-html", tmp_path / "page.html")
    assert (run.failing, run.notes) == ({"n/2": ["scope-leakage"]}, {"n/1": ["changed"]})
    sheets = read(tmp_path / "page.html")
    for key in ("n/1", "n/2"):
        assert "before" in str({name: part for name, part in sheets[key].items() if name != "findings"})


def test_a_suite_without_that_version_is_held_to_its_approved_outputs(project):
    project.suite("return x", numbers(7), name="t")
    project.approve()
    project.subject("return 0", "t")
    run = project.run(pair(project, "return x", "return x"))
    assert run.failing == {"n/7": ["scope-leakage"]}
    assert "no subject for subject:old, so it is held to its approved outputs" in run.out
    assert project.traceeval("review", "--list").stderr == ""
