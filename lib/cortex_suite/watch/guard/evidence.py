"""How strongly an edit points at one trap.

A name that is the project's own can be enough. A library's name, or a plain word, needs other clues or the
trap's vocabulary beside it. Nothing counts where the trap's remedy is already applied.
"""

from collections import Counter
from functools import cached_property
from itertools import islice

from ...core import words
from ...core.names import COMMON_NAMES
from ...languages import LANGUAGES, family_of
from ...memory.lookup import Trap
from .clues import COMMON, ENOUGH, LIBRARY, Clue, Profile, family_of_file, file_stem
from .edit import Edit
from .library import EVERYDAY_CALLS
from .remedy import Remedy
from .usage import CALLED, IN_CODE, SELVES, Usage, stems_of

VERBATIM = 10.0  # the wrong code is there to the letter
_MOST_FOR_LIBRARIES = 2.0  # every project has them all
_WORD = 0.5  # of the trap's description; as much again if it is in the trap's code
_MOST_FOR_WORDS = 1.5
_SHORTEST_WORD = 3  # letters
_LIKE_CALL = 1.0
_RARE = 3  # a weak clue that more traps than this share counts for less

_CONTEXT_LINES = 5  # on either side of a clue, for other clues
_MOST_SITES = 40  # of one clue
_SHORTEST_VERBATIM = 3  # tokens


class Case:
    """One trap, weighed against an edit."""

    def __init__(self, trap: Trap, edit: Edit) -> None:
        self.trap = trap
        self._edit = edit
        self._profile = Profile(trap, edit.path)
        self.clues = self._profile.clues

    @cached_property
    def _remedy(self) -> Remedy:
        return Remedy(self._profile)

    def weigh(self, sharing: Counter[str]) -> float:
        """`sharing` counts the traps that have each clue."""
        sites = self._sites()
        if self._is_repeated(sites):
            return VERBATIM + len(self._profile.wrong.tokens)
        if self._is_for_another_language():
            return 0.0
        scores = {line: self._score(line, sharing) for line in sites}
        suspects = sorted((line for line in sites if scores[line] >= ENOUGH), key=lambda line: -scores[line])
        return next((scores[line] for line in suspects if not self._is_followed(line, sites[line])), 0.0)

    def changed_anchor(self) -> str:
        """The anchored item or file whose inside the edit changes, unless it does so to apply the remedy."""
        edit = self._edit
        for path, item in self._profile.anchors:
            if path == edit.path and (not item or edit.is_inside(item)):
                return "" if self._remedy.is_anywhere_in(edit.usage(edit.new)) else item or path
        return ""

    def _sites(self) -> dict[int, Clue]:
        """The lines that use the strongest clue that any uses. It is there that the remedy belongs."""
        uses = [(line, clue) for clue in self.clues.values() for line in self._lines_led_by(clue)]
        best = max((clue.worth for _, clue in uses), default=0.0)
        return {line: clue for line, clue in uses if clue.worth == best}

    def _lines_led_by(self, clue: Clue) -> list[int]:
        edit = self._edit
        lines = edit.lines_with(clue.name) if clue.leads or clue.owner else []
        used = (line for line in lines if clue.is_used_in(edit.usage([line])))
        return list(islice((line for line in used if clue.leads or self._has_owner(line, clue)), _MOST_SITES))

    def _has_owner(self, line: int, clue: Clue) -> bool:
        """The type that the clue is a member of is named nearby, or the edit is inside that type."""
        edit = self._edit
        if not clue.owner:
            return False
        is_on_self = edit.usage([line]).receiver(clue.name) in SELVES
        is_at_home = any(path == edit.path for path, _ in self._profile.anchors)
        is_named = edit.usage(edit.around(line, _CONTEXT_LINES)).has(clue.owner, *IN_CODE)
        return is_named or (is_on_self and is_at_home)

    def _is_followed(self, line: int, clue: Clue) -> bool:
        return self._remedy.is_applied(self._edit.site(line, clue.name))

    def _is_repeated(self, sites: dict[int, Clue]) -> bool:
        """The wrong code is there to the letter, and not merely as a part of code that is right."""
        edit, wrong = self._edit, self._profile.wrong
        runs = [edit.new, *(edit.around(line, _CONTEXT_LINES) for line in sites)]
        if len(wrong.tokens) < _SHORTEST_VERBATIM or not any(edit.usage(run).holds(wrong) for run in runs):
            return False
        correct = self._profile.correct
        if sites and (correct.holds(wrong) or self._remedy.names):
            return not all(self._is_followed(line, clue) for line, clue in sites.items())
        if not correct.holds(wrong):
            return True
        copies = (line for line in edit.new if edit.usage([line]).holds(wrong))
        reaches = [edit.in_reach(line) for line in islice(copies, _MOST_SITES)] or [edit.new]
        return not all(self._remedy.is_anywhere_in(edit.usage(lines)) for lines in reaches)

    def _is_for_another_language(self) -> bool:
        tagged = {family_of(tag.lower()) for tag in self.trap.tags if tag.lower() in LANGUAGES}
        family = family_of_file(self._edit.path)
        return bool(tagged and family) and family not in tagged

    def _score(self, line: int, sharing: Counter[str]) -> float:
        context = self._edit.usage([*self._edit.around(line, _CONTEXT_LINES), *self._edit.statement(line)])
        used = [clue for clue in self.clues.values() if clue.is_used_in(context)]
        score = well_known = 0.0
        for clue in _independent(used):
            if clue.worth >= ENOUGH or self._has_owner(line, clue):
                score += ENOUGH
            elif clue.sort in (LIBRARY, COMMON):
                well_known += clue.worth
            else:
                score += clue.worth * min(1.0, _RARE / sharing[clue.name])
        counted = {stem for clue in used for stem in stems_of(context.spellings[clue.name])}
        if any(map(self._profile.is_subject, used)):
            # `setNarrative` is like `setAmount`: little in itself, but it shows what is done with a type.
            like_calls = _verbs(self._profile.wrong) & _verbs(context) - counted
            score += _LIKE_CALL if like_calls else 0.0
        return score + min(well_known, _MOST_FOR_LIBRARIES) + self._vocabulary_score(context, counted)

    def _vocabulary_score(self, context: Usage, counted: set[str]) -> float:
        profile = self._profile
        names = (*context.spellings.values(), file_stem(self._edit.path))
        parts = {part for name in names for part in words.parts(name) if len(part) >= _SHORTEST_WORD}
        present = set(map(words.stem, parts - words.STOP_WORDS - COMMON_NAMES - EVERYDAY_CALLS)) - counted
        described = present & profile.described.stems()
        in_code = present & (profile.wrong.stems() | profile.correct.stems())
        numbers = {token for token in profile.wrong.tokens if token.isdigit() and len(token) > 1}
        numbers = numbers.intersection(context.tokens).difference(profile.correct.tokens)
        return min(_MOST_FOR_WORDS, _WORD * (len(described) + len(in_code) + len(numbers)))


def _independent(clues: list[Clue]) -> list[Clue]:
    """`Math.Round`, `Math` and `Round` are one piece of evidence, which the best of them stands for."""
    kept, taken = [], set[str]()
    for clue in sorted(clues, key=lambda clue: (-clue.worth, not clue.owner, "." not in clue.name)):
        names = clue.name.split(".")
        if taken.isdisjoint(names):
            kept.append(clue)
        taken.update(names)
    return kept


def _verbs(code: Usage) -> set[str]:
    """The first word of each name that it calls."""
    called = (spelled for name, spelled in code.spellings.items() if code.has(name, CALLED))
    return {stem for spelled in called for stem in stems_of(spelled)[:1]}
