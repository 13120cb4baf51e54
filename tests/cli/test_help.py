import subprocess
import sys
from pathlib import Path

from pytest_traceeval.cli import commands

EXTRAS = ("PIL", "blake3", "numpy", "orjson", "rfc8785", "rich", "rustworkx", "scipy", "shapely", "zstandard")


def test_every_command_gives_its_help_without_any_extra():
    names = [file.stem for file in Path(commands.__file__).parent.glob("[a-z]*.py")]
    code = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS!r}))
from pytest_traceeval.cli import main
sys.exit(max(main([name, "--help"]) for name in {names!r}))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage: traceeval ") == len(names)
