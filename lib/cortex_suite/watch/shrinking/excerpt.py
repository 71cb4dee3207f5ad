"""The lines that are kept, within a budget, and the text that marks the gaps between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from .finding import LONGEST_SHOWN
from .page import Page, Part

MARK_COST = 35  # characters, about
NOUNS_IN_A_MARK = 6
# Characters for the places of one kind of diagnostic, over all gaps.
PLACES_OF_ERRORS = 300
PLACES_OF_WARNINGS = 70
PLURALS = {"mention of a failure": "mentions of failures"}


class Excerpt:
    def __init__(self, page: Page, room: int, longest_line: int = LONGEST_SHOWN) -> None:
        self.kept: dict[int, str] = {}
        self._page = page
        self._room = room
        self._longest_line = longest_line

    def keep(self, groups: Iterable[Iterable[int]], most: int | None = None) -> None:
        """Takes each group whole, in turn, until one does not fit in what is left or in `most` characters."""
        floor = 0 if most is None else max(self._room - most, 0)
        for group in groups:
            new = {at: self._page.shown(at, self._longest_line) for at in group if at not in self.kept}
            alone = [at for at in new if at - 1 not in new and not self._touches_kept(at)]
            cost = sum(len(line) + 1 for line in new.values()) + MARK_COST * len(alone)
            if self._room - cost < floor:
                return
            self._room -= cost
            self.kept |= new

    def text(self) -> str:
        lines = self._page.lines
        end = len(lines) if lines[-1] else len(lines) - 1  # a final newline starts no line
        begun = set(map(self._page.parts.get, self.kept))
        spent: Counter[str] = Counter()
        shown: list[str] = []
        start = 0
        for at in sorted({*self.kept, end}):
            if start < at <= end:
                shown += self._gap(range(start, at), begun, spent)
            if at < end:
                shown.append(self.kept[at])
            start = at + 1
        return "\n".join(shown)

    def _touches_kept(self, at: int) -> bool:
        return any(near in self.kept for near in (at - 2, at - 1, at + 1, at + 2))

    def _gap(self, gap: range, begun: set[Part | None], spent: Counter[str]) -> list[str]:
        """A mark, or the lines themselves where they are no longer than one."""
        page = self._page
        skipped = page.skipped_in(gap)
        lines = page.lines[gap.start : gap.stop]
        if not skipped and sum(map(len, lines)) + len(lines) <= MARK_COST:
            return lines
        written = page.written_in(gap)
        by_noun: dict[str, list[Part]] = defaultdict(list)
        for part in dict.fromkeys(map(page.parts.get, written)):
            if part and part.noun and part not in begun:
                by_noun[part.noun].append(part)
        kinds = sorted(by_noun.values(), key=lambda parts: (not parts[0].serious, -len(parts)))
        counts = [_counted(parts) + _places(parts, spent) for parts in kinds[:NOUNS_IN_A_MARK]]
        others = sum(map(len, kinds[NOUNS_IN_A_MARK:]))
        if others:
            counts.append(f"{others} of other kinds")
        unknown = sum(1 for at in written if at not in page.parts) + skipped
        if counts and unknown:
            counts.append(_counted([Part("other line")] * unknown))
        return [mark(gap, ", ".join(counts))]


def mark(gap: range, summary: str) -> str:
    where = f"lines {gap.start + 1}-{gap.stop}" if len(gap) > 1 else f"line {gap.stop}"
    return f"… {where}: {summary}" if summary else f"… {where}"


def _counted(parts: list[Part]) -> str:
    noun = parts[0].noun
    is_code = noun.startswith("more ") and noun not in ("more error", "more warning", "more failure")
    if len(parts) == 1 or is_code:
        return f"{len(parts)} {noun}"
    return f"{len(parts)} {PLURALS.get(noun, noun + 's')}"


def _places(parts: list[Part], spent: Counter[str]) -> str:
    """As in ` (src/a.c:3,9 b.c:4 …)`, where b.c is in src too."""
    noun = parts[0].noun
    allowed = PLACES_OF_ERRORS if parts[0].serious else PLACES_OF_WARNINGS
    listed = ""
    last_file = ""
    for place in dict.fromkeys(part.place for part in parts if part.place):
        if spent[noun] + len(listed) > allowed:
            listed += " …" if listed else ""
            break
        file, _, line = place.rpartition(":")
        folder, _, name = place.rpartition("/")
        if file == last_file:
            listed += f",{line}"
        elif last_file and folder == last_file.rpartition("/")[0]:
            listed += f" {name}"
        else:
            listed += f" {place}"
        last_file = file
    spent[noun] += len(listed)
    return f" ({listed.lstrip()})" if listed else ""
