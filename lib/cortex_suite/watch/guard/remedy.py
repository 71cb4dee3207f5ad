"""Does some code already do what a trap recommends? The remedy is how `correct` differs from `wrong`."""

from itertools import pairwise

from ...core import words
from ...core.names import COMMON_NAMES, is_compound, is_name, plain
from .usage import BARE, CALLED, LABEL, MEMBER, OWNER, PASSED, QUOTED, Usage, stems_of

_PREFIXES = frozenset({"await", "using", "yield", "return"})  # keywords that stand in the very statement
_KEYWORDS = _PREFIXES | {"defer", "with", "try", "finally", "lock", "none", "null", "nil", "undefined"}
_PUNCTUATION = frozenset("()[]{},.;:")
_SELVES = ("this", "self")


class Remedy:
    def __init__(self, wrong: Usage, correct: Usage, described: Usage) -> None:
        self._wrong, self._correct = wrong, correct
        added = {name for name in correct.roles.keys() - wrong.roles.keys() if "." not in name}
        self.names = {name for name in added if self._is_telling(name, described)}
        if not self.names:
            self.names = {name for name in added if correct.has(name, CALLED, MEMBER, LABEL)}
        self._keywords = added & _KEYWORDS
        # Code can have all of `wrong` and still be right, if the remedy is something more.
        self.is_an_addition = correct.holds(wrong) or bool(self.names)

    def _is_telling(self, name: str, described: Usage) -> bool:
        """Code that follows the trap in its own words would have this name too."""
        correct = self._correct
        if name in COMMON_NAMES:
            return correct.has(name, MEMBER, LABEL) and name in described.roles
        if correct.has(name, CALLED, MEMBER, LABEL):
            return True
        is_fixed = is_compound(correct.spellings[name]) or correct.spellings[name][0].isupper()
        return (is_fixed or name in described.roles) and correct.has(name, BARE, OWNER, PASSED)

    def is_applied(self, subject: str, statement: Usage, feeding: Usage, near: Usage) -> bool:
        """`statement` uses the subject; `feeding` is it and the lines that set its variables."""
        if near.holds(self._correct) and not statement.holds(self._wrong):
            return True
        if self._is_reached_otherwise(subject, statement) or self._has_every_argument(subject, statement):
            return True
        if self.names:
            return self._is_named(subject, feeding, near)
        if self._keywords:
            code = feeding if self._keywords & _PREFIXES else near
            return not self._keywords.isdisjoint(code.roles)
        is_local = subject in self._correct.roles and self._wrong.place_of(subject) == self._correct.place_of(
            subject
        )
        return self._has_its_shape(
            subject,
            statement,
            feeding if is_local or ";" not in self._wrong.tokens and subject in self._correct.roles else near,
        )

    def _is_named(self, subject: str, feeding: Usage, near: Usage) -> bool:
        given = {plain(token) for argument in self._correct.arguments(subject) or () for token in argument}
        for name in self.names:
            # A remedy that is an argument must reach this very call.
            code = feeding if name in given else near
            if code.roles.get(name, {QUOTED}) != {QUOTED}:
                return True
        # `amount_minor` will do for `to_minor()`.
        kinds = {stems_of(self._correct.spellings[name])[-1] for name in self.names & given if name.isascii()}
        kinds -= self._wrong.stems() | COMMON_NAMES | words.STOP_WORDS
        return not kinds.isdisjoint(feeding.stems())

    def _is_reached_otherwise(self, subject: str, statement: Usage) -> bool:
        """The mistake is to call it on `this`, and the statement calls it on something else."""
        is_on_self = [_receiver(code, subject) in ("", *_SELVES) for code in (self._correct, statement)]
        return _receiver(self._wrong, subject) in _SELVES and not any(is_on_self)

    def _has_every_argument(self, subject: str, statement: Usage) -> bool:
        """The mistake is to leave out an argument that has no label, and the statement has as many."""
        wrong, correct, given = (code.arguments(subject) for code in (self._wrong, self._correct, statement))
        if wrong is None or correct is None or given is None:
            return False
        return len(_unlabelled(wrong)) < len(_unlabelled(correct)) <= len(given)

    def _has_its_shape(self, subject: str, statement: Usage, feeding: Usage) -> bool:
        """For a remedy that has no name: an order, an operator, a literal, or something left out."""
        wrong, correct = self._wrong.tokens, self._correct.tokens
        if sorted(wrong) == sorted(correct):
            return _is_in_order([a for a, b in zip(correct, wrong, strict=True) if a != b], feeding)
        if _drops_result(self._wrong, subject) and "=" in correct and "=" not in wrong:
            return not _drops_result(statement, subject)
        if added := _marks(self._correct) - _marks(self._wrong):
            return not added.isdisjoint(_marks(feeding))
        surplus = set(wrong) - set(correct) - _PUNCTUATION
        surplus = {token for token in surplus if not _is_neutral(token)} or surplus
        return bool(correct) and not surplus.issubset(feeding.tokens)


def _receiver(code: Usage, name: str) -> str:
    before = code.tokens[: code.place_of(name) or 0]
    return before[-2] if len(before) > 1 and before[-1] == "." else ""


def _unlabelled(arguments: list[list[str]]) -> list[list[str]]:
    return [argument for argument in arguments if argument[1:2] not in (["="], [":"])]


def _drops_result(code: Usage, name: str) -> bool:
    """The call is a statement by itself."""
    place = code.place_of(name)
    return place is not None and set(code.tokens[1:place:2]) <= {"."} and place % 2 == 0


def _is_in_order(swapped: list[str], code: Usage) -> bool:
    """Whether the first two of these come in this order, by name or by its start: `lat` is `latitude`."""
    spelled = [part for token in code.tokens for part in (token.lower(), *words.parts(token))][::-1]
    from_end = [
        next((place for place, part in enumerate(spelled) if part.startswith(name.lower())), None)
        for name in swapped[:2]
    ]
    return len(from_end) == 2 and from_end[0] is not None and from_end[0] > (from_end[1] or len(spelled))


def _marks(code: Usage) -> set[tuple[str, ...]]:
    """Operators and numbers, each with a neighbour, and the words of strings as they are spelled."""
    pairs = {
        pair
        for pair in pairwise(code.tokens)
        if _PUNCTUATION.isdisjoint(pair) and not all(map(_is_neutral, pair))
    }
    quoted = {(code.spellings[name],) for name in code.roles if code.has(name, QUOTED)}
    return pairs | quoted


def _is_neutral(token: str) -> bool:
    return token in _PUNCTUATION or token[0] == '"' or token[0].isalpha() or is_name(token)
