"""What was taken away, who still uses it, and how the agent is told."""

from itertools import zip_longest

from ...core.budget import clip, counted
from ..push import Push, quoted

_LINES_SHOWN = 6
_LOSSES_SHOWN = 4
_PLACES_LISTED = 8
_LINE_CHARS = 100
_NAME_CHARS = 80
_QUOTED_CHARS = 1600


class Caller:
    def __init__(self, path: str, line: int, text: str) -> None:
        self.path = path
        self.line = line
        self.text = text

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Broken:
    def __init__(self, subject: str, name: str, successor: str, callers: list[Caller]) -> None:
        self.subject = subject  # what its declarations in every file have in common
        self.name = name
        self.successor = successor  # empty unless it was renamed
        self.callers = callers  # the most telling first; none for a route whose search ran out of time
        self.likely: list[Caller] = []  # those of the callers that only the name speaks for
        self.unchecked: list[Caller] = []  # calls of the name that may as well be another's
        self.caveat = ""


def push_for(losses: list[Broken]) -> Push:
    losses = sorted(losses, key=lambda each: -len(each.callers))
    used = [each for each in losses if each.callers]
    shown, rest = used[:_LOSSES_SHOWN], used[_LOSSES_SHOWN:]
    paragraphs = [_paragraph(each, max(1, _LINES_SHOWN // len(shown))) for each in shown]
    if rest:
        names = ", ".join(f"{_code(each.name)} ({each.callers[0].place})" for each in rest[:_PLACES_LISTED])
        paragraphs.append(f"{len(rest)} more that are gone are still used: {names}")
    paragraphs += [
        f"This edit took away {_code(each.name)}, and there was no time to find its callers: "
        "trace_across_languages lists the calls with no route."
        for each in losses[len(used) :]
    ]
    subject = " ".join(sorted({each.subject for each in losses}))
    return Push(f"broke {subject}", "[cortex] " + "\n".join(paragraphs))


def _paragraph(loss: Broken, room: int) -> str:
    by_file: dict[str, list[Caller]] = {}
    for each in loss.callers:
        by_file.setdefault(each.path, []).append(each)
    # Every file has a line before any has a second.
    ranked = [each for row in zip_longest(*by_file.values()) for each in row if each]
    files = counted(len(by_file), "other file")
    used = "likely still used" if len(loss.likely) == len(loss.callers) else "still used"
    if loss.successor:
        heading = f"This edit renamed {_code(loss.name)} to {_code(loss.successor)}; the old one is {used}"
    else:
        heading = f"This edit removed {_code(loss.name)}, which is {used}"
    shown = sorted(ranked[:room], key=lambda each: (each.path, each.line))
    lines = [f"{each.place}: {clip(each.text.strip(), _LINE_CHARS)}" for each in shown]
    if rest := ranked[room:]:
        lines.append(f"also {_listed(rest, min(2 * room, _PLACES_LISTED))}")
    return "\n".join([f"{heading} in {files}:", quoted("\n".join(lines), _QUOTED_CHARS), *_doubts(loss)])


def _doubts(loss: Broken) -> list[str]:
    doubts = []
    if loss.likely:
        places = _listed(loss.likely, _PLACES_LISTED)
        doubts.append(f"Likely, as no other type has the method, but on a receiver of unknown type: {places}")
    if loss.unchecked:
        places = _listed(loss.unchecked, _PLACES_LISTED)
        doubts.append(f"Not checked, on a receiver of unknown type: {places}")
    return [*doubts, loss.caveat] if loss.caveat else doubts


def _listed(callers: list[Caller], room: int) -> str:
    lines: dict[str, list[str]] = {}
    for each in sorted(callers[:room], key=lambda each: (each.path, each.line)):
        lines.setdefault(each.path, []).append(str(each.line))
    places = " ".join(f"{path}:{','.join(numbers)}" for path, numbers in lines.items())
    return f"{places} and {len(callers) - room:,} more" if len(callers) > room else places


def _code(name: str) -> str:
    return f"`{clip(' '.join(name.split()), _NAME_CHARS)}`"
