"""pytest's command line and ini options."""

import argparse
import json
import os
import shlex
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..gate.options import Options
    from ..suites.project import Project

VARIABLES = pytest.StashKey[dict[str, str]]()
"""The environment that pytest was started with."""
ANSWERS = pytest.StashKey[list[tuple[str, str, bytes]]]()
"""Under the git gate, what the programs that the project's code ran have answered."""
_SNAPSHOTS = pytest.StashKey[Path]()


def add(parser: pytest.Parser) -> None:
    parser.addini(
        "traceeval_snapshots", "folder of traceeval's stored runs, from the rootdir", default="snapshots"
    )
    option = parser.getgroup(
        "traceeval", "traceeval: an acceptance gate (approve with --snapshot-update)"
    ).addoption
    option("--traceeval-reason", metavar="TEXT", help="why approved outputs change; it goes into the ledger")
    option("--traceeval-allow-ci", action="store_true", default=None, help="approve although CI is set")
    option("--traceeval-freeze", metavar="RUN", help="store this session's outputs as a frozen run")
    option("--traceeval-subject", metavar="NAME", help="use this subject, and deselect suites without it")
    option(
        "--traceeval-scope",
        metavar="X",
        action="append",
        help="what may change: a key glob, tag:NAME, input:REGEX, when:TEST, edit:OLD=>NEW, path:PATH or "
        "new:PATH (repeatable)",
    )
    option(
        "--traceeval-against",
        metavar="BASELINE",
        help="what everything outside the scope must equal: a run, git:REF, code:REF or subject:NAME",
    )
    option("--traceeval-root", metavar="PATH", help="stand in for one suite's root")
    option(
        "--traceeval-repeat",
        metavar="N",
        type=_positive,
        help="calls a case; 1 turns the determinism check off",
    )
    option(
        "--traceeval-in-process",
        action="store_true",
        default=None,
        help="call Python subjects in pytest's process",
    )
    option(
        "--traceeval-shard", metavar="I/N", type=_shard, help="run the Ith of N parts of the cases, from 1"
    )
    option(
        "--traceeval-order-of",
        metavar="KEY",
        action="append",
        help="limit the order check to this case (repeatable)",
    )
    option("--traceeval-json", metavar="PATH", help="write the JSON report")
    option("--traceeval-markdown", metavar="PATH", help="write the verdict as Markdown")
    option("--traceeval-html", metavar="PATH", help="write one self-contained page to review the session in")
    option(
        "--traceeval-pending",
        metavar="DIR",
        help="keep unapproved outputs here, for `traceeval review --from DIR`",
    )


def any_given(config: pytest.Config) -> bool:
    """Whether any of our flags is on the command line."""
    return any(
        name.startswith("traceeval_") and value is not None for name, value in vars(config.option).items()
    )


def check_paths(config: pytest.Config) -> None:
    """Refuse a report that would overwrite a user's file, or a flag's value that pytest took for a path."""
    from ..whole_files import check_report_path

    for name in ("json", "markdown", "html"):
        try:
            if report := path(config, f"traceeval_{name}"):
                check_report_path(report)
        except OSError as error:
            raise pytest.UsageError(f"--traceeval-{name} {error.filename}: {error.strerror}.") from None
    # pytest finds its rootdir before it knows our flags, and takes a value that exists for a path of tests.
    here = config.invocation_params.dir
    words = [*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *map(str, config.invocation_params.args)]
    asked = [here / str(given).partition("::")[0] for given in config.getoption("file_or_dir") or ()]
    for flag, value in pairwise(words) if not config.getoption("inifilename") else ():
        takes_value = flag.startswith("--traceeval-") and config.getoption(flag, True) is not True
        if takes_value and value and os.path.exists(here / value):
            meant, found = _rootdir(asked, here), _rootdir([*asked, here / value], here)
            if meant != found and meant != (config.inipath.parent if config.inipath else config.rootpath):
                from ..subjects.process.shell import shell

                raise pytest.UsageError(
                    f"pytest has taken {value} for a path of tests, so it looked for its settings in {found} "
                    f"and not in {meant}. Write {flag}={shell.quote(value)}, with the equals sign."
                )


def _rootdir(paths: list[Path], here: Path) -> Path:
    from ..cli.project import configuration

    folders = [os.path.abspath(one if one.is_dir() else one.parent) for one in paths if os.path.exists(one)]
    return configuration(Path(os.path.commonpath(folders or [str(here)])))[0]


def for_rerun(config: pytest.Config) -> tuple[str, ...]:
    """Return the flags that a case must be run with again to get the same verdict."""
    words = []
    for name in ("subject", "scope", "against", "root", "repeat"):
        given = config.getoption(f"traceeval_{name}")
        values = given if isinstance(given, list) else [] if given is None else [given]
        words += [f"--traceeval-{name}={value}" for value in values]
    for flag in ("--traceeval-in-process", "--runxfail"):
        words += [flag] if config.getoption(flag, False) else []
    for flag, name in (("--config-file", "inifilename"), ("--rootdir", "rootdir")):
        words += [f"{flag}={config.getoption(name)}"] if config.getoption(name) else []
    return (*words, *(f"--override-ini={one}" for one in config.getoption("override_ini") or ()))


def snapshots(config: pytest.Config) -> Path:
    """Return the folder that holds every suite's store."""
    if _SNAPSHOTS not in config.stash:
        config.stash[_SNAPSHOTS] = Path(
            os.path.normpath(config.rootpath / config.getini("traceeval_snapshots"))
        )
    return config.stash[_SNAPSHOTS]


def path(config: pytest.Config, name: str) -> Path | None:
    """Return the path that a flag gives, from where pytest was started. None if the flag is not given."""
    given = config.getoption(name)
    return (
        None
        if given is None
        else Path(os.path.normpath(config.invocation_params.dir / os.path.expanduser(given)))
    )


def project(config: pytest.Config) -> "Project":
    """Return what suites take from pytest's configuration."""
    from ..suites.project import Project

    cache = None
    if config.pluginmanager.has_plugin("cacheprovider"):
        cache = config.rootpath / os.path.expandvars(os.path.expanduser(config.getini("cache_dir")))
    return Project(config.rootpath, snapshots(config), tuple(config.getini("pythonpath")), cache)


def options(config: pytest.Config) -> "Options":
    """Return the session's flags in the form that the gate takes."""
    from ..gate.options import Options
    from ..subjects.process.native import from_native
    from ..subjects.process.system import system

    def given(name: str) -> bool:
        return bool(config.getoption(name, False))

    option, worker = config.option, getattr(config, "workerinput", {})
    debugging = given("usepdb") or given("trace")
    return Options(
        subject=option.traceeval_subject,
        repeat=option.traceeval_repeat,
        in_process=given("traceeval_in_process") or debugging,
        debugging=debugging,
        scope=tuple(map(from_native, option.traceeval_scope or ())),
        order_of=tuple(map(from_native, option.traceeval_order_of or ())),
        against=option.traceeval_against,
        root=path(config, "traceeval_root"),
        update="new" if given("update_new_snapshots_only") else "all" if given("update_snapshots") else None,
        reason=from_native(option.traceeval_reason or ""),
        keep_unused=given("no_cleanup") or given("disable_unused_snapshots"),
        allow_ci=given("traceeval_allow_ci"),
        freeze=option.traceeval_freeze,
        ignore_xfail=given("runxfail"),
        shard=option.traceeval_shard and tuple(option.traceeval_shard),
        session=worker.get("traceeval_session"),
        # At least two, or the core would be idle between one process and the next.
        at_once=max(system.cores() // worker["workercount"], 2) if worker.get("workercount", 1) > 1 else None,
        keep_outputs=given("traceeval_html"),
        variables=json.loads(worker.get("traceeval_variables", "null")) or config.stash.get(VARIABLES, None),
        paths=tuple(config.invocation_params.dir / str(one).partition("::")[0] for one in config.args),
    )


def dirname_overlaps(config: pytest.Config) -> bool:
    """Whether --snapshot-dirname could lead syrupy to our stores, whose files it would delete as unused."""
    given = config.getoption("snapshot_dirname", None)
    if given is None:
        return False
    ours, theirs = snapshots(config), Path(os.path.normpath(given))
    if theirs.is_absolute():
        return ours.is_relative_to(theirs) or theirs.is_relative_to(ours)
    first = next((part for part in theirs.parts if part != ".."), None)
    return first is None or first.casefold() in os.path.relpath(ours, config.rootpath).casefold().split(
        os.sep
    )


def overlap_message(config: pytest.Config) -> str:
    """Return the error message for `dirname_overlaps`."""
    return (
        f"--snapshot-dirname {config.getoption('snapshot_dirname')} overlaps traceeval's folder "
        f"{config.getini('traceeval_snapshots')}, whose files syrupy would delete. "
        "Change it, or the ini option traceeval_snapshots."
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, shards = text.partition("/")
    if not (index.isdecimal() and shards.isdecimal() and 1 <= int(index) <= int(shards)):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(index), int(shards)
