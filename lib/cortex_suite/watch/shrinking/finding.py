"""Something in an output that the agent may have to act on."""

import re

from .frames import FRAME
from .page import Page

# Lines of a report that say what went wrong, and those that say where.
VALUES = re.compile(
    r"E   +(?:assert|Failed:) "
    r"|\s*(?:Caused by|[Ee]xpected|[Rr]eceived|[Aa]ctual|[Gg]ot|[Ww]ant|left|right|Which is)\b"
    r"|(?:E   )?\s*(?:=> )?[\w.]*(?:Error|Exception)\b"
)
PLACES = re.compile(r"E  |> |\s*> +\d+ \||\s*--> |\S+\.\w+:\d+")
LONGEST_SHOWN = 700  # characters of a line


class Finding:
    def __init__(self, lines: list[int], gist: list[int], text: str, place: str = "", kind: int = 0) -> None:
        self.lines = lines  # all of it
        self.gist = gist  # those that name it
        self.text = text  # what it says, to compare with others
        self.place = place
        self.kind = kind  # of its fault

    def detail(self, page: Page, folded: set[int], room: int) -> list[int]:
        """As much as fits: the gist, then the telling lines, then what is nearest to those."""
        lines = [at for at in self.lines if at not in folded]
        telling = [at for at in lines if any(kind.match(page.starts[at]) for kind in (VALUES, PLACES, FRAME))]
        anchors = set(self.gist + telling)
        near = sorted(lines, key=_distances(lines, anchors).__getitem__)
        chosen = dict.fromkeys(self.gist)
        for at in _from_both_ends(telling) + near:
            if at not in chosen:
                room -= min(len(page.lines[at]), LONGEST_SHOWN) + 1
                if room < 0:
                    break
                chosen[at] = None
        return list(chosen)


def _distances(lines: list[int], anchors: set[int]) -> dict[int, int]:
    distances = dict.fromkeys(lines, len(lines))
    for ordered in (lines, lines[::-1]):
        since = len(lines)
        for at in ordered:
            since = 0 if at in anchors else since + 1
            distances[at] = min(distances[at], since)
    return distances


def _from_both_ends(lines: list[int]) -> list[int]:
    """Some tools put the cause first, and some last."""
    return [at for pair in zip(lines, reversed(lines), strict=True) for at in pair]
