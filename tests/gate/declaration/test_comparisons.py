"""`comparisons` in `[declaration]`."""


def test_a_second_frozen_candidate_is_not_viable_where_one_comparison_is_allowed(project):
    project.suite(files={"a.json": {"input": 1, "expected": 1}}, settings="[declaration]\ncomparisons = 1")

    def verdict(*flags):
        project.run(*flags, "--traceeval-markdown=verdict.md")
        return (project.path / "verdict.md").read_text()

    assert project.traceeval("declare", "cases/s").returncode == 0
    assert "Verdict: viable" in verdict("--traceeval-freeze=first")
    assert "Verdict: viable" in verdict()
    second = verdict("--traceeval-freeze=second")
    assert "Verdict: not viable" in second
    assert "| No more than 1 frozen comparison | NO | first, second |" in second
    # Declaring the same terms again does not start the count anew.
    assert project.traceeval("declare", "cases/s").returncode == 0
    assert "Verdict: not viable" in verdict()
