"""The ways in which hosts describe an edit, each turned into changes."""

from .event import Change

_ADD, _UPDATE, _DELETE, _MOVE = "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "
_MOST_PATCH_CHARS = 1_000_000  # more than a model can write at once


def created(file: str, content: str) -> Change:
    return Change(file, "", content, is_whole=True)


def replaced(file: str, parts: list[tuple[str, str]]) -> Change:
    change = Change(file, "\n".join(old for old, _ in parts), "\n".join(new for _, new in parts))
    change.parts = parts
    return change


def deleted(file: str) -> Change:
    change = Change(file, "", "")
    change.is_deleted = True
    return change


def patched(patch: str) -> list[Change]:
    """A patch in the form that OpenAI's models write. Its lines of context are kept on both sides."""
    sections: list[tuple[str, list[str]]] = []
    for line in patch[:_MOST_PATCH_CHARS].replace("\r\n", "\n").split("\n"):
        if line.startswith("*** End Patch"):
            break
        if line.startswith((_ADD, _UPDATE, _DELETE)):
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    return [change for head, lines in sections for change in _section(head, lines)]


def _section(head: str, lines: list[str]) -> list[Change]:
    file = _path_in(head)
    if head.startswith(_DELETE):
        return [deleted(file)]
    if head.startswith(_ADD):
        return [created(file, "".join(line[1:] + "\n" for line in lines if line.startswith("+")))]
    if not lines or not lines[0].startswith(_MOVE):
        return [replaced(file, _hunks(lines))]
    return [replaced(_path_in(lines[0]), _hunks(lines)), deleted(file)]


def _path_in(head: str) -> str:
    return head.partition(": ")[2].strip()


def _hunks(lines: list[str]) -> list[tuple[str, str]]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("*** "):
            hunks[-1].append(line)
    return [(_side(hunk, without="+"), _side(hunk, without="-")) for hunk in hunks if hunk]


def _side(hunk: list[str], *, without: str) -> str:
    kept = (line for line in hunk if not line.startswith(without))
    return "\n".join(line[1:] if line.startswith(("+", "-", " ")) else line for line in kept)
