"""The script that a helper process starts with. Its Python need not have this package installed."""

import gc
import os
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location

if __name__ == "__main__":
    # Our imports make no garbage. `helper.main` turns this on again, before the subject is imported.
    gc.disable()
    package = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    if tuple(sys.version_info) < (3, 11):
        print('{"unstarted": "its `interpreter` must be Python 3.11 or later"}')
        sys.exit(1)
    if not sys.flags.safe_path:
        del sys.path[0]
    # Load the package by its path. Adding its folder to `sys.path` would expose the packages beside it.
    spec = spec_from_file_location("pytest_traceeval", os.path.join(package, "__init__.py"))
    assert spec and spec.loader
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    import_module("pytest_traceeval.subjects.python.helper").main()
