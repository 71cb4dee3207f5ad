"""The edit guard: which recorded traps does an edit walk into? A wrong warning costs trust, so it needs
the trap's own code, or names that are particular to the trap."""

import os
import re
from collections import Counter

from ..core import words
from ..core.budget import clip
from ..languages import LANGUAGES, family_of, language_of, suffix_of
from ..memory.lookup import Trap, traps_sharing
from .tokens import COMMON_NAMES, PROSE_SUFFIXES, is_compound, is_name, plain, tokens, without_comments

MAX_EDIT_CHARS = 500_000
_MAX_TERMS = 1500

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
        self.tokens = found = tokens(text)
        self.spelled = f" {' '.join(found)} "
        self.names = {token for token in set(found) if is_name(token)}
        self.members = {
            f"{plain(found[i - 1])}.{plain(found[i + 1])}"
            for i in range(1, len(found) - 1)
            if found[i] == "." and found[i - 1][0].isalpha() and found[i + 1][0].isalpha()
        }
        self.clues = {plain(name) for name in self.names} | self.members

    def holds(self, other: "_Code") -> bool:
        return bool(other.tokens) and other.spelled in self.spelled


def walked_into(stores: list[str], path: str, before: str, after: str) -> list[Trap]:
    """The traps that this edit walks into, the surest first."""
    if suffix_of(path) in PROSE_SUFFIXES:
        return []
    new_text = without_comments(after[:MAX_EDIT_CHARS], path)
    kept = Counter(map(str.strip, without_comments(before[:MAX_EDIT_CHARS], path).split("\n")))
    added_lines = []
    for line in map(str.strip, new_text.split("\n")):
        kept[line] -= 1
        if kept[line] < 0:
            added_lines.append(line)
    added = _Code("\n".join(added_lines))
    whole = _Code(new_text) if before else added

    # The last term of a word is the whole of it. Common names go last, where the limit cuts.
    names = sorted(added.names, key=lambda name: (plain(name) in COMMON_NAMES, not is_compound(name), name))
    terms = [term for name in names[:_MAX_TERMS] for term in words.terms_of_word(name)[-1:]]
    traps = [trap for store in stores for trap in traps_sharing(store, terms)]
    cases = [_Case(trap, path) for trap in traps]
    sharing = Counter(clue for case in cases for clue in case.weights)
    scored = [(case.evidence(added, whole, sharing), case.trap) for case in cases]
    return [trap for score, trap in sorted(scored, key=lambda each: -each[0]) if score >= _ENOUGH]


def warning(trap: Trap, path: str) -> str:
    lines = [
        f"[cortex] Your edit to {os.path.basename(path)} may walk into trap #{trap.id}. As recorded:",
        _quoted(trap.description, 600),
        _quoted(f"wrong: {trap.wrong}", 300) if trap.wrong else "",
        _quoted(f"correct: {trap.correct}", 800) if trap.correct else "",
        "Fix the edit if this applies; otherwise carry on.",
    ]
    return "\n".join(filter(None, lines))


def _quoted(text: str, limit: int) -> str:
    return "\n".join(f"> {line}" for line in clip(text, limit).splitlines())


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
        if max(self.weights.values(), default=0) < _ENOUGH:
            # The description names nothing of the code, so the trap is about what that code calls.
            called = {plain(name) for name in re.findall(r"\b(\w+)\(", trap.wrong or trap.description)}
            self.weights |= dict.fromkeys(called & compounds & self.weights.keys(), _ENOUGH)

    def evidence(self, added: _Code, whole: _Code, sharing: Counter[str]) -> float:
        shared = self.weights.keys() & added.clues
        if self._is_repeated(added, whole, shared):
            return _VERBATIM + len(self._wrong.tokens)
        if self._is_elsewhere or self._is_followed(whole):
            return 0.0
        return sum(self.weights[clue] * min(1.0, _RARE / sharing[clue]) for clue in shared)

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
