"""The accessors and builders that Lombok writes. A call of one is linked to its field."""

import re
from typing import TYPE_CHECKING

from ..snapshot import Snapshot, SourceFile, Symbol
from .values import External, Instance, Named, Value, Want

if TYPE_CHECKING:
    from .resolver import Resolver

_PREFIXES = ("get", "set", "is", "with")
_ACCESSOR = re.compile(rf"(?:{'|'.join(_PREFIXES)})([A-Z])(\w*)")
_BUILDER = "<builder>"  # its one argument is what it builds
_FIELD_KINDS = ("field", "property")


def accessors(field_name: str) -> set[str]:
    """Those of a boolean `isOpen` are `isOpen` and `setOpen`."""
    stem = re.sub(r"^is(?=[A-Z])", "", field_name)
    return {prefix + each[:1].upper() + each[1:] for prefix in _PREFIXES for each in (field_name, stem)}


def field_names(accessor: str) -> list[str]:
    found = _ACCESSOR.fullmatch(accessor)
    return [found[1].lower() + found[2], found[1] + found[2], f"is{found[1]}{found[2]}"] if found else []


def is_used_in(snapshot: Snapshot, file: SourceFile) -> bool:
    """Which annotation makes which method need not be known: a call that compiles had one."""
    imports = snapshot.imports_in(file) if file.family == "java" else ()
    return any(each.module.partition(".")[0] == "lombok" for each in imports)


def accessors_of(snapshot: Snapshot, symbol: Symbol) -> set[str]:
    return accessors(symbol.name) if symbol.kind == "field" and is_used_in(snapshot, symbol.file) else set()


def is_an_accessor(snapshot: Snapshot, name: str) -> bool:
    return any(accessors_of(snapshot, each) for field in field_names(name) for each in snapshot.named(field))


def built_by(value: Value) -> Value | None:
    return value.arguments[0] if isinstance(value, External) and value.name == _BUILDER else None


def field_behind(resolver: "Resolver", owner: Value, method: str) -> Named | None:
    """What a method that is not written down reads or sets."""
    built = built_by(owner)
    for name in [method] if built else field_names(method):
        found = resolver.find(built or owner, name, Want.VALUE)
        if isinstance(found, Named) and found.symbols[0].kind in _FIELD_KINDS:
            return found if is_used_in(resolver.snapshot, found.symbols[0].file) else None
    return None


def result_of(resolver: "Resolver", receiver: Value, method: str) -> Value | None:
    """Of a call that starts, continues or ends a builder's chain, or of a setter that is chained."""
    if built := built_by(resolver.settled(receiver)):
        return built if method == "build" else resolver.settled(receiver)
    is_a_builder = method in ("builder", "toBuilder")
    if not is_a_builder and not method.startswith(("set", "with")):
        return None
    owner = resolver.settled(receiver)
    owner = resolver.types.instance(owner.symbols[0], ()) if isinstance(owner, Named) else owner
    if not isinstance(owner, Instance) or not is_used_in(resolver.snapshot, owner.type.file):
        return None
    written = resolver.find(owner, method, Want.CALLED)
    if is_a_builder:
        return None if written else External(_BUILDER, (owner,), is_instance=True)
    return owner if isinstance(written, Named) and written.symbols[0].kind == "field" else None
