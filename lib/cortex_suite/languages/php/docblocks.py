"""The types that docblocks give, which older code has in place of declared ones."""

from ..facts import SELF, Chain, instance_of

_SELF_TYPES = ("self", "static", "$this")
_VAGUE_TYPES = ("", "array", "iterable", "mixed", "object")


def typed(written_type: str) -> Chain:
    return (SELF,) if written_type.removeprefix("?") in _SELF_TYPES else instance_of(written_type)


def refinement(declared: str, documented: str) -> Chain:
    """What a docblock's type adds to the declared one, as `Order[]` does to `array`. Empty if nothing."""
    adds = documented not in ("", "mixed", declared) and declared.removeprefix("?") in _VAGUE_TYPES
    return typed(documented) if adds else ()


def documented_types(doc: str, tag: str) -> dict[str, str]:
    """The type after each use of a tag, by the `$variable` that follows it, or by "" if none does."""
    found = {}
    for line in doc.split("\n") if tag in doc else ():
        _, present, rest = line.partition(tag + " ")
        written_type, rest = _split_type(rest.strip())
        if present and (written_type == "$this" or not written_type.startswith("$")):
            variable = rest.lstrip(" &.").partition(" ")[0]
            found[variable if variable.startswith("$") else ""] = written_type
    return found


def _split_type(text: str) -> tuple[str, str]:
    """A type ends at the first space outside its brackets. One that runs on to another line is dropped."""
    depth = 0
    for index, letter in enumerate(text + " "):
        depth += (letter in "<({[") - (letter in ">)}]")
        if letter == " " and depth <= 0:
            return text[:index].removesuffix(":"), text[index:]
    return "", ""
