"""A project's function or command, as the subject of a new suite."""

import inspect
import os
import re
import shutil
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from ...errors import TraceevalError
from ...subjects.commands.cli import OUTPUT_OPTION, split_option
from ...subjects.process import disk
from ...subjects.process.shell import shell
from ...subjects.python.importing import ImportPath
from ...suites.settings import shapes
from ...values.canonical import Json
from ...values.text.one_line import command_line
from .inputs import Inputs

ADAPTER = "from_path"
_SAMPLES: dict[str, Json] = {"int": 1, "float": 1.5, "bool": True, "list": [], "dict": {}, "Mapping": {}}
_GIVEN = {"$file": "each file's path", "$dir": "each folder's path", "$text": "each file's text"}
# A subject is given a path as a string. These convert it for a parameter of each type.
_FROM_PATH = {
    "Path": "Path(path)",
    "bytes": "Path(path).read_bytes()",
    "BinaryIO": "io.BytesIO(Path(path).read_bytes())",
    "TextIO": 'io.StringIO(Path(path).read_text(encoding="utf-8"))',
}


@dataclass(frozen=True)
class Starter:
    """A new subject's settings, and how to give it an input."""

    table: dict[str, Any]
    input_form: str = ""
    """The `input` of `[fields]`, where the inputs are the project's files."""
    sample: Json = None
    """An example input, where the project has no input files."""
    notes: str = ""
    """Notes on the choices that were made, to print for the user."""
    adapter: str = ""
    """The source of a module that converts the path, if the function takes another type than str."""


def python_subject(
    folder: Path, pythonpath: tuple[Path, ...], reference: str, inputs: Inputs | None
) -> Starter:
    """Import the function, and choose from its parameters how to call it."""
    try:
        shapes.reference(reference)
    except ValueError as error:
        raise TraceevalError(f"--python {error}") from None
    table: dict[str, Any] = {"python": reference}
    source = _source_folder(reference.partition(":")[0])
    if source and source not in (*pythonpath, folder.absolute()):
        table["env"] = {"PYTHONPATH": disk.relative(source, folder)}
    search = (*pythonpath, source) if source else pythonpath
    try:
        function = ImportPath(folder.absolute(), search).load(reference)
    except (Exception, SystemExit) as error:
        raise TraceevalError(f"{reference} cannot be imported: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise TraceevalError(f"{reference} is not a function")
    parameters = _required_parameters(function)
    if len(parameters) > 1:
        if inputs and not inputs.are_json:
            raise TraceevalError(
                f"{reference} needs {len(parameters)} arguments, but a file is only one. "
                "Name a function of one argument that calls it."
            )
        sample = {one.name: _SAMPLES.get(_type_name(one), "text") for one in parameters}
        return Starter(table | {"call": "kwargs"}, "$", sample)
    name, type_name = (parameters[0].name, _type_name(parameters[0])) if parameters else ("", "")
    if not inputs:
        return Starter(table, sample=_SAMPLES.get(type_name, "text"))
    if argument := _FROM_PATH.get(type_name):
        notes = f"{ADAPTER}.py turns each path into what the function takes."
        form = "$dir" if inputs.are_folders else "$file"
        return Starter(table | {"python": f"{ADAPTER}:run"}, form, None, notes, _adapter(reference, argument))
    if inputs.are_folders:
        form = "$dir"
    elif "Path" in type_name or re.search("path|file", name):
        form = "$file"
    else:
        form = "$" if inputs.are_json and type_name != "str" and name not in ("text", "source") else "$text"
    given = _GIVEN.get(form, "each file's value")
    return Starter(table, form, notes=f"The function is given {given}. To change that, edit [fields].")


def _adapter(reference: str, argument: str) -> str:
    module, _, name = reference.partition(":")
    imports = "import io\n" * argument.startswith("io.") + f"from pathlib import Path\n\nimport {module}\n"
    return f"{imports}\n\ndef run(path):\n    return {module}.{name}({argument})\n"


def command_subject(folder: Path, command: str, inputs: Inputs | None) -> Starter:
    """Split the command into words that work from the suite's folder, and choose its input."""
    try:
        words = shell.split(command)
    except ValueError as error:
        raise TraceevalError(f"--command cannot be split into words: {error}") from None
    env = {}
    while words and (variable := re.fullmatch(r"(\w+)=(.*)", words[0], re.ASCII | re.DOTALL)):
        env[variable[1]] = variable[2]
        del words[0]
    if not words:
        raise TraceevalError("--command is empty")
    if operators := sorted({"|", "<", ">", ">>", "&&", "||", ";"}.intersection(words[1:])):
        raise TraceevalError(f"--command runs without a shell, so {operators[0]} needs a script around it")
    moved = [_rebased(folder, word, before) for before, word in zip([None, *words], words, strict=False)]
    if "PYTHONPATH" in env:
        paths = env["PYTHONPATH"].split(os.pathsep)
        env["PYTHONPATH"] = os.pathsep.join(disk.relative(one or ".", folder) for one in paths)
    elif "-m" in words[:-1] and (source := _source_folder(words[words.index("-m") + 1])):
        env["PYTHONPATH"] = disk.relative(source, folder)
    table: dict[str, Any] = {"command": moved, "env": env}
    notes = []
    if not shutil.which(words[0]):
        notes.append(f"{words[0]} cannot be run yet. Install it, or give the subject a `build`.")
    if taken := [word for word, now in zip(words[1:], moved[1:], strict=True) if word != now]:
        notes.append(
            f"In `command`, these now lead to your project's own files: {command_line(taken)}. "
            "If one is an output, change it back there, or the command will overwrite that file."
        )
    names_file = "{file}" in command
    sample = None
    if not inputs:
        if names_file:
            raise TraceevalError("--command has {file}, so it needs --files to say which files")
        form, sample = "", {"args": [], "stdin": "", "files": {}}
    elif inputs.are_folders:
        form = "$dir"
    elif names_file:
        form = "$file"
        notes.append(
            "{file} is a copy, beside the neighbours that it names. For others, make each case a folder."
        )
    else:
        form = "$text"
        notes.append(
            "The command gets each file on stdin. To give it the path instead, put {file} in --command."
        )
    return Starter(table | {"io": "cli"}, form, sample, "\n".join(notes))


def _source_folder(module: str) -> Path | None:
    """Return the folder of the project that holds this module, if one does."""
    top = module.partition(".")[0]
    folders = (Path.cwd() / "src", Path.cwd())
    return next((one for one in folders if PathFinder.find_spec(top, [str(one)])), None)


def _rebased(folder: Path, given: str, before: str | None) -> str:
    """Rewrite a word of the command that names a project's file as a path from the suite's folder.

    `before` is the preceding word. Any other word, such as an output's name, is returned unchanged.
    """
    option, word = split_option(given)
    before = option[:-1] or before
    if before is None:
        names_path = bool(os.path.dirname(word))
    elif before == "-m" or OUTPUT_OPTION.fullmatch(before):
        names_path = False
    elif os.path.isdir(word):
        # A bare word such as `build` is likelier a subcommand, and `.` is the folder of the call.
        names_path = os.path.normpath(word) != "." and ("/" in word or before.startswith("-"))
    else:
        names_path = os.path.isfile(word)
    if not names_path or os.path.isabs(word):
        return given
    path = disk.relative(word, folder)
    return option + (path if "/" in path else f"./{path}")


def _required_parameters(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    return [one for one in named if one.default is one.empty] or named[:1]


def _type_name(parameter: inspect.Parameter) -> str:
    name: str = getattr(parameter.annotation, "__name__", str(parameter.annotation))
    # The annotation is a string under `from __future__ import annotations`.
    return name.partition("[")[0].rpartition(".")[2]
