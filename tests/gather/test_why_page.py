from tests.versions.repository import edit, numbers, script
from tests.why.asking import why


def test_a_search_that_stops_before_it_finds_a_change_has_no_passing_page(project, repo, tmp_path):
    script(project, "cases/s/run", "read x\nsleep 0\necho $x")
    project.write("cases/s/traceeval.toml", 'repeat = 1\n[subjects.a]\ncommand = ["./run"]\n')
    project.write("cases/s/n.json", numbers(1)["n.json"])
    repo.commit()
    edit(project, "cases/s/run", "sleep 0", "sleep 60")
    answer = why("--seconds=0.5", "--html", tmp_path / "why.html")
    assert (answer.ret, answer.report["finished"], answer.unexplained) == (1, False, {})
    assert '<header id="verdict" class="unproven">' in (tmp_path / "why.html").read_text(encoding="utf-8")
