import ast
import sys
from pathlib import Path

from pytest_traceeval.reference import layouts


def test_the_engines_import_only_each_other_and_the_standard_library():
    imported = set()
    for source in Path(layouts.__file__).parent.glob("*.py"):
        for statement in ast.walk(ast.parse(source.read_text())):
            if isinstance(statement, ast.Import):
                imported |= {alias.name for alias in statement.names}
            elif isinstance(statement, ast.ImportFrom) and statement.level != 1:
                imported.add("." * statement.level + (statement.module or ""))
    assert imported
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
