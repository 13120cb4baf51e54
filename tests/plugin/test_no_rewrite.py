import subprocess
import sys

CONFTEST = """
import sys
def pytest_unconfigure():
    rewritten = {name for name, module in list(sys.modules.items()) if "@pytest_ar" in vars(module)}
    assert "pytest_traceeval.gate.state" in sys.modules and "conftest" in rewritten
    assert not {name for name in rewritten if name.startswith("pytest_traceeval.")}
"""


def test_pytest_rewrites_a_projects_asserts_and_not_ours(project):
    project.suite("return x", {"a.json": {"input": 1, "expected": 1}}, repeat=1)
    project.write("conftest.py", CONFTEST)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=project.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
