import shutil

from tests.doc_blocks import follow
from tests.project import CHECKOUT


def test_the_recipes_work_on_a_copy_of_the_package(project, monkeypatch):
    shutil.copytree(CHECKOUT / "pytest_traceeval", project.path / "pytest_traceeval")
    needed = ("conftest.py", "pyproject.toml", "tests/*.py", "tests/windows/left_out.py")
    for file in (file for name in needed for file in CHECKOUT.glob(name)):
        project.write(file.relative_to(CHECKOUT), file.read_bytes())
    (project.path / "pytest.ini").unlink()
    monkeypatch.setenv("PYTHONPATH", str(project.path))
    follow(project, (CHECKOUT / "CONTRIBUTING.md").read_text(encoding="utf-8"))
