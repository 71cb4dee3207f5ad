"""The halves of a foreign call."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from ..halves import Place
from ..source import Candidates, Project

SUSPECTED = ""  # the kind of what is only spelled where a macro or a table may export it
WASM, PYO3, NAPI, TAURI, C, JNI = "wasm-bindgen", "pyo3", "napi", "tauri", "c", "jni"


class NativeProject(Project, Protocol):
    def importing(self, family: str, module: str) -> Candidates:
        """The files that import just this module, as a whole."""
        ...

    def lines(self, path: str) -> list[str]: ...


@dataclass(frozen=True)
class Export:
    kind: str
    name: str  # as the other language must spell it; a class's member is `Class.member`
    place: Place
    library: str = ""
    is_deliberate: bool = True  # marked for export, unlike a plain C function or a class's member

    @classmethod
    def suspected(cls, name: str, place: Place, library: str = "") -> "Export":
        return cls(SUSPECTED, name, place, library, is_deliberate=False)


@dataclass(frozen=True)
class Import:
    kind: str
    name: str
    place: Place
    library: str
    is_ours: bool | None = None  # None if only the library's other imports can tell
    uses: tuple[Place, ...] = ()
    suppliers: frozenset[str] = frozenset()  # the libraries whose exports it can reach; empty for all
    is_certain: bool = True  # if not, it may be no foreign name at all, and counts only if it is exported


def once_per_file(imports: Iterable[Import]) -> list[Import]:
    """Each name where a file first spells it, with all of that file's uses."""
    first: dict[tuple[str, ...], Import] = {}
    for each in sorted(imports, key=lambda each: (each.place, each.name)):
        key = (each.place.file, each.kind, each.library, each.name)
        earlier = first.get(key, each)
        first[key] = replace(earlier, uses=tuple(sorted({*earlier.uses, *each.uses})))
    return list(first.values())
