"""Does some code already do what a trap recommends? The remedy is how `correct` differs from `wrong`."""

from itertools import pairwise

from ...core import words
from ...core.names import COMMON_NAMES, is_compound, is_name, plain
from .clues import Profile
from .edit import Site
from .library import EVERYDAY_CALLS
from .usage import BARE, CALLED, IN_CODE, LABEL, MEMBER, OWNER, PASSED, QUOTED, SELVES, Usage, stems_of

_PREFIXES = frozenset({"await", "using", "yield", "return"})  # keywords that stand in the very statement
_KEYWORDS = _PREFIXES | {"defer", "with", "try", "finally", "lock", "none", "null", "undefined"}
_PUNCTUATION = frozenset({*"()[]{}<>,.;:", "</", "/>"})


class Remedy:
    def __init__(self, profile: Profile) -> None:
        self._wrong, self._correct, self._described = profile.wrong, profile.correct, profile.described
        # With no wrong code, the description is all that says what the mistake involves.
        mistaken = self._wrong if self._wrong.tokens else self._described
        added = {name for name in self._correct.roles.keys() - mistaken.roles.keys() if "." not in name}
        accessed = {name for name in added if self._correct.has(name, CALLED, MEMBER, LABEL)}
        self.names = set(filter(self._is_telling, added)) or accessed
        self._keywords = added & _KEYWORDS

    def _is_telling(self, name: str) -> bool:
        """Code that follows the trap in its own words would have this name too."""
        correct, is_described = self._correct, name in self._described.roles
        if name in COMMON_NAMES or name in EVERYDAY_CALLS:
            return is_described and correct.has(name, MEMBER, LABEL)
        if correct.has(name, CALLED, MEMBER, LABEL):
            return True
        spelled = correct.spellings[name]
        is_no_local = is_described or is_compound(spelled) or spelled[0].isupper()
        return is_no_local and correct.has(name, BARE, OWNER, PASSED)

    def is_anywhere_in(self, code: Usage) -> bool:
        return code.holds(self._correct) or any(code.has(name, *IN_CODE) for name in self.names)

    def is_applied(self, site: Site) -> bool:
        if site.near.holds(self._correct) and not site.statement.holds(self._wrong):
            return True
        if self._has_another_receiver(site) or self._has_every_argument(site):
            return True
        if self._wrong.tokens[:1] == ["go"] and "go" not in site.near.tokens:
            return True  # the mistake takes a goroutine
        if self.names:
            return self._is_named(site)
        if self._keywords:
            code = site.with_inputs if self._keywords & _PREFIXES else site.near
            return not self._keywords.isdisjoint(code.roles)
        return self._has_its_shape(site)

    def _has_another_receiver(self, site: Site) -> bool:
        """The mistake is to call it on `this`, and the site calls it on something else."""
        wrong, *others = (
            code.receiver(site.subject) for code in (self._wrong, self._correct, site.statement)
        )
        return wrong in SELVES and all(other and other not in SELVES for other in others)

    def _has_every_argument(self, site: Site) -> bool:
        """The mistake is to leave out an argument that has no label, and the site passes as many."""
        wrong, correct = (_unlabelled(code.arguments(site.subject)) for code in (self._wrong, self._correct))
        is_called = self._wrong.has(site.subject.rpartition(".")[2], CALLED)
        return is_called and len(wrong) < len(correct) <= len(site.statement.arguments(site.subject))

    def _is_named(self, site: Site) -> bool:
        arguments = self._correct.arguments(site.subject)
        passed = self.names.intersection(plain(token) for argument in arguments for token in argument)
        if any(site.near.has(name, *IN_CODE) for name in self.names - passed):
            return True
        # What the correct code passes must reach this very call. `amount_minor` will do for `to_minor()`.
        last_words = {stem for name in passed for stem in stems_of(self._correct.spellings[name])[-1:]}
        last_words -= self._wrong.stems() | COMMON_NAMES | words.STOP_WORDS
        inputs = site.with_inputs
        return any(inputs.has(name, *IN_CODE) for name in passed) or not last_words.isdisjoint(inputs.stems())

    def _has_its_shape(self, site: Site) -> bool:
        """For a remedy that has no name of its own: an order, a place, an operator, or something left out."""
        wrong, correct = self._wrong, self._correct
        is_one_call = ";" not in wrong.tokens[:-1] and bool(correct.arguments(site.subject))
        code = site.with_inputs if is_one_call else site.near
        if swapped := _swapped(wrong, correct):
            return not _is_in_order(swapped, code) and not _shares_a_place(swapped, wrong, site)
        if _drops_result(wrong, site.subject) and _uses_result(correct, site.subject):
            return not _drops_result(site.statement, site.subject)
        if moved := _placed_anew(wrong, correct):
            return any(stem in _stems(site.near.value_of(holder)) for holder, stem in moved)
        if added := _marks(correct) - _marks(wrong):
            return not added.isdisjoint(_marks(code))
        surplus = set(wrong.tokens) - {*correct.tokens, *SELVES} - _PUNCTUATION
        # Variables go by other names in other code; operators and numbers do not.
        return bool(correct.tokens) and not (set(filter(_is_mark, surplus)) or surplus).issubset(code.tokens)


def _unlabelled(arguments: list[list[str]]) -> list[list[str]]:
    return [argument for argument in arguments if argument[1:2] not in (["="], [":"])]


def _drops_result(code: Usage, name: str) -> bool:
    """Nothing but its receiver stands before the call."""
    before = code.tokens[: code.place_of(name)]
    return before.count(".") * 2 == len(before)


def _uses_result(code: Usage, name: str) -> bool:
    place = code.place_of(name)
    return place is not None and not {"=", "if", "return"}.isdisjoint(code.tokens[:place])


def _swapped(wrong: Usage, correct: Usage) -> list[str]:
    """The arguments or the calls that the two have in another order, in the wrong one."""
    ours, theirs = wrong.tokens, correct.tokens
    if sorted(ours) != sorted(theirs):
        called = {name for name in wrong.roles if wrong.has(name, CALLED) and correct.has(name, CALLED)}
        ours, theirs = ([name for name in code.roles if name in called] for code in (wrong, correct))
    moved = [plain(token) for token, other in zip(ours, theirs, strict=True) if token != other]
    return list(dict.fromkeys(filter(is_name, moved))) or moved


def _is_spelled_in(name: str, token: str) -> bool:
    """Perhaps at more length: `lat` is in `start_latitude`."""
    return any(part.startswith(name) for part in (plain(token), *words.parts(token)))


def _is_in_order(names: list[str], code: Usage) -> bool:
    last_places = {
        name: place
        for place, token in enumerate(code.tokens)
        for name in names
        if _is_spelled_in(name, token)
    }
    places = [last_places[name] for name in names if name in last_places]
    return len(places) > 1 and all(first < second for first, second in pairwise(places))


def _shares_a_place(names: list[str], wrong: Usage, site: Site) -> bool:
    """One of the names is the same argument as in the wrong code."""
    pairs = zip(wrong.arguments(site.subject), site.statement.arguments(site.subject), strict=False)
    return any(
        name in map(plain, ours) and _is_spelled_in(name, theirs[-1])
        for ours, theirs in pairs
        for name in names
    )


def _placed_anew(wrong: Usage, correct: Usage) -> set[tuple[str, str]]:
    """Words that the correct code adds to a label's value, as in `key: [branch, sku]`, or to a call."""
    holders = [name for name in correct.roles if wrong.has(name, LABEL, CALLED)]
    return {
        (holder, stem)
        for holder in holders
        for stem in _stems(correct.value_of(holder)) - _stems(wrong.value_of(holder)) - {"id"}
    }


def _stems(tokens: list[str]) -> set[str]:
    return {stem for token in tokens if is_name(token) for stem in stems_of(token)}


def _marks(code: Usage) -> set[tuple[str, ...]]:
    """Operators and numbers, each with a neighbour, and the words of strings as they are spelled."""
    pairs = {
        pair for pair in pairwise(code.tokens) if _PUNCTUATION.isdisjoint(pair) and any(map(_is_mark, pair))
    }
    return pairs | {(code.spellings[name],) for name in code.roles if code.has(name, QUOTED)}


def _is_mark(token: str) -> bool:
    return not token[0].isalpha() and token[0] not in '"_'
