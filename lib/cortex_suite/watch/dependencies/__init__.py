"""A dependency that moves to another version brings the walls that were waiting for that.

Most edits and commands move none, so what reads them is imported only after a glance at their names.
"""

from ...code.manifests.formats import format_of
from ...core.budget import clip
from ...hosts.event import Change
from ..push import Push, quoted
from .move import Move, between

__all__ = ["Move", "is_manifest", "may_move", "moved_by_command", "moved_by_edit", "pushes"]

_MANAGERS = ("cargo", "pip", "uv", "poetry", "pdm", "npm", "yarn", "go ", "dotnet", "bundle", "composer")
_VERBS = ("up", "add", "install", " i ", "get", "sync", "lock", "require", "tidy")
_MOVES_SHOWN = 3
_MOVE_CHARS = 100
_QUOTED_CHARS = 240


def is_manifest(path: str) -> bool:
    """Lock files too."""
    return format_of(path) is not None


def may_move(command: str) -> bool:
    return any(name in command for name in _MANAGERS) and any(verb in command for verb in _VERBS)


def moved_by_edit(change: Change) -> list[Move]:
    """Of an edit that was made. If it is not of the whole file, `change.file` is read for the rest."""
    file_format = format_of(change.file)
    if file_format is None:
        return []
    from ...code.manifests.versions import versions_in
    from ..whole_file import MAX_CHARS, widened

    whole = widened(change, change.file)
    if max(len(whole.before), len(whole.after)) > MAX_CHARS:
        return []
    return between(versions_in(file_format, whole.before), versions_in(file_format, whole.after))


def moved_by_command(command: str, output: str) -> list[Move]:
    if not may_move(command):
        return []
    from .commands import moved

    return moved(command, output)


def pushes(stores: list[str], moves: list[Move]) -> list[Push]:
    """One for each wall that names a package that moved."""
    if not moves:
        return []
    from ...code.manifests.names import names_in, spellings
    from ...memory.wall_lookup import standing_walls

    walls = [wall for store in stores for wall in standing_walls(store)]
    known_as = [(move, spellings(move.package)) for move in moves] if walls else []
    found = []
    for wall in walls:
        named = names_in(wall.depends_on)
        its_moves = [move for move, names in known_as if not named.isdisjoint(names)]
        if its_moves := [move for move in its_moves if not move.falls_short_of(wall.revisit_when)]:
            what = ", ".join(clip(str(move), _MOVE_CHARS) for move in its_moves[:_MOVES_SHOWN])
            parts = {
                "": wall.claim,
                "Revisit when: ": wall.revisit_when,
                "Cheapest test: ": wall.cheapest_test,
            }
            lines = [
                f"[cortex] {what}, so wall #{wall.id} ({wall.standing}) may no longer stand:",
                *(quoted(label + text, _QUOTED_CHARS) for label, text in parts.items() if text),
                f"If you test it, give the result to update_wall (id {wall.id}).",
            ]
            found.append(Push(f"moved wall {wall.id}", "\n".join(lines), wall.id))
    return found
