"""Writing the reports that the flags ask for."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

import pytest

from ...gate.state import OpenSuite
from ...report.session import Session
from ...values.text.one_line import printable
from ...whole_files import write_report
from .. import flags

_REPORTS = {"traceeval_json": "json_report", "traceeval_markdown": "markdown"}


def write_reports(config: pytest.Config, session: Session, suites: Mapping[str, OpenSuite]) -> list[str]:
    """Write each report of the session. Returns a message for each that cannot be written."""
    errors: list[str] = []
    for flag, module in _REPORTS.items():
        if path := flags.path(config, flag):
            errors += _write(path, import_module(f"...report.{module}", __package__).render(session))
    if path := flags.path(config, "traceeval_html"):
        from ...gather.session_page import page_of_session
        from ...report.html import render

        page = page_of_session(
            session, suites, config.invocation_params.dir, config.getoption("traceeval_pending")
        )
        errors += _write(path, render(page))
    if (
        os.environ.get("GITHUB_ACTIONS")
        and (summary := os.environ.get("GITHUB_STEP_SUMMARY"))
        and session.suites
    ):
        from ...report.github import job_summary

        errors += _write(Path(summary), job_summary(session), append=True)
    return errors


def _write(path: Path, text: str, *, append: bool = False) -> list[str]:
    data = text.encode(errors="backslashreplace")
    try:
        if append:
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "ab") as file:
                file.write(data)
        else:
            write_report(path, data)
    except OSError as error:
        return [printable(f"The report {path} cannot be written: {error.strerror}.")]
    return []
