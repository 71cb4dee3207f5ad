"""Types as the ten languages write them, cut down to a name and its arguments."""

import re
from functools import lru_cache
from typing import NamedTuple

ARRAY, MAP, UNION, TUPLE, INTERSECTION = "[]", "map", "|", "()", "&"
FUNCTION = "=>"  # its arguments are its parameters' types, and last its result's
_MAX_CHARS = 500
_MAX_DEPTH = 8

_DECORATION = (
    r"'\w+\b(?!')|@[\w.]+(?:\([^()]*\))?|\?\s(?:extends|super)\b|(?:<-\s?)?\bchan\b(?:<-)?|\b(?:const|mut|dyn|impl"
    r"|struct|class|enum|union|typename|volatile|readonly|final|static|inline|constexpr|ref|out|in|this)\s"
    r"|\bconst\b|[\"']"
)
_SIZED_ARRAY_OF_POINTERS = r"\* ?\[\w+\]$"
_PATH = re.compile(r"(?:\\|::)?[\w$]+(?:(?:\.|::|\\)[\w$]+)*")
_SEPARATOR = re.compile(r"\.|::|\\")
_NOTHING = frozenset({"None", "null", "undefined", "nil", "void", "false", "never"})
_OPENERS, _CLOSERS = "<[({", ">])}"


class Written(NamedTuple):
    path: tuple[str, ...]  # an empty first step marks a fully qualified name; empty if it is no name at all
    arguments: tuple["Written", ...] = ()


NAMELESS = Written(())


@lru_cache(maxsize=1 << 14)
def parse(text: str) -> Written:
    """References, pointers and "or nothing" are dropped, since they change no member."""
    return _parse(re.sub(_DECORATION, " ", re.sub(_SIZED_ARRAY_OF_POINTERS, "[]", text[:_MAX_CHARS])), 0)


def split(text: str, separator: str) -> list[str]:
    """The pieces between the separators that stand outside all brackets."""
    pieces, depth, start = [], 0, 0
    for position, letter in enumerate(text):
        if letter in _OPENERS:
            depth += 1
        elif letter in _CLOSERS and text[position - 1 : position + 1] not in ("->", "=>"):
            depth -= 1
        elif letter == separator and depth == 0:
            pieces.append(text[start:position])
            start = position + 1
    return [piece.strip() for piece in [*pieces, text[start:]] if piece.strip()]


@lru_cache(maxsize=1 << 12)
def type_parameters(generics: str) -> dict[str, str]:
    """Each parameter's name, with its bound if it has one: `<T extends Door>` gives {"T": "Door"}."""
    parameters = {}
    for piece in split(generics.removeprefix("template").strip()[1:-1], ","):
        declared = re.sub(r"^(?:(?:typename|class|const|in|out)\b[. ]*)+", "", split(piece, "=")[0])
        if match := re.match(r"([\w$]+)\s*(?::|extends\b)?(.*)", declared):
            parameters[match[1]] = match[2].strip()
    return parameters


def parameters_at(text: str, opening: int) -> list[tuple[str, bool]]:
    """The type of each TypeScript parameter in the brackets that open here, and whether it takes the rest."""
    pieces = [
        each
        for each in split(text[opening + 1 : closing(text, opening)], ",")
        if not each.startswith("this:")
    ]
    return [(":".join(split(each, ":")[1:]).partition(" = ")[0], each.startswith("...")) for each in pieces]


def _parse(text: str, depth: int) -> Written:
    text = text.strip(" &*?!=^")
    if not text or depth > _MAX_DEPTH:
        return NAMELESS

    def compound(name: str, pieces: list[str]) -> Written:
        return Written((name,), tuple(_parse(piece, depth + 1) for piece in pieces))

    start = closing(text, 0) + 1 if text.startswith("<") else 0  # past a function's own type parameters
    if text.startswith("(", start) and (result := text[closing(text, start) + 1 :].lstrip()).startswith("=>"):
        return compound(FUNCTION, [*(written for written, _ in parameters_at(text, start)), result[2:]])
    for separator, name in (("|", UNION), ("&", INTERSECTION), ("+", INTERSECTION)):
        if separator in text and (pieces := split(text, separator)) != [text]:
            pieces = [piece for piece in pieces if piece not in _NOTHING]
            return _parse(pieces[0], depth + 1) if len(pieces) == 1 else compound(name, pieces)
    if text.endswith(("[]", "...")) or text.startswith("..."):
        return compound(ARRAY, [text.removesuffix("[]") if text.endswith("[]") else text.strip(".")])
    if text.startswith("typeof "):
        return compound("type", [text.removeprefix("typeof ")])
    if text.startswith("(") and closing(text, 0) == len(text) - 1:
        pieces = split(text[1:-1], ",")
        return _parse(pieces[0], depth + 1) if len(pieces) == 1 else compound(TUPLE, pieces)
    if text.startswith(("[", "map[")):  # Go's `[]T` and `map[K]V`; Rust's `[T; 4]`; a tuple
        start = text.index("[")
        inside, rest = text[start + 1 : closing(text, start)], text[closing(text, start) + 1 :]
        if rest:
            return compound(MAP, [inside, rest]) if start else compound(ARRAY, [rest])
        return compound(TUPLE if len(split(inside, ",")) > 1 else ARRAY, split(inside.partition(";")[0], ","))

    name_match = _PATH.match(text)
    if not name_match:
        return NAMELESS
    path, rest = tuple(_SEPARATOR.split(name_match[0])), text[name_match.end() :].strip()
    if not rest:
        return Written(path)
    if rest[0] in "<[" and closing(rest, 0) == len(rest) - 1:
        return Written(path, compound("", split(rest[1:-1], ",")).arguments)
    if rest[0].isalpha() or rest[0] == "*":  # Go's named result `err error`, and C's `unsigned int`
        return NAMELESS if rest.startswith(("is ", "extends ")) else _parse(rest, depth + 1)
    return NAMELESS


def closing(text: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(text)):
        if text[position - 1 : position + 1] not in ("->", "=>"):
            depth += (text[position] in _OPENERS) - (text[position] in _CLOSERS)
        if depth == 0:
            return position
    return len(text)
