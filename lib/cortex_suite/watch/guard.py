"""The edit guard: which recorded traps does an edit walk into? A wrong warning costs trust, so it needs
the trap's own code, or names that are particular to the trap."""

import os
import re
from collections import Counter

from ..core import words
from ..core.names import COMMON_NAMES, is_compound, is_name, plain
from ..hosts.event import Change
from ..languages import LANGUAGES, family_of, language_of
from ..memory.lookup import Trap, traps_sharing
from .push import Push, quoted
from .tokens import is_prose, tokens, without_comments

MAX_EDIT_CHARS = 500_000
_NEIGHBOURS = 4  # lines on either side of an edit, where its remedy or the rest of its mistake may stand
_IMPORT = re.compile(r"(?:from \S+ )?import\b|use |using [\w.]+;")
_DEFINING = frozenset({"def", "fn", "func", "function", "void"})

# What a shared clue is worth: when the trap's description and its wrong code both have it, when
# only the code does, and when only the description does.
_COMPOUND = (3.0, 1.5, 1.5)  # `charge_card`
_MEMBER = (3.0, 1.5, 2.0)  # `Product.objects`
_WORD = (1.25, 0.5, 0.0)  # `basket`
_ENOUGH = 3.0
_VERBATIM = 10.0
_RARE = 3  # a clue that more traps than this share counts for less


class _Code:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = found = tokens(text)
        self.spelled = f" {' '.join(found)} "
        self.names = {token for token in set(found) if is_name(token)}
        self.members = {
            f"{plain(found[i - 1])}.{plain(found[i + 1])}"
            for i in range(1, len(found) - 1)
            if found[i] == "." and found[i - 1][0].isalpha() and found[i + 1][0].isalpha()
        }
        self.called = {
            plain(name)
            for before, name, after in zip(["", *found], found, [*found[1:], ""], strict=False)
            if name in self.names and (before == "." or after in ("(", "<")) and before not in _DEFINING
        }
        self.clues = {plain(name) for name in self.names} | self.members

    def holds(self, other: "_Code") -> bool:
        return bool(other.tokens) and other.spelled in self.spelled


class Finding:
    def __init__(self, trap: Trap, score: float) -> None:
        self.trap = trap
        self.score = score
        # A warning on mere suspicion must not use up the one that the very mistake deserves.
        self.subject = trap.revision + "!" * (score >= _VERBATIM)


def walked_into(stores: list[str], path: str, before: str, after: str) -> list[Finding]:
    """The traps that this edit walks into, the surest first."""
    if is_prose(path):
        return []
    added_text, nearby = _changed_part(
        *(without_comments(each[:MAX_EDIT_CHARS], path) for each in (before, after))
    )
    added = _Code(added_text)
    # The last term of a word is the whole of it.
    terms = sorted({term for name in added.names for term in words.terms_of_word(name)[-1:]})
    traps = {trap.revision: trap for store in stores for trap in traps_sharing(store, terms)}
    if not traps:
        return []
    cases, around = [_Case(trap, path) for trap in traps.values()], _Code(nearby)
    sharing = Counter(clue for case in cases for clue in case.weights)
    findings = [Finding(case.trap, case.evidence(added, around, sharing)) for case in cases]
    return sorted((each for each in findings if each.score >= _ENOUGH), key=lambda each: -each.score)


def _changed_part(before: str, after: str) -> tuple[str, str]:
    """The lines that are new, imports aside, and those together with their neighbours."""
    kept, lines = Counter(map(str.strip, before.split("\n"))), [line.strip() for line in after.split("\n")]
    added = []
    for number, line in enumerate(lines):
        kept[line] -= 1
        if kept[line] < 0 and line and not _IMPORT.match(line):
            added.append(number)
    near = {number + step for number in added for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    return "\n".join(lines[number] for number in added), "\n".join(
        line for n, line in enumerate(lines) if n in near
    )


def pushes(stores: list[str], change: Change, relative_path: str, *, is_pending: bool = False) -> list[Push]:
    """A warning for each trap that the edit walks into, the surest first."""
    findings = walked_into(stores, relative_path, change.before, change.after)
    return [Push(each.subject, warning(each.trap, relative_path), each.trap.id) for each in findings]


def warning(trap: Trap, path: str) -> str:
    lines = [
        f"[cortex] Your edit to {os.path.basename(path)} may walk into trap #{trap.id}. As recorded:",
        quoted(trap.description, 600),
        quoted(f"wrong: {trap.wrong}", 300) if trap.wrong else "",
        quoted(f"correct: {trap.correct}", 800) if trap.correct else "",
        "Fix the edit if this applies; otherwise carry on.",
    ]
    return "\n".join(filter(None, lines))


class _Case:
    """One trap, weighed against an edit."""

    def __init__(self, trap: Trap, path: str) -> None:
        self.trap = trap
        self._wrong = _Code(without_comments(trap.wrong, path))
        self._correct = _Code(without_comments(trap.correct, path))
        # A full stop that ends a sentence joins no names.
        described = _Code(re.sub(r"\.(?=\s)", ",", trap.description))
        self._is_elsewhere = _is_for_another_language(trap, path)
        self._remedy = self._correct.clues - self._wrong.clues

        compounds = {plain(name) for name in described.names | self._wrong.names if is_compound(name)}
        self.weights: dict[str, float] = {}
        for clue in (described.clues | self._wrong.clues) - COMMON_NAMES - self._remedy:
            worth = _MEMBER if "." in clue else _COMPOUND if clue in compounds else _WORD
            in_code, in_description = clue in self._wrong.clues, clue in described.clues
            self.weights[clue] = worth[0 if in_code and in_description else 1 if in_code else 2]
            if "." in clue and not in_description and COMMON_NAMES.issuperset(clue.split(".")):
                self.weights[clue] = _WORD[1]  # `items.append`
        self._described = described.clues
        self._subjects = {clue for clue, weight in self.weights.items() if weight >= _ENOUGH}
        if not self._subjects:
            # The description names nothing of the code, so the trap is about what that code calls.
            called = {plain(name) for name in re.findall(r"\b(\w+)\(", trap.wrong or trap.description)}
            self.weights |= dict.fromkeys(called & compounds & self.weights.keys(), _ENOUGH)

    def evidence(self, added: _Code, around: _Code, sharing: Counter[str]) -> float:
        # Where the trap is about calling something, to name or to define it is no evidence.
        shared = (self.weights.keys() & added.clues) - (self._wrong.called - added.called)
        if self._is_repeated(added, around, shared):
            return _VERBATIM + len(self._wrong.tokens)
        if self._subjects and self._subjects.isdisjoint(shared):
            shared &= self._described  # the rest of the wrong code is only its setting
        score = sum(self.weights[clue] * min(1.0, _RARE / sharing[clue]) for clue in shared)
        if score < _ENOUGH or self._is_elsewhere:
            return 0.0
        if not self._is_followed(around):
            return score
        # One call that does it right says nothing of another call beside it.
        subject = max(sorted(shared), key=self.weights.__getitem__)
        lines = [_Code(line) for line in around.text.split("\n")]
        others = [line for line in lines if not (subject in line.clues and self._is_followed(line))]
        rest = _Code("\n".join(line.text for line in others))
        is_new = any(subject in line.clues and added.holds(line) for line in others)
        return score if is_new and not self._is_followed(rest) else 0.0

    def _is_repeated(self, added: _Code, whole: _Code, shared: set[str]) -> bool:
        """The wrong code is there to the letter, and not merely as a part of the correct code."""
        wrong, correct = self._wrong, self._correct
        if len(wrong.tokens) < 3 and not (shared and any(map(is_compound, wrong.names))):
            return False
        is_new = added.holds(wrong) or bool(shared)
        if correct.holds(wrong) and self._is_followed(whole):
            return is_new and whole.spelled.count(wrong.spelled) > whole.spelled.count(correct.spelled) > 0
        return is_new and whole.holds(wrong)

    def _is_followed(self, edit: _Code) -> bool:
        """The edit already does what the trap recommends."""
        if edit.holds(self._correct):
            return True
        remedy = {clue for clue in self._remedy if "." not in clue} - COMMON_NAMES
        if remedy:
            telling = {plain(name) for name in self._correct.names if is_compound(name)} & remedy or remedy
            return 2 * len(telling & edit.clues) >= len(telling)
        if keywords := self._correct.names - self._wrong.names:  # such as an `await`
            return keywords <= edit.names
        # The remedy only takes something away, such as a `/ 100`, and the edit does not have that.
        surplus = set(self._wrong.tokens) - set(self._correct.tokens)
        return (
            bool(surplus)
            and set(self._correct.tokens) < set(self._wrong.tokens)
            and not surplus & set(edit.tokens)
        )


def _is_for_another_language(trap: Trap, path: str) -> bool:
    tagged = {family_of(tag.lower()) for tag in trap.tags if tag.lower() in LANGUAGES}
    language = language_of(path)
    return bool(tagged and language and family_of(language) not in tagged)
