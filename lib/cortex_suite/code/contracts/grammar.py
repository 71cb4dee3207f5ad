"""What a contract can say. People write these by hand, so case, quotes and a full stop do not matter."""

import re
from collections.abc import Iterable

from ...core.budget import clip
from ...core.errors import Misuse
from .packages import module_of
from .scope import QUOTES, Scope, has_run, steps_of

IMPORT, CALL, DEPENDENCY, LAYERS, SIGNATURE, ROUTE = (
    "import",
    "call",
    "dependency",
    "layers",
    "signature",
    "route",
)
FORMS = (
    "no import TARGET [in SCOPE]",
    "no call TARGET [in SCOPE]",
    "no dependency NAME",
    "only SCOPE may import|call TARGET",
    "SCOPE must not depend on SCOPE",
    "layers A, B, C",
    "keep signature ITEM [= SIGNATURE]",
    "keep route METHOD PATH",
)
BETWEEN_OVERLOADS = " ;; "
_MAX_CHARS = 10_000  # a pinned signature can have many overloads
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "ANY")
_KINDS = {"import": IMPORT, "imports": IMPORT, "call": CALL, "calls": CALL}
_KINDS |= {"dependency": DEPENDENCY, "dependencies": DEPENDENCY}
_FILLERS = ("of", "to", "on", "from")
_MODALS = ("may", "can", "must", "should", "shall")


class Contract:
    def __init__(self, text: str, kind: str, target: str = "") -> None:
        self.text = text
        self.kind = kind
        self.target = target  # a library, a module or an item; of a route, its path
        self.scopes: list[Scope] = []  # it applies where they all hold
        self.allowed: Scope | None = None  # of `only`
        self.layers: list[Scope] = []  # each may depend only on those before it
        self.expected = ""  # a signature, or a route's method

    def binds(self, path: str, qualified: str = "") -> bool:
        """Whether a file, or an item in it, is in its scope or is its very target."""
        if self.kind == ROUTE:  # only the index knows a route's handler
            return any(each.selectors for each in self.scopes) and self.covers(path, qualified)
        if self.kind == SIGNATURE:
            return self.covers(path, qualified) and self._is_about(path, qualified)
        if self.kind == LAYERS:
            return self.covers(path, qualified) and self.layer_of(path, qualified) is not None
        return self.covers(path, qualified) or self._is_about(path, qualified)

    def covers(self, path: str, qualified: str = "") -> bool:
        return all(each.holds(path, qualified) for each in self.scopes)

    def restricts(self, path: str, qualified: str = "") -> bool:
        """Whether there is anything that this place must not do."""
        if self.kind == LAYERS and self.layer_of(path, qualified) in (None, len(self.layers) - 1):
            return False
        return self.covers(path, qualified) and not (self.allowed and self.allowed.holds(path, qualified))

    def may_restrict(self, path: str) -> bool:
        """As `restricts`, for a file or any item in it."""
        if not self.names_items:
            return self.restricts(path)
        return all(each.may_hold(path) for each in self.scopes) and not (
            self.allowed and self.allowed.holds(path)
        )

    @property
    def names_items(self) -> bool:
        return any(each.names_items for each in (*self.scopes, *self.layers))

    def layer_of(self, path: str, qualified: str = "") -> int | None:
        """`tools/memory/x.py` is in `tools`, not `memory`; and `src/old/x.py` in `src/old`, not `src`."""
        claims = []
        for position, layer in enumerate(self.layers):
            if layer.holds(path, qualified):
                start, end = layer.span_in(path) or (0, 0)
                claims.append((not layer.names_items, start, -end, position))
        return min(claims)[-1] if claims else None

    def _is_about(self, path: str, qualified: str) -> bool:
        file, colon, item = self.target.partition(":")
        if colon and not item.startswith(":"):
            is_the_item = not qualified or has_run(steps_of(qualified), steps_of(item))
            return is_the_item and f"/{path}".endswith(f"/{file}")
        names, wanted = (*steps_of(path.rpartition(".")[0]), *steps_of(qualified)), steps_of(self.target)
        return path == self.target or names[-len(wanted) :] == wanted


def parse(text: str, governs: Iterable[str] = ()) -> Contract:
    """`governs` are the selectors of the entry or document that has the contract."""
    line = " ".join(text.split())
    if len(line) > _MAX_CHARS:
        raise _refusal(line, f"it is over {_MAX_CHARS:,} characters long")
    if not line.isprintable():
        raise _refusal(ascii(line), "it holds a character that is not text")
    if line[:1] in QUOTES and line[:1] not in line[1:-1]:
        line = line.strip(QUOTES)
    first, _, rest = line.partition(" ")
    contract = _READERS.get(first.lower().rstrip(":"), _must_not_depend)(line, rest)
    if contract.kind == IMPORT:  # a module stands for all that is in it
        contract.target = module_of(re.sub(r"(?:[./\\]|::)\*+$", "", contract.target))
        if "*" in contract.target:
            raise _refusal(line, "a module's name takes `*` only as its last part")
    contract.scopes.append(Scope([governs] if isinstance(governs, str) else governs))
    return contract


def squeezed(signature: str) -> str:
    """A formatter's choices are no change."""
    return re.sub(r",(?=[)>\]])", "", "".join(signature.split())).replace("'", '"').rstrip(":;{")


def _ban(line: str, rest: str) -> Contract:
    verb, *words = rest.split(" ")
    if verb.lower() not in _KINDS:
        raise _refusal(line, "`no` must be followed by import, call or dependency")
    if words[1:] and words[0].lower() in _FILLERS:
        del words[0]
    contract = Contract(line, _KINDS[verb.lower()], _target(line, words[:1]))
    if words[1:]:
        if words[1].lower() not in ("in", "except") or not words[2:]:
            raise _refusal(line, "it takes one target, and then only `in SCOPE`")
        contract.scopes.append(_scope(line, words[2:] if words[1].lower() == "in" else words[1:]))
    return contract


def _only(line: str, rest: str) -> Contract:
    words = rest.split(" ")
    modal, verb = (word.lower() for word in ["", "", *words[:-1]][-2:])
    if modal not in _MODALS or verb not in (IMPORT, CALL):
        raise _refusal(line, "it must end in `may import TARGET` or `may call TARGET`")
    contract = Contract(line, verb, _target(line, words[-1:]))
    contract.allowed = _scope(line, words[:-3])
    return contract


def _must_not_depend(line: str, _rest: str) -> Contract:
    sides = re.split(r"(?i) (?:(?:must|may|should|shall|can) ?not|must never) depend on ", line)
    if len(sides) != len(("user", "used")):
        raise _refusal(line, "it has none of the forms")
    contract = Contract(line, LAYERS)
    contract.layers = [_scope(line, side.split(" ")) for side in sides]
    return contract


def _layers(line: str, rest: str) -> Contract:
    contract = Contract(line, LAYERS)
    contract.layers = [_scope(line, each.split(" ")) for each in Scope([rest]).selectors]
    names = [str(each).lower() for each in contract.layers]
    if not names[1:] or len(set(names)) < len(names):
        raise _refusal(line, "it needs two or more different layers, the lowest first")
    return contract


def _keep(line: str, rest: str) -> Contract:
    what, _, rest = rest.partition(" ")
    if what.lower() == SIGNATURE:
        item, _, signature = rest.removeprefix("of ").partition("=")
        contract = Contract(line, SIGNATURE, _target(line, item.split()))
        contract.expected = signature.strip(" `")
        return contract
    if what.lower() != ROUTE:
        raise _refusal(line, "`keep` must be followed by signature or route")
    method, _, path = rest.partition(" ")
    contract = Contract(line, ROUTE, _plain(path))
    contract.expected = method.strip(QUOTES).upper()
    if contract.expected not in _METHODS or not contract.target.startswith("/") or " " in path:
        raise _refusal(line, "a route is a method and a path, such as GET /users/{id}")
    return contract


def _target(line: str, words: list[str]) -> str:
    name = _plain("".join(words)).removesuffix("()")
    is_a_name = any(each.isalnum() for each in name) and not name.endswith(":")
    if len(words) != 1 or not is_a_name or re.search(r"[,;|=]|[<>]\d", name):
        raise _refusal(line, "it must name one target, with no version")
    return name


def _scope(line: str, words: list[str]) -> Scope:
    """Selectors apart by commas, `and` or `or`. Those after `except` are left out."""
    selectors, mark, is_apart = [], "", True
    for word in re.findall(r"(?:`[^`]*+`|\"[^\"]*+\"|\{[^{}]*+\}|[^ ,])++|,", " ".join(words)):
        if word.lower() in (",", "and", "or", "except"):
            mark, is_apart = "!" if word.lower() == "except" else mark, True
        elif is_apart or ":" in word or word.startswith("!"):
            selectors.append(mark + _plain(word))
            is_apart = False
        else:
            raise _refusal(line, f"`{clip(' '.join(words), 60)}` is no scope: give paths, apart by commas")
    if not selectors:
        raise _refusal(line, "a scope is missing")
    return Scope(selectors)


def _plain(word: str) -> str:
    return word.rstrip(".").strip(QUOTES) or word.strip(QUOTES)


def _refusal(line: str, reason: str) -> Misuse:
    return Misuse(f"`{clip(line, 80)}` is no contract: {reason}. The forms are: {'; '.join(FORMS)}.")


_READERS = {"no": _ban, "only": _only, "layers": _layers, "keep": _keep}
