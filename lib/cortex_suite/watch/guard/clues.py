"""The names by which a trap is known, and what it is worth when an edit uses one as the trap does."""

import os
from functools import cached_property

from ...core.names import COMMON_NAMES, is_compound, plain
from ...languages import family_of, language_of
from ...memory.lookup import Trap
from .library import EVERYDAY_CALLS, LIBRARY_NAMES
from .tokens import code_lines, tokens
from .usage import BARE, CALLED, IN_CODE, MEMBER, OWNER, PASSED, QUOTED, Usage

ENOUGH = 3.0

OWN = "own"  # `charge_card`, `Product.objects`
PLAIN = "plain"  # `.drain()`
LIBRARY = "library"  # `read_csv`, `Math.Round`
COMMON = "common"  # `.split()`

# What each sort of name is worth, by where the trap has it.
_IN_BOTH = {OWN: ENOUGH, PLAIN: 2.0, LIBRARY: 2.0, COMMON: 1.0}
_ONLY_IN_CODE = {OWN: 1.5, PLAIN: 1.0, LIBRARY: 1.0, COMMON: 0.0}
_ONLY_DESCRIBED = {OWN: 2.0, PLAIN: 0.0, LIBRARY: 1.0, COMMON: 0.0}
_LEADING = 1.5  # a clue that is worth less can only support another
_LONGEST_ALIAS = 2  # letters: `pd.` and `np.` are libraries, and `r.` is anything


class Clue:
    def __init__(self, name: str, sort: str, worth: float, roles: tuple[str, ...]) -> None:
        self.name = name
        self.sort = sort
        self.worth = worth
        self.roles = roles  # to name a function, or to declare a field, is not to use it
        self.leads = False  # a warning can rest on it
        self.owner = ""  # the type that it is a member of. With that in sight, the clue is enough.
        self.module = ""  # of a function with a plain name: our `refund` is not `stripe.refund`

    def is_used_in(self, code: Usage) -> bool:
        if self.module and code.has(self.name, MEMBER):
            return f"{self.module}.{self.name}" in code.roles
        return code.has(self.name, *self.roles)


class Profile:
    """A trap's three texts, read as code of the edited file's language, and the clues that they give."""

    def __init__(self, trap: Trap, path: str) -> None:
        self._trap, self._path = trap, path
        self.wrong = _as_code(trap.wrong, path)
        # A full stop that ends a sentence joins no names, and a quotation mark starts no string.
        self.described = Usage(tokens(trap.description.replace(". ", ", ").replace('"', " ")))
        self.anchors = [(path, item) for path, item in trap.anchors if not self._is_remedy(item or path)]
        self.clues: dict[str, Clue] = {}
        for name, spelled in (self.described.spellings | self.wrong.spellings).items():
            if not self._is_remedy(spelled):
                self._add_name(name, spelled)
        for member in (name for name in self.described.roles if "." in name):
            self._add_owner(member)
        if not any(self._is_in_both(clue) and clue.worth >= _LEADING for clue in self.clues.values()):
            self._promote_calls()
        for anchor_path, item in self.anchors:
            if item and family_of_file(anchor_path) == family_of_file(path):
                self._add_anchor(anchor_path, item)
        self._choose_leaders()

    @cached_property
    def correct(self) -> Usage:
        """Read only for the few traps that an edit comes close to."""
        return _as_code(self._trap.correct, self._path)

    def is_subject(self, clue: Clue) -> bool:
        return clue.sort == OWN and clue.name in self.described.roles

    def _add_anchor(self, path: str, item: str) -> None:
        """An anchor says that a name is the project's own, however plain it is."""
        owner, _, last = item.rpartition(".")
        name, owner = plain(last), plain(owner.rpartition(".")[2])
        if name not in self.described.roles and name in self.wrong.roles and self._has_subject():
            return  # it is only the setting, as `order.total` is for `charge_card`
        if owner:
            worth = ENOUGH if is_compound(last) else _ONLY_IN_CODE[PLAIN]
            self.clues[name] = Clue(name, OWN, worth, (CALLED, MEMBER))
            self.clues[name].owner = owner
            self.clues[f"{owner}.{name}"] = Clue(f"{owner}.{name}", OWN, ENOUGH, (MEMBER,))
        elif last.islower() and not is_compound(last):
            self.clues[name] = Clue(name, OWN, ENOUGH, (CALLED,))
            self.clues[name].module = plain(file_stem(path))
        elif not last[0].isupper():
            self.clues[name] = Clue(name, OWN, ENOUGH, (CALLED, MEMBER, PASSED))
        elif self.wrong.has(name, CALLED) or not self._trap.wrong:
            self.clues[name] = Clue(name, OWN, ENOUGH, (CALLED, OWNER))

    def _has_subject(self) -> bool:
        items = {plain(item.rpartition(".")[2]) for _, item in self.anchors}
        return any(
            self._is_in_both(clue) and (clue.sort == OWN or clue.name in items)
            for clue in self.clues.values()
        )

    def _is_remedy(self, name: str) -> bool:
        """It is in the correct code and not in the wrong, so to use it is no mistake."""
        trap, last = self._trap, os.path.basename(name) if "/" in name else name.rpartition(".")[2]
        if last not in trap.correct or plain(last) in self.wrong.roles:
            return False
        return bool(trap.wrong) or last not in trap.description

    def _is_in_both(self, clue: Clue) -> bool:
        return clue.name in self.wrong.roles and self._is_described(clue.name)

    def _is_described(self, name: str) -> bool:
        """`queue.Drain` is described by `OfflineSaleQueue.Drain`."""
        if "." in name:
            return any(each.endswith(name) for each in self.described.roles)
        return name in self.described.roles

    def _add_name(self, name: str, spelled: str) -> None:
        sort = self._sort_of(name, spelled)
        if name in self.wrong.roles:
            worths = _IN_BOTH if self._is_described(name) else _ONLY_IN_CODE
        else:
            worths = _IN_BOTH if sort == OWN and not self._trap.wrong else _ONLY_DESCRIBED
        if worth := worths.get(sort):
            self.clues[name] = Clue(name, sort, worth, self._roles_of(name, worth))

    def _sort_of(self, name: str, spelled: str) -> str:
        """Empty for a word that is not written as code."""
        if "." in name:
            return self._sort_of_member(name)
        is_accessed = self.wrong.has(name, CALLED, MEMBER)
        if name in COMMON_NAMES or name in EVERYDAY_CALLS:
            return COMMON if is_accessed else ""
        is_type = name in self.wrong.roles and spelled[0].isupper() and not spelled.isupper()
        if name in LIBRARY_NAMES:
            return LIBRARY if is_accessed or is_type or is_compound(spelled) else ""
        if is_compound(spelled) or (is_type and self.wrong.has(name, OWNER) and not is_accessed):
            return OWN
        return PLAIN if is_accessed or is_type else ""

    def _sort_of_member(self, member: str) -> str:
        owner, _, name = member.partition(".")
        is_well_known = name in COMMON_NAMES or name in EVERYDAY_CALLS or name in LIBRARY_NAMES
        if not self._is_described(member):
            return COMMON if is_well_known else PLAIN
        if owner in LIBRARY_NAMES or len(owner) <= _LONGEST_ALIAS:
            return LIBRARY
        # `legRepository.findAll` is not about every repository.
        return COMMON if is_well_known and owner not in self.described.roles else OWN

    def _roles_of(self, name: str, worth: float) -> tuple[str, ...]:
        roles = self.wrong.roles.get(name, set())
        if CALLED in roles:
            return (CALLED, MEMBER, PASSED) if worth >= ENOUGH else (CALLED, MEMBER)
        if MEMBER in roles:
            return (CALLED, MEMBER)
        if QUOTED in roles:
            return (QUOTED, MEMBER) if roles == {QUOTED} else (QUOTED, *IN_CODE)
        return (OWNER,) if OWNER in roles and roles.isdisjoint((BARE, PASSED)) else IN_CODE

    def _add_owner(self, member: str) -> None:
        """The description says whose member it means, as in `BigDecimal.equals`."""
        owner, _, name = member.partition(".")
        if owner in self.clues and self._is_in_both(self.clues[owner]):
            self.clues[owner].worth = _LEADING  # `GeoPoint::new` is not about every GeoPoint
            self.clues[owner].sort = PLAIN
        is_type = self.described.spellings[member][0].isupper() and owner not in COMMON_NAMES
        if is_type and name in self.clues and owner not in self.wrong.roles:
            self.clues[name].owner = owner

    def _promote_calls(self) -> None:
        """The description names nothing of the code, so the trap is about what that code calls."""
        for name, clue in self.clues.items():
            if (
                self.wrong.has(name, CALLED, MEMBER)
                and is_compound(self.wrong.spellings[name])
                and "." not in name
            ):
                clue.worth = _IN_BOTH[clue.sort]

    def _choose_leaders(self) -> None:
        """If the trap has a subject, the rest of its code is only the setting."""
        has_subject = any(clue.worth >= ENOUGH for clue in self.clues.values())
        for clue in self.clues.values():
            is_setting = has_subject and clue.worth < ENOUGH and not self.is_subject(clue)
            clue.leads = clue.worth >= _LEADING and not is_setting


def _as_code(text: str, path: str) -> Usage:
    """Backticks in a trap mark code in prose, unless they seem to hold a template or a Go tag."""
    is_literal = "${" in text or '"`' in text
    lines = code_lines(text if is_literal else text.replace("`", ""), path)
    return Usage.of_lines([tokens(line) for line in lines])


def family_of_file(path: str) -> str:
    return family_of(language_of(path) or "")


def file_stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]
