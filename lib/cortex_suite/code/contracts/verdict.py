"""What a check comes to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...core.budget import clip
from ..snapshot import Snapshot, SourceFile, Symbol

HELD, VIOLATED, CANNOT_PROVE = "Held", "ViolatedAt", "CannotProve"
_TEXT_CHARS = 160


class Violation(NamedTuple):
    file: str  # empty for something that is gone, if git cannot say where it was
    line: int
    text: str  # of that line; empty for something that is gone
    commit: str | None = None  # that brought it in; None if it is uncommitted, or git cannot say
    subject: str = ""
    date: str = ""
    item: str = ""  # that it stands in
    what: str = ""  # such as "calls os.system". It has no line number, so a baseline can know it by this.
    line_count: int = 1

    @classmethod
    def at(
        cls, snapshot: Snapshot, file: SourceFile, line: int, holder: Symbol | None, what: str
    ) -> "Violation":
        item = holder.qualified if holder else ""
        return cls(file.path, line, excerpt(snapshot.line_at(file, line)), item=item, what=what)


class Verdict(NamedTuple):
    status: str
    violations: Sequence[Violation] = ()
    checked: str = ""
    reason: str = ""  # why it cannot be proved; beside violations, why there may be more

    def as_data(self) -> dict[str, object]:
        return self._asdict() | {"violations": [each._asdict() for each in self.violations]}


class Evidence:
    """What a check has seen."""

    def __init__(
        self, checked: str = "", violations: Iterable[Violation] = (), doubts: Iterable[str] = ()
    ) -> None:
        self.checked = checked
        self.violations = list(violations)
        self.doubts = list(doubts)


def excerpt(line: str) -> str:
    return clip(line.strip(), _TEXT_CHARS)


def beyond(earlier: list[Violation], now: list[Violation]) -> list[Violation]:
    """Those of which there are more than there were. One that has only moved or been reworded is not new."""
    more = Counter(each.what for each in now) - Counter(each.what for each in earlier)
    known = {each.text for each in earlier}
    found = [each for each in now if each.what in more]
    return [each for each in found if each.text not in known] or found
