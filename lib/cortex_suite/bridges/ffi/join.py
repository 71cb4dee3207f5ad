"""Joins each import to the export that it would be bound to."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches

from ...core.names import folded
from ..halves import Unread
from . import c_exports, c_imports, modules, rust
from .halves import JNI, SUSPECTED, C, Export, Import, NativeProject, once_per_file

# A function of ours may share its name with one of theirs.
_SYSTEM_LIBRARY = re.compile(
    r"c|m|dl|rt|pthread|objc|system(?:\.b)?|msvcrt|ucrtbase|ntdll|api-ms-.*"
    r"|(?:user|kernel|gdi|advapi|shell|ole|crypt|comctl|ws2_)32",
    re.IGNORECASE,
)
_OVERLOAD = re.compile(r"__(?!1).*")  # what follows a JNI function's name to tell overloads apart


@dataclass(frozen=True)
class Joined:
    imported: Import
    status: str  # matched, no_export or external
    export: Export | None = None
    nearest: Export | None = None  # for an import with no export, the one that it may have meant


@dataclass
class Survey:
    joins: list[Joined] = field(default_factory=list)
    unused: list[Export] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)


def survey(project: NativeProject) -> Survey:
    crates = rust.exporting_crates(project)
    native = once_per_file(c_imports.imports(project))
    sources = c_exports.sources_for(project, native)
    exports = [each for crate in crates for each in crate.exports]
    exports += c_exports.exports(project, sources, native)
    imports = [*modules.imports(project, crates), *c_exports.by_header(native, sources)]
    return _join(once_per_file(imports), exports)


def _join(imports: list[Import], exports: list[Export]) -> Survey:
    by_name = defaultdict(list)
    for offered in exports:
        by_name[_key(offered)].append(offered)
    bound = {each: _bound(each, by_name[_key(each)]) for each in imports}
    ours = _own_libraries(bound, exports)
    taken = {(export.kind, export.library, _key(export)) for export in bound.values() if export}
    unused = [e for e in exports if (e.kind, e.library, _key(e)) not in taken and e.kind != SUSPECTED]

    found = Survey(unused=[each for each in unused if each.is_deliberate])
    for each, export in bound.items():
        is_ours = each.library in ours if each.is_ours is None else each.is_ours
        if export and export.kind != SUSPECTED:
            found.joins.append(Joined(each, "matched", export))
        elif not each.is_certain:
            continue
        elif not is_ours:
            found.joins.append(Joined(each, "external"))
        elif export:
            reason = f"{each.name} may be exported by a macro or a table in {export.place.file}"
            found.unread.append(Unread(each.place, reason))
        else:
            found.joins.append(Joined(each, "no_export", nearest=_nearest(each, unused)))
    return found


def _key(half: Import | Export) -> str:
    return folded(_OVERLOAD.sub("", half.name) if half.kind == JNI else half.name)


def _can_reach(imported: Import, export: Export) -> bool:
    is_linked = not imported.suppliers or export.library in imported.suppliers
    is_system = imported.library != c_imports.CGO and _SYSTEM_LIBRARY.fullmatch(imported.library)
    return export.kind in (imported.kind, SUSPECTED) and is_linked and not (imported.kind == C and is_system)


def _bound(imported: Import, namesakes: list[Export]) -> Export | None:
    def preference(export: Export) -> tuple[bool, bool, bool, int]:
        return (
            export.kind != SUSPECTED,
            export.name == imported.name,
            folded(export.library) == folded(imported.library),
            len({*export.place.file.split("/")} & {*imported.place.file.split("/")}),
        )

    return max((each for each in namesakes if _can_reach(imported, each)), key=preference, default=None)


def _own_libraries(bound: dict[Import, Export | None], exports: list[Export]) -> set[str]:
    """Those that bear the name of a crate or a file that exports, or of whose imports we export half."""
    names = {folded(each.library) for each in exports if each.kind == C and each.library}
    matches: dict[str, dict[str, bool]] = defaultdict(dict)
    for imported, export in bound.items():
        if export or imported.is_certain:
            matches[imported.library][imported.name] = export is not None and export.kind != SUSPECTED
    natives = [_key(each) for each in exports if each.kind == JNI]

    def is_ours(library: str) -> bool:
        if not library or _SYSTEM_LIBRARY.fullmatch(library):
            return False  # libraries with unknown names cannot vouch for each other
        java_class = folded(c_imports.mangled(f"Java.{library}"))
        is_named = folded(library) in names or any(name.startswith(java_class) for name in natives)
        return is_named or 2 * sum(matches[library].values()) >= len(matches[library])

    return set(filter(is_ours, matches))


def _nearest(imported: Import, unused: list[Export]) -> Export | None:
    candidates = {_key(each): each for each in unused if _can_reach(imported, each)}
    return next((candidates[name] for name in get_close_matches(_key(imported), candidates, 1)), None)
