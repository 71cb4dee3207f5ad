"""The lines of `.cortexignore` that mute rules: `GLOB QUAL-001,QUAL-003`. The walk applies the others."""

import os
import posixpath
import re
from collections.abc import Callable

from ...code.ignore import glob_matcher
from ...core.ranking import did_you_mean
from .project import Project
from .rules import KNOWN_IDS

FILE = ".cortexignore"
_MUTING = re.compile(r"([^#\s].*?)(?<!\s)\s++([A-Za-z]{2,}+-?\d++(?:[,\s]++[\w-]++){0,200}+),?(?:\s++#.*)?")
_MAX_LINE = 1000


class Muting:
    def __init__(self, project: Project) -> None:
        self.notes: list[str] = []
        self._lines: list[tuple[str, Callable[[str], bool], list[str]]] = []  # folder, glob and rule ids
        found = {path for path in project.paths if posixpath.basename(path) == FILE}
        at_top = os.path.join(project.snapshot.workspace.root, FILE)
        if os.path.isfile(at_top) and not os.path.islink(at_top):  # it counts even if git ignores it
            found.add(FILE)
        for path in sorted(found):
            for number, line in enumerate(project.snapshot.lines_at(path), start=1):
                if muting := _MUTING.fullmatch(line.strip()[:_MAX_LINE]):
                    ids = re.findall(r"[\w-]+", muting[2].upper())
                    self._lines.append((path.removesuffix(FILE), glob_matcher(muting[1].lower()), ids))
                    self.notes += [
                        f"{path}:{number}: there is no rule {each}.{did_you_mean(each, KNOWN_IDS)}"
                        for each in ids
                        if each not in KNOWN_IDS
                    ]

    def mutes(self, rule_id: str, path: str) -> bool:
        """A finding about the whole project has no path, and `*` mutes it."""
        return any(
            rule_id in ids and path.startswith(folder) and matches(path.removeprefix(folder).lower() or ".")
            for folder, matches, ids in self._lines
        )
