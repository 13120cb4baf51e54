"""A real upgrade, read by its groups: sqlglot 25.0.0 to 26.0.0, on the older release's own statements."""

import json
import shutil

import pytest

from tests.cli.calling import traceeval
from tests.releases import copy_release, release

SUBJECT = """
import logging

import sqlglot

logging.disable()


def transpile(sql, dialect):
    try:
        return sqlglot.transpile(sql, write=dialect)[0]
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def f(sql):
    return {dialect: transpile(sql, dialect) for dialect in ("duckdb", "tsql", "bigquery")}
"""


def install(project, version):
    shutil.rmtree(project.path / "cases/s/sqlglot", ignore_errors=True)
    copy_release(project.path / "cases/s", f"sqlglot=={version}")


@pytest.mark.slow
def test_the_lost_arguments_of_levenshtein_stand_alone_in_an_account_of_150_lines(project):
    fixture = release("sqlglot==25.0.0", sdist=True) / "tests/fixtures/identity.sql"
    statements = fixture.read_text(encoding="utf-8").splitlines()
    cases = [{"id": str(line), "input": sql} for line, sql in enumerate(statements, 1)]
    project.suite(files={"identity.json": cases}, settings='files = ["identity.json"]')
    project.write("cases/s/subject.py", SUBJECT)
    install(project, "25.0.0")
    project.approve()
    install(project, "26.0.0")
    run = project.run()
    moved = [path for key in run.failing for path in run.finding(key, "unapproved-change")["paths"]]
    assert len(run.cases) == 874 and 80 <= len(moved) <= 100
    assert len(run.out.splitlines()) <= 150
    (slip,) = (
        f"identity/{case['id']}" for case in cases if "LEVENSHTEIN('gumbo', 'gambol', 2" in case["input"]
    )
    groups = json.loads(traceeval("review", "--list", "--json").out)["groups"]
    assert sorted(key for group in groups for key in group["cases"]) == sorted(run.failing)
    (own,) = (group for group in groups if slip in group["cases"])
    assert own["cases"] == [slip] and 'lost ", 2, 1, 1"' in own["title"]
    assert own["title"] in run.out and f"s/{slip}" in run.out
