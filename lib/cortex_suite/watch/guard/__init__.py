"""The edit guard: which recorded traps does an edit walk into? A wrong warning costs trust, so it needs
the trap's own code, names that are particular to the trap, or one of its anchors."""

import os
from collections import Counter

from ...core.names import is_compound, plain
from ...hosts.event import Change
from ...memory.lookup import Trap, traps_near
from ..push import SURER, Push, quoted
from .edit import Edit
from .tokens import tokens

_TEAM = "team"  # the source of what came from the team's files
_MOST_WEIGHED = 8
_STRONG = 3  # an anchor, a distinctive name or the very code, against a plain word
_DESCRIPTION_CHARS, _WRONG_CHARS, _CORRECT_CHARS = 600, 300, 800


class Finding:
    def __init__(self, trap: Trap, score: float, *, is_verbatim: bool = False, inside: str = "") -> None:
        self.trap = trap
        self.score = score
        self.is_verbatim = is_verbatim
        self.inside = inside  # the anchored item or file that the edit changes, if that is all the evidence


def pushes(stores: list[str], change: Change, relative_path: str, *, is_pending: bool = False) -> list[Push]:
    """A warning for each trap that the edit walks into, the surest first."""
    return [
        Push(_subject(finding), _warning(finding, relative_path, is_pending), finding.trap.id)
        for finding in _findings(stores, Edit(relative_path, change), is_pending)
    ]


def walked_into(stores: list[str], path: str, before: str, after: str) -> list[Finding]:
    """The traps that this edit walks into, the surest first. No file is read."""
    return _findings(stores, Edit(path, Change("", before, after)), is_pending=False)


def _findings(stores: list[str], edit: Edit, is_pending: bool) -> list[Finding]:
    if not edit.changes_code():
        return []
    traps = _candidates(stores, edit)
    if not traps:
        return []
    # Most edits end above, and so never load these.
    from .clues import ENOUGH
    from .evidence import VERBATIM, Case

    if any(item and path == edit.path for trap in traps for path, item in trap.anchors):
        edit = _in_its_file(edit, is_pending)
    cases = [Case(trap, edit) for trap in traps]
    sharing, findings = Counter(clue for case in cases for clue in case.clues), []
    for case in cases:
        if (score := case.weigh(sharing)) >= ENOUGH:
            findings.append(Finding(case.trap, score, is_verbatim=score >= VERBATIM))
        elif inside := case.changed_anchor():
            findings.append(Finding(case.trap, score, inside=inside))
    return sorted(findings, key=lambda finding: -finding.score)


def _candidates(stores: list[str], edit: Edit) -> list[Trap]:
    """The few traps that are worth weighing, which costs far more than finding them."""
    names, members = edit.names(), edit.members()
    near = (trap for store in stores for trap in traps_near(store, names, members, edit.path))
    traps = {trap.revision: trap for trap in near}
    spellings = {plain(name): name for name in names | members}
    promise = {trap: _promise(trap, spellings, edit) for trap in traps.values()}
    best = sorted(filter(promise.get, promise), key=lambda trap: -promise[trap])[:_MOST_WEIGHED]
    anchored_here = [trap for trap in promise if any(path == edit.path for path, _ in trap.anchors)]
    return list(dict.fromkeys(best + anchored_here))


def _promise(trap: Trap, spellings: dict[str, str], edit: Edit) -> int:
    """A rough count of the edit's names that the trap has: 0 if they cannot come to a warning."""
    described, in_code = (
        spellings.keys() & tokens(plain(text).replace('"', " ")) for text in (trap.description, trap.wrong)
    )
    anchored = spellings.keys() & {
        plain(name) for _, item in trap.anchors for name in (item, *item.split("."))
    }
    distinctive = {name for name in described | in_code if is_compound(spellings[name])}
    is_copied = bool(in_code) and edit.may_hold(trap.wrong)
    return _STRONG * (len(anchored | distinctive) + is_copied) + len(described & in_code)


def _in_its_file(edit: Edit, is_pending: bool) -> Edit:
    """Only the whole file shows which item an edit is in."""
    change = edit.change
    if change.is_whole:
        return edit
    from ..whole_file import widened

    if not is_pending:
        return Edit(edit.path, widened(change, change.file))
    undoing = widened(Change(change.file, change.after, change.before, is_whole=change.is_whole), change.file)
    return Edit(edit.path, Change(change.file, undoing.after, undoing.before))


def _subject(finding: Finding) -> str:
    """A warning must not use up a surer one: a mere place, then suspicious code, then the very mistake."""
    sureness = 2 if finding.is_verbatim else 0 if finding.inside else 1
    return finding.trap.revision + SURER * sureness


def _warning(finding: Finding, path: str, is_pending: bool) -> str:
    trap, file = finding.trap, os.path.basename(path)
    edit = f"The edit that you are about to make to {file}" if is_pending else f"Your edit to {file}"
    entry = f"{trap.kind} #{trap.id}"
    news = f"may walk into {entry}"
    if finding.inside:
        news = f"changes {'a file' if finding.inside == path else 'code'} that {entry} is about"
    origin = " in the team's files" if trap.source == _TEAM else ""
    lines = [
        f"[cortex] {edit} {news}. As recorded{origin}:",
        quoted(trap.description, _DESCRIPTION_CHARS),
        quoted(f"wrong: {trap.wrong}", _WRONG_CHARS) if trap.wrong else "",
        quoted(f"correct: {trap.correct}", _CORRECT_CHARS) if trap.correct else "",
        f"{'Correct it next' if is_pending else 'Fix the edit'} if this applies; otherwise carry on.",
    ]
    return "\n".join(filter(None, lines))
