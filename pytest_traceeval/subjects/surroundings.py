"""`vary`: giving a subject's processes different time zones, locales and so on, to expose a dependence."""

import atexit
import locale
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from .process.system import system

_LOCALES = ("tr_TR", "de_DE", "fr_FR", "sv_SE", "es_ES", "ru_RU", "ja_JP", "zh_CN", "en_GB", "en_US")
# Toolchains find their own installations and caches through the home folder. Those stay where they are.
_TOOLS = {
    "ASDF_DATA_DIR": ".asdf",
    "CARGO_HOME": ".cargo",
    "GOPATH": "go",
    "MISE_DATA_DIR": ".local/share/mise",
    "npm_config_cache": ".npm",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "VOLTA_HOME": ".volta",
    "XDG_CACHE_HOME": ".cache",
}


class Variation(NamedTuple):
    """One thing that differs from machine to machine."""

    words: str
    """Its name in a message, which reads "depends on WORDS"."""
    pin: Mapping[str, str]
    """The `env` that pins it. It is not varied for a subject whose `env` sets any of these names."""
    env: Callable[[int], Mapping[str, str]]
    """Gives the variables for setting 0 or setting 1."""


class Surroundings(NamedTuple):
    """The hash seed and the variations that one process is started with."""

    seed: int
    """Its PYTHONHASHSEED."""
    changed: frozenset[str] = frozenset()
    """The names of the variations that it gets."""
    setting: int = 0
    """Each variation has two settings, since one of them may be this machine's own."""

    def env(self, fixed: Mapping[str, str]) -> dict[str, str]:
        """Return its variables, with the subject's own `env` on top."""
        varied: dict[str, str] = {}
        for name in sorted(self.changed.difference(system.UNVARIED)):
            varied |= VARIATIONS[name].env(self.setting)
        if "locale" in self.changed and any(name.startswith("LC_") for name in fixed):
            # LC_ALL would override the one category that is to stay fixed.
            varied["LC_ALL"] = ""
        return {**varied, **fixed, "PYTHONHASHSEED": str(self.seed)}

    @property
    def umask(self) -> int:
        """Its umask, or -1 for that of this process."""
        return (0o077, 0o002)[self.setting] if "umask" in self.changed else -1


def free_to_vary(wanted: tuple[str, ...], env: Mapping[str, str]) -> frozenset[str]:
    """Return those of the wanted variations that a subject's `env` does not pin."""
    return frozenset(name for name in wanted if env.keys().isdisjoint(VARIATIONS[name].pin))


def cannot_vary(names: frozenset[str]) -> str:
    """Say which of these variations this machine cannot make in full. Empty if it can make them all."""
    if unvaried := [name for name in system.UNVARIED if name in names]:
        return f"{', '.join(unvaried)} in `vary` went unchecked: this system cannot set them for one process"
    if "locale" in names and not _other_locales():
        return "locale not checked beyond C and C.UTF-8: no common one, such as de_DE.UTF-8, is installed"
    return ""


def _timezone(setting: int) -> dict[str, str]:
    # At any time, even in 1970, these two zones have different dates. The POSIX forms need no files.
    name, posix = (("Pacific/Chatham", "<+1245>-12:45"), ("Etc/GMT+12", "<-12>12"))[setting]
    folder = os.environ.get("TZDIR", "/usr/share/zoneinfo")
    return {"TZ": name if os.path.exists(os.path.join(folder, name)) else posix}


def _locale(setting: int) -> dict[str, str]:
    # A locale that is not installed would only make programs complain.
    name = (*_other_locales(), "C", "C.UTF-8" if _is_installed("C.UTF-8") else "POSIX")[setting]
    return {"LC_ALL": name, "LANG": name, "LANGUAGE": ""}


@cache
def _other_locales() -> list[str]:
    own = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    return [
        f"{name}.UTF-8" for name in _LOCALES if not own.startswith(name) and _is_installed(f"{name}.UTF-8")
    ]


@cache
def _is_installed(name: str) -> bool:
    before = locale.setlocale(locale.LC_MONETARY)
    try:
        locale.setlocale(locale.LC_MONETARY, name)
    except locale.Error:
        return False
    locale.setlocale(locale.LC_MONETARY, before)
    return True


def toolchain_folders() -> dict[str, str]:
    """Return the variables with which toolchains still find themselves once HOME has changed."""
    import site

    folders = {name: os.path.expanduser(f"~/{folder}") for name, folder in _TOOLS.items()}
    folders["PYTHONUSERBASE"] = site.getuserbase()
    return {name: one for name, one in folders.items() if name not in os.environ and os.path.isdir(one)}


def _home(_: int) -> dict[str, str]:
    return {**toolchain_folders(), **dict.fromkeys(("HOME", system.HOME), _empty_folder())}


@cache
def _empty_folder() -> str:
    folder = tempfile.mkdtemp(prefix="traceeval-home-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


VARIATIONS = {
    "timezone": Variation("the time zone", {"TZ": "UTC"}, _timezone),
    "locale": Variation("the locale", {"LC_ALL": "C.UTF-8", "LANG": "C.UTF-8"}, _locale),
    "columns": Variation(
        "the terminal's columns", {"COLUMNS": "80"}, lambda n: {"COLUMNS": ("37", "213")[n]}
    ),
    "home": Variation("the home folder", {"HOME": "/nonexistent"}, _home),
    "umask": Variation("the umask", {}, lambda _: {}),
}
