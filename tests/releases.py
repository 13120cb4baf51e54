"""Releases from PyPI, for the tests and benchmarks that gate a real project.

    release("sqlparse==0.5.0")                       # the unpacked wheel, a folder to put on PYTHONPATH
    release("pygments==2.18.0", sdist=True)          # the top folder of the source distribution
    release("datamodel-code-generator==0.25.9", dependencies=True)

pip fetches each one once, into the user's cache. Every caller shares the folder, so copy it to change it.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pytest-traceeval-releases")


def release(*requirements, sdist=False, dependencies=False):
    """Returns the folder that holds a release. Skips the test if no package index answers.

    Further requirements are installed beside the first, which is how to pin a dependency.
    """
    sort = "sdist" if sdist else "with-dependencies" if dependencies else "wheel"
    name = "+".join(requirements).replace("==", "-")
    folder = CACHE / sys.implementation.cache_tag / sort / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                if sdist:
                    _unpack_sdist(requirements[0], Path(scratch)).rename(folder)
                else:
                    target = Path(scratch, "site")
                    _pip(
                        "install", "--target", target, *([] if dependencies else ["--no-deps"]), *requirements
                    )
                    target.rename(folder)
    return folder


def copy_release(destination, *requirements, **options):
    """Copies a release, without bytecode, into a folder that may exist already, and returns that folder."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(release(*requirements, **options), destination, ignore=ignored, dirs_exist_ok=True)


def programs(site, folder):
    """Writes a launcher into the folder for each program of a release, and returns that folder.

    pip's own scripts name the Python that filled the cache, which may be gone by now.
    """
    for script in (site / "bin").iterdir():
        launcher = folder / script.name
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(script)])} "$@"\n')
        launcher.chmod(0o755)
    return folder


def _unpack_sdist(requirement, scratch):
    _pip(
        "download", "--no-deps", "--no-binary", requirement.partition("==")[0], "--dest", scratch, requirement
    )
    (archive,) = scratch.iterdir()
    subprocess.run(["tar", "--no-same-owner", "-xf", archive], cwd=scratch, check=True)
    archive.unlink()
    (top,) = scratch.iterdir()
    return top


def _pip(*args):
    done = subprocess.run([sys.executable, "-m", "pip", "--retries=1", *args], capture_output=True, text=True)
    if done.returncode and "from versions: none" in done.stderr:
        pytest.skip(f"no package index offers {args[-1]}")
    assert done.returncode == 0, done.stdout + done.stderr
