"""What the groups of rows share. A tree is copied and indexed once, when a group first asks for it."""

import os
import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measuring import BIN, Cost, cost_of

_CODEGRAPH_STAYS_LOCAL = {
    "CODEGRAPH_TELEMETRY": "0",
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",  # a daemon would outlive the run
}
_LEFT_OUT = shutil.ignore_patterns(".git", ".cortex", ".codegraph", "__pycache__")


@dataclass
class Indexed:
    """A scratch tree, and what its first index cost. A group may edit it."""

    folder: Path
    cost: Cost


@dataclass
class Bench:
    source: Path
    scratch: Path
    runs: int
    codegraph: str | None
    monorepo: Path | None

    @cached_property
    def small(self):
        folder = self._copy("small")
        return Indexed(folder, index_anew(folder))

    @cached_property
    def tenfold(self):
        """Ten copies of the source, in the folders 0 to 9."""
        for number in range(10):
            self._copy(f"tenfold/{number}")
        folder = self.scratch / "tenfold"
        return Indexed(folder, index_anew(folder))

    @cached_property
    def theirs(self):
        """A copy that codegraph has indexed, or None if it is not installed."""
        if not self.codegraph:
            return None
        folder = self._copy("theirs")
        return Indexed(folder, cost_of([self.codegraph, "init", "--yes"], folder, self.codegraph_environment))

    @property
    def codegraph_environment(self):
        return os.environ | _CODEGRAPH_STAYS_LOCAL

    def _copy(self, name):
        return shutil.copytree(self.source, self.scratch / name, symlinks=True, ignore=_LEFT_OUT)


def index_anew(folder):
    return cost_of([sys.executable, BIN / "cortex", "index"], folder)
