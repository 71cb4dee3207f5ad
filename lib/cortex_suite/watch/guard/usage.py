"""What a run of tokens does with each name in it. Names are in the form that `plain` gives."""

from ...core import words
from ...core.names import is_name, plain
from .tokens import words_of_string

CALLED = "called"
MEMBER = "member"  # after a dot
OWNER = "owner"  # before a dot
PASSED = "passed"  # alone, as an argument
LABEL = "label"  # of an argument or a field, as in `timeout=5`
BARE = "bare"
QUOTED = "quoted"
DEFINED = "defined"
IN_CODE = (CALLED, MEMBER, OWNER, PASSED, LABEL, BARE)

SELVES = ("this", "self")
CONTROL_WORDS = frozenset(
    {"if", "elif", "else", "for", "foreach", "while", "switch", "with", "return", "try"}
)
_DEFINING = frozenset({"def", "fn", "func", "function", "void", "public", "private", "protected", "internal"})
_ENDS_A_HEAD = frozenset({"=", "{", "=>", ":", "new"})
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")


class Usage:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.spelled = f" {' '.join(token for token in tokens if token != ';')} "
        self.roles: dict[str, set[str]] = {}  # `product.objects` is here as well as its two names
        self.spellings: dict[str, str] = {}
        padded, is_in_head = [";", ";", *tokens, ";"], False
        for owner, before, token, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
            is_in_head = token in _DEFINING or (is_in_head and token not in _ENDS_A_HEAD and token != ";")
            if token[0] == '"':
                for word in filter(is_name, words_of_string(token)):
                    self._note(word, {QUOTED})
            elif is_name(token):
                roles = {DEFINED} if is_in_head and after == "(" else _roles(before, token, after)
                self._note(token, roles)
                for each in _owner_names(owner) if before == "." else ():
                    self._note(f"{each}.{token}", {MEMBER})

    @classmethod
    def of_lines(cls, lines: list[list[str]]) -> "Usage":
        return cls([token for line in lines for token in (";", *line)][1:])

    def _note(self, name: str, roles: set[str]) -> None:
        key = plain(name)
        if key in self.roles:
            self.roles[key] |= roles
        else:
            self.roles[key], self.spellings[key] = roles, name

    def holds(self, other: "Usage") -> bool:
        return bool(other.spelled.strip()) and other.spelled in self.spelled

    def has(self, name: str, *roles: str) -> bool:
        return not self.roles.get(name, set()).isdisjoint(roles)

    def stems(self) -> set[str]:
        """Of the words that its names are made of."""
        return {stem for name in self.spellings.values() for stem in stems_of(name)}

    def place_of(self, name: str) -> int | None:
        last = name.rpartition(".")[2]
        return next((place for place, token in enumerate(self.tokens) if plain(token) == last), None)

    def receiver(self, name: str) -> str:
        before = self.tokens[: self.place_of(name) or 0]
        return before[-2] if len(before) > 1 and before[-1] == "." else ""

    def value_of(self, name: str) -> list[str]:
        """What is in the brackets after the name, or is given to it as a label."""
        place = self.place_of(name)
        if place is None or self.tokens[place + 1 : place + 2] == ["("]:
            return [token for argument in self.arguments(name) for token in argument]
        return next(iter(_listed(self.tokens[place + 2 :])), [])

    def arguments(self, name: str) -> list[list[str]]:
        """Those of the first use of the name, if that is a call."""
        place = self.place_of(name)
        if place is None or self.tokens[place + 1 : place + 2] != ["("]:
            return []
        return _listed(self.tokens[place + 2 :])


def _listed(tokens: list[str]) -> list[list[str]]:
    """The pieces between commas, up to the bracket that closes the list."""
    pieces, depth = [list[str]()], 0
    for token in tokens:
        depth += (token in _OPENING) - (token in _CLOSING)
        if depth < 0:
            break
        if token == "," and not depth:
            pieces.append([])
        elif token != ";":
            pieces[-1].append(token)
    return [piece for piece in pieces if piece]


def stems_of(name: str) -> list[str]:
    return [words.stem(part) for part in words.parts(name)]


def _roles(before: str, name: str, after: str) -> set[str]:
    is_in_list = before in ("(", ",", "{")
    holding = {
        CALLED: after == "(" and name not in CONTROL_WORDS,
        MEMBER: before == ".",
        OWNER: after == ".",
        PASSED: before in ("(", ",", ":") and after in (",", ")", "}"),
        LABEL: is_in_list and after in ("=", ":"),
    }
    return {role for role, holds in holding.items() if holds} or {BARE}


def _owner_names(owner: str) -> set[str]:
    """A variable is also known by its last word: `activeSale.Lines` is a case of `Sale.Lines`."""
    if not owner.lstrip("_")[:1].isalpha():
        return set()
    return {owner} if owner[0].isupper() else {owner, *words.parts(owner)[-1:]}
