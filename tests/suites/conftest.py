import json

import pytest

from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.reading.catalog import Catalog
from pytest_traceeval.suites.settings.loading import read_suite


@pytest.fixture
def suite_of(tmp_path):
    """Read the text of a traceeval.toml, with no pytest run."""

    def read(settings):
        path = tmp_path / "s" / "traceeval.toml"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(settings if isinstance(settings, bytes) else settings.encode())
        return read_suite(path, Project(tmp_path, tmp_path / "snapshots"))

    return read


@pytest.fixture
def cases_of(tmp_path, suite_of):
    """Write case files (bytes, text, or else a JSON value), and read the suite's cases by key."""

    def read(files, settings="", subject='python = "m:f"'):
        for name, content in files.items():
            path = tmp_path / "s" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        cases = list(Catalog(suite_of(f"{settings}\n[subjects.c]\n{subject}\n")))
        assert len({case.key for case in cases}) == len(cases)
        return {case.key: case for case in cases}

    return read
