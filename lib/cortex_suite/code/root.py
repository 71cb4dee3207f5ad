"""One folder to answer about. A hook needs this, and cannot afford what `roots` imports."""

import os
from typing import NamedTuple


class Root(NamedTuple):
    path: str  # absolute, with forward slashes
    origin: str = ""  # the tag in answers; the primary root has none
    include_private: bool = False
    name: str = ""

    @classmethod
    def at(cls, path: str, origin: str = "", include_private: bool = False, name: str = "") -> "Root":
        return cls(os.path.realpath(path).replace(os.sep, "/"), origin, include_private, name)
