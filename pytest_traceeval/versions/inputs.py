"""Gives a checkout today's input files and their neighbours, without changing its own files."""

import os
import tempfile
from pathlib import Path

from ..findings import Finding, Rejected
from .checkout import Checkout
from .files import copy_file, files_in, is_code, read_file


class Inputs:
    """A second tree, which has today's inputs and links to the checkout for everything else.

    A file beside an input may be part of the program too. So the checkout keeps its old one, and only the
    path of an input leads to today's.
    """

    def __init__(self, checkout: Checkout, root: Path) -> None:
        """`root` is the working tree's folder of cases."""
        self._checkout, self._root = checkout, root.resolve()
        self.top = Path(tempfile.mkdtemp(dir=checkout.home), checkout.top.name)
        self._neighbours: dict[tuple[Path, str], list[Path]] = {}

    def place(self, file: Path) -> Path:
        """Return the path to give the checkout's subject for today's version of a case's file or folder."""
        checkout = self._checkout
        if (here := checkout.moved(file)) == file:
            return file
        name = here.relative_to(checkout.top)
        own = [name / one for one in files_in(file)] if file.is_dir() else [name]
        gone = [name / one for one in files_in(here) if name / one not in own]
        is_same = not gone and here.exists() and not any(map(self._differs, own))
        if not self._place_neighbours(checkout.working_tree / name) and is_same:
            return here
        for one in (*own, *gone):
            self._put(one)
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        if file.is_dir():
            self._expand(name)
        return self.top / name

    def _place_neighbours(self, file: Path) -> list[Path]:
        """Put the changed data files near an input into the second tree, and return them.

        An input that is code may load the program from any file beside it, so it gets only new files.
        """
        checkout, folder = self._checkout, self._root if file.is_relative_to(self._root) else file.parent
        suffix = file.suffix if is_code(file) else ""
        if (folder, suffix) not in self._neighbours:
            todays = (checkout.working_tree / name for name in checkout.changed)
            near = [one for one in todays if one.is_relative_to(folder) and not is_code(one)]
            names = [one.relative_to(checkout.working_tree) for one in near]
            names = [one for one in names if not is_code(checkout.top / one) and self._differs(one)]
            if suffix:
                names = [one for one in names if one.suffix and not (checkout.top / one).exists()]
            self._neighbours[folder, suffix] = names
            for name in names:
                self._put(name)
        return self._neighbours[folder, suffix]

    def _differs(self, name: Path) -> bool:
        return read_file(self._checkout.working_tree / name) != read_file(self._checkout.top / name)

    def _put(self, name: Path) -> None:
        self._expand(name.parent)
        if (today := self._checkout.working_tree / name).is_file():
            copy_file(today.resolve(), self.top / name)
        elif not (self.top / name).is_dir():
            (self.top / name).unlink(missing_ok=True)

    def _expand(self, folder: Path) -> None:
        """Make a folder of the second tree a real folder, with a link to each thing in the checkout's."""
        for step in reversed((folder, *folder.parents)):
            here, linked = self.top / step, self._checkout.top / step
            if here.is_symlink() or not here.is_dir():
                here.unlink(missing_ok=True)
                here.mkdir()
                for name in os.listdir(linked) if linked.is_dir() else ():
                    try:
                        (here / name).symlink_to(linked / name)
                    except OSError as error:
                        message = f"A link to the old version cannot be made: {error.strerror}"
                        remedy = "Allow symbolic links. On Windows, turn on Developer Mode."
                        raise Rejected(Finding("baseline-refused", message, remedy=remedy)) from None
