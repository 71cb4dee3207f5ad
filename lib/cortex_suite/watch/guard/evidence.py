"""How strongly an edit points at one trap.

A *clue* is a name of the trap's that the edit uses in the same way. One that is the project's own can be
enough. A library's name, or a plain word, needs other clues or the trap's vocabulary beside it.
"""

import os
from collections import Counter

from ...core import words
from ...core.names import COMMON_NAMES, is_compound, plain
from ...languages import LANGUAGES, family_of, language_of
from ...memory.lookup import Trap
from .edit import Edit
from .library import EVERYDAY_CALLS, LIBRARY_NAMES
from .remedy import Remedy
from .tokens import code_lines, tokens
from .usage import BARE, CALLED, LABEL, MEMBER, OWNER, PASSED, QUOTED, Usage, stems_of

ENOUGH = 3.0
VERBATIM = 10.0  # the wrong code is there to the letter

# What a clue is worth when the trap's description and its wrong code both have it, when only the code
# does, and when only the description does.
_OWN = (3.0, 1.5, 2.0)  # `charge_card`, `Product.objects`
_LIBRARY = (2.0, 1.0, 1.0)  # `read_csv`, `Math.Round`
_PLAIN = (2.0, 1.0, 0.0)  # `.drain()`
_COMMON = (1.0, 0.0, 0.0)  # `.split()`
_LEADING = 1.5  # a clue worth less can only support another
_WORD = 0.5  # of the trap's vocabulary; twice that if both its description and its code have it
_MOST_FOR_WORDS = 1.5
_RARE = 3  # a weak clue that more traps than this share counts for less

_CONTEXT_LINES = 5  # on either side of a clue, for other clues
_REMEDY_LINES = 12
_MOST_SITES = 40
_SHORTEST_VERBATIM = 3  # tokens
_EVERYDAY_STEMS = frozenset(map(words.stem, EVERYDAY_CALLS | COMMON_NAMES))
_IN_CODE = (CALLED, MEMBER, OWNER, PASSED, LABEL, BARE)


class Case:
    """One trap, weighed against an edit."""

    def __init__(self, trap: Trap, edit: Edit) -> None:
        self.trap = trap
        self._edit = edit
        self._wrong, self._correct = (_usage(code, edit.path) for code in (trap.wrong, trap.correct))
        # A full stop that ends a sentence joins no names, and a quotation mark starts no string.
        self._described = Usage(tokens(trap.description.replace(". ", ", ").replace('"', " ")))
        self._remedy = Remedy(self._wrong, self._correct, self._described)
        self._anchors = [(path, item) for path, item in trap.anchors if not self._is_remedy(item or path)]
        self.clues = self._clues_of_text() | self._clues_of_anchors()

    # What the trap is about

    def _is_remedy(self, name: str) -> bool:
        """Only `correct` has it, so to use it is no mistake."""
        last = os.path.basename(name) if "/" in name else name.rpartition(".")[2]
        if plain(last) in self._wrong.roles or last not in self.trap.correct:
            return False
        return bool(self.trap.wrong) or last not in self.trap.description

    def _clues_of_text(self) -> dict[str, float]:
        wrong, described = self._wrong, self._described
        spellings = described.spellings | wrong.spellings
        clues = {}
        for name, spelled in spellings.items():
            if name in wrong.roles or not self._is_remedy(spelled):
                both, only_wrong, only_described = self._worth(name, spelled)
                if name not in wrong.roles:
                    clues[name] = only_described if self.trap.wrong or both < ENOUGH else ENOUGH
                else:
                    clues[name] = both if self._is_described(name) else only_wrong
        for name in [name for name in clues if "." in name and self._is_described(name)]:
            owner = name.partition(".")[0]  # `GeoPoint::new` is not about every GeoPoint
            clues[owner] = min(clues.get(owner, 0.0), _LEADING)
        if not any(worth >= _LIBRARY[0] and name in wrong.roles for name, worth in clues.items()):
            # The description names nothing of the code, so the trap is about what that code calls.
            for name in (name for name in clues if wrong.has(name, CALLED, MEMBER)):
                if is_compound(spellings[name].rpartition(".")[2]):
                    clues[name] = self._worth(name, spellings[name])[0]
        return {name: worth for name, worth in clues.items() if worth}

    def _is_described(self, name: str) -> bool:
        """`queue.Drain` is described by `OfflineSaleQueue.Drain`."""
        return (
            any(each.endswith(name) for each in self._described.roles)
            if "." in name
            else (name in self._described.roles)
        )

    def _worth(self, name: str, spelled: str) -> tuple[float, float, float]:
        owner, _, last = name.rpartition(".")
        if owner:
            if not self._is_described(name):
                return _COMMON if _is_well_known(last) else _LIBRARY
            return _LIBRARY if owner in LIBRARY_NAMES or len(owner) <= 2 else _OWN
        if name in COMMON_NAMES or name in EVERYDAY_CALLS:
            return _COMMON if self._wrong.has(name, CALLED, MEMBER) else (0.0, 0.0, 0.0)
        if is_compound(spelled):
            return _LIBRARY if name in LIBRARY_NAMES else _OWN
        is_code = self._wrong.has(name, CALLED, MEMBER) or (
            name in self._wrong.roles and spelled[0].isupper()
        )
        return _PLAIN if is_code else (0.0, 0.0, 0.0)

    def _clues_of_anchors(self) -> dict[str, float]:
        """An anchor says that a name is the project's own, however plain it is."""
        clues = {}
        has_subject = any(
            plain(item.rpartition(".")[2]) in self._described.roles for _, item in self._anchors
        )
        for path, item in self._anchors:
            owner, _, last = item.rpartition(".")
            name = plain(last)
            is_setting = has_subject and name not in self._described.roles
            if not item or is_setting or _family(path) != _family(self._edit.path):
                continue
            if owner:
                clues[plain(f"{owner.rpartition('.')[2]}.{last}")] = ENOUGH
                is_sure = is_compound(last) or self._has_in_sight(path, owner)
                clues[name] = ENOUGH if is_sure else _LEADING
            elif not last[0].isupper() or self._wrong.has(name, CALLED) or not self.trap.wrong:
                clues[name] = ENOUGH
        return clues

    def _has_in_sight(self, path: str, owner: str) -> bool:
        return path == self._edit.path or owner in self._edit.change.after

    # What the edit shows of it

    def weigh(self, sharing: Counter[str]) -> float:
        """`sharing` counts the traps that have each clue."""
        leading = self._leading()
        sites = {
            number: max(used, key=self.clues.__getitem__)
            for number in self._edit.touched()
            if (used := [name for name in leading if self._is_used(name, self._usage([number]))])
        }
        if self._is_repeated(sites):
            return VERBATIM + len(self._wrong.tokens)
        if self._is_for_another_language():
            return 0.0
        # The weaker clues are the setting of the strongest, and it is there that the remedy belongs.
        best = max((self.clues[name] for name in sites.values()), default=0.0)
        chief = [(number, name) for number, name in sites.items() if self.clues[name] == best][:_MOST_SITES]
        scores = [
            self._score(number, sharing) for number, name in chief if not self._is_followed(number, name)
        ]
        return max(scores, default=0.0)

    def _leading(self) -> list[str]:
        """The clues that a warning can rest on. If the trap has a subject, the rest is only its setting."""
        leading = [name for name, worth in self.clues.items() if worth >= _LEADING]
        if max(self.clues.values(), default=0.0) < ENOUGH:
            return leading
        return [name for name in leading if self.clues[name] >= ENOUGH or self._is_own_and_described(name)]

    def _is_own_and_described(self, name: str) -> bool:
        spelled = self._described.spellings.get(name, "")
        is_anchored = any(plain(item).endswith(f".{name}") for _, item in self._anchors)
        return is_anchored or (bool(spelled) and self._worth(name, spelled) == _OWN)

    def changed_anchor(self) -> str:
        """The anchored item or file whose inside the edit changes, if any."""
        edit = self._edit
        for path, item in self._anchors:
            if path == edit.path and (edit.is_inside(item) if item else edit.changes_code()):
                added = self._usage(edit.new)
                is_followed = added.holds(self._correct) or any(
                    added.has(name, *_IN_CODE) for name in self._remedy.names
                )
                return "" if is_followed else item or path
        return ""

    def _is_used(self, name: str, code: Usage) -> bool:
        """To name a function, or to declare a field, is not to use it."""
        if name not in code.roles:
            return False
        wrong = self._wrong
        if self._is_plain_function(name):
            modules = [plain(_file_stem(path)) for path, _ in self._anchors]
            is_ours = not code.has(name, MEMBER) or any(
                f"{module}.{name}" in code.roles for module in modules
            )
            return is_ours and code.has(name, CALLED)
        if wrong.has(name, CALLED):
            return code.has(name, CALLED, MEMBER) or (code.has(name, PASSED) and self.clues[name] >= ENOUGH)
        if wrong.has(name, MEMBER):
            return code.has(name, CALLED, MEMBER)
        if wrong.has(name, OWNER) and not wrong.has(name, BARE, PASSED):
            return code.has(name, OWNER)
        if any(item.endswith(f".{code.spellings[name]}") for _, item in self._anchors):
            return code.has(name, CALLED, MEMBER)
        return code.has(name, *_IN_CODE) or (wrong.has(name, QUOTED) and code.has(name, QUOTED))

    def _is_plain_function(self, name: str) -> bool:
        """An anchored `refund` is not `stripe.refund`, nor a variable of that name."""
        return any(item == name for _, item in self._anchors)

    def _score(self, site: int, sharing: Counter[str]) -> float:
        context = self._usage([*self._edit.around(site, _CONTEXT_LINES), *self._edit.statement(site)])
        found = {name: worth for name, worth in self.clues.items() if self._is_used(name, context)}
        for member in [name for name in found if "." in name]:  # it counts once, with its two names
            found[member] = max(found.pop(name, 0.0) for name in (member, *member.split(".")))
        score = sum(
            worth if worth >= ENOUGH else worth * min(1.0, _RARE / sharing[name])
            for name, worth in found.items()
        )
        counted = {stem for name in found for stem in stems_of(context.spellings[name])}
        if any(map(self._is_own_and_described, found)) and self._has_a_like_call(context, counted):
            score += _PLAIN[1]
        return score + self._vocabulary_score(context, counted)

    def _has_a_like_call(self, context: Usage, counted: set[str]) -> bool:
        """`setNarrative` is like `setAmount`: little in itself, but it shows what is done with a type."""
        ours, theirs = (
            {
                stems_of(spelled)[0]
                for name, spelled in code.spellings.items()
                if code.has(name, CALLED) and name.isascii() and name.isalnum()
            }
            for code in (self._wrong, context)
        )
        return bool(ours & theirs - counted)

    def _vocabulary_score(self, context: Usage, counted: set[str]) -> float:
        present = (context.stems() | set(stems_of(_file_stem(self._edit.path)))) - counted
        present -= words.STOP_WORDS | COMMON_NAMES | _EVERYDAY_STEMS
        described = present & self._described.stems()
        in_code = present & (self._wrong.stems() | self._correct.stems())
        numbers = {token for token in self._wrong.tokens if token.isdigit() and len(token) > 1}
        numbers = numbers.intersection(context.tokens).difference(self._correct.tokens)
        return min(_MOST_FOR_WORDS, _WORD * (len(described) + len(in_code) + len(numbers)))

    def _is_followed(self, site: int, subject: str) -> bool:
        edit = self._edit
        own = edit.statement(site)
        statement = self._usage(list(own))
        # Another use of the subject has its own remedy, or its own lack of one.
        last = subject.rpartition(".")[2]
        near = [
            number
            for number in edit.around(site, _REMEDY_LINES)
            if number in own or not self._usage([number]).has(last, CALLED)
        ]
        feeding = [n for n in near if n in own or (n < site and _sets_any(edit.tokens(n), statement.tokens))]
        return self._remedy.is_applied(subject, statement, self._usage(feeding), self._usage(near))

    def _is_repeated(self, sites: dict[int, str]) -> bool:
        """The wrong code is there to the letter, and not merely as a part of the correct code."""
        edit, wrong = self._edit, self._wrong
        if len(wrong.tokens) < _SHORTEST_VERBATIM:
            return False
        runs = [edit.new, *(list(edit.around(site, _CONTEXT_LINES)) for site in list(sites)[:_MOST_SITES])]
        if not any(self._usage(run).holds(wrong) for run in runs):
            return False
        if sites and self._remedy.is_an_addition:
            return not all(self._is_followed(*site) for site in list(sites.items())[:_MOST_SITES])
        return not (self._correct.holds(wrong) and self._usage(edit.new).holds(self._correct))

    def _usage(self, numbers: list[int]) -> Usage:
        return self._edit.usage(numbers)

    def _is_for_another_language(self) -> bool:
        tagged = {family_of(tag.lower()) for tag in self.trap.tags if tag.lower() in LANGUAGES}
        return bool(tagged and _family(self._edit.path)) and _family(self._edit.path) not in tagged


def _usage(code: str, path: str) -> Usage:
    return Usage([token for line in code_lines(code, path) for token in (*tokens(line), ";")][:-1])


def _is_well_known(name: str) -> bool:
    return name in COMMON_NAMES or name in EVERYDAY_CALLS or name in LIBRARY_NAMES or len(name) == 1


def _family(path: str) -> str:
    return family_of(language_of(path) or "")


def _file_stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _sets_any(line: list[str], variables: list[str]) -> bool:
    """Whether the line assigns to one of these."""
    targets = line[: line.index("=")] if "=" in line else []
    return any(
        token in variables and token[0].isalpha() for token in targets if token not in ("let", "var", "const")
    )
