from tests.versions.repository import repo  # noqa: F401
