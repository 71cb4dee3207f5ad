"""Types across files: where a member belongs, what a type has, and what it derives from."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS
from ..snapshot import Snapshot, Symbol
from ..tally import Entries
from . import written_types
from .dialect import nearest
from .values import UNKNOWN, External, Instance, Named, Scope, Value, Want

if TYPE_CHECKING:
    from .resolver import Resolver

_MAX_LINEAGE = 64
_MIXIN_KINDS = ("module", "trait")
_MARKER_TRAITS = ("Sized", "Send", "Sync", "Unpin")


class Hierarchy:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._snapshot = resolver.snapshot
        self.parts = cache(self._parts)
        self.members = resolver.remembered(self._members, {})
        self.owner_of = resolver.remembered(self._owner_of, None)
        self.lineage = resolver.remembered(self._lineage, [])

    def _parts(self, symbol: Symbol) -> list[Symbol]:
        """The declarations that make up one type: C#'s partials, Ruby's reopenings, merged interfaces."""
        spans_files = "partial" in symbol.traits or (
            symbol.file.family == "ruby" and symbol.kind in TYPE_KINDS
        )
        if not spans_files and symbol.kind not in ("interface", "namespace"):
            return [symbol]
        identity = (
            symbol.qualified,
            symbol.namespace,
            symbol.kind,
            symbol.file.family,
            symbol.generics.count(","),
        )
        parts = [
            each
            for each in self._snapshot.named(symbol.name)
            if (each.qualified, each.namespace, each.kind, each.file.family, each.generics.count(","))
            == identity
            and (each.file is symbol.file or (spans_files and each.traits == symbol.traits))
        ]
        # The first stands for the whole: `Door.cs` rather than `Door.Async.cs`.
        return sorted(parts, key=lambda each: not each.file.path.endswith(f"{symbol.name}.cs"))

    def blocks(self, symbol: Symbol) -> list[Symbol]:
        """Its parts, and the impl blocks that add to it."""
        return self.parts(symbol) + [each for each in self._attached(symbol) if each.kind == "impl"]

    def _attached(self, symbol: Symbol) -> list[Symbol]:
        extending = (
            each for each in self._snapshot.extending(symbol.name) if each.file.family == symbol.file.family
        )
        return [each for each in extending if each != symbol and self.owner_of(each) in self.parts(symbol)]

    def _members(self, symbol: Symbol) -> dict[str, list[Symbol]]:
        """Its own members by name, wherever they are written. Inherent ones come before a trait's."""
        members: dict[str, list[Symbol]] = {}
        blocks = sorted(self.blocks(symbol), key=lambda block: block.kind == "impl" and bool(block.bases))
        written_inside = [
            each
            for block in blocks
            for namesakes in self._snapshot.children(block.file, block.number).values()
            for each in namesakes
        ]
        for each in written_inside + self._attached(symbol):
            if each.kind != "impl" and (each.visibility != "local" or symbol.kind not in CALLABLE_KINDS):
                members.setdefault(each.name, []).append(each)
        return members

    def _owner_of(self, symbol: Symbol) -> Symbol | None:
        """The type that an item is a member of, or that an impl block adds to."""
        holder = self._snapshot.parent_of(symbol)
        if symbol.kind == "impl":
            if symbol.name in written_types.type_parameters(symbol.generics):
                return None  # a blanket impl
            found = self._resolver.types.of(
                symbol.type or symbol.name, Scope(symbol.file, holder, symbol.line)
            )
            return (
                found.type if isinstance(found, Instance) else self._by_name_alone(symbol, symbol.name, found)
            )
        if not symbol.owner:
            return None
        outer = holder
        while outer and outer.qualified != symbol.owner:
            outer = self._snapshot.parent_of(outer)
        if outer:
            return (self.owner_of(outer) or outer) if outer.kind == "impl" else outer
        steps = tuple(symbol.owner.split("."))
        found = self._resolver.evaluate(steps, Scope(symbol.file, holder, symbol.line), Want.TYPE)
        if isinstance(found, Named):
            return nearest(found.symbols, symbol.file)[0]
        return self._by_name_alone(symbol, steps[-1], found)

    def _by_name_alone(self, member: Symbol, type_name: str, found: Value) -> Symbol | None:
        """With no module tree or include to go by, the nearest type of that name, unless it is imported."""
        is_imported = any(each.alias == type_name for each in self._snapshot.imports_in(member.file))
        if member.file.family not in ("rust", "cpp") or (is_imported and found != UNKNOWN):
            return None
        if member.kind == "impl" and "::" in member.type.partition("<")[0] and isinstance(found, External):
            return None
        types = (each for each in self._snapshot.named(type_name) if each.kind in TYPE_KINDS)
        closest = nearest((each for each in types if each.file.family == member.file.family), member.file)
        return closest[0] if len(closest) == 1 else None

    def bases_in(self, block: Symbol, instance: Instance) -> Iterator[Value]:
        """Those that one of its blocks names."""
        for written in block.bases:
            base = self._resolver.types.base(written, Scope.of(block, instance))
            if block.file.family == "rust" and isinstance(base, Instance) and base.type.kind != "trait":
                base = External(base.type.name)  # `#[derive(Debug)]` beside a `struct Debug`
            if not (isinstance(base, Instance) and base.type in self.parts(instance.type)):
                yield base

    def bases(self, instance: Instance) -> list[Value]:
        """In the order in which members are looked for."""
        found = [base for block in self.blocks(instance.type) for base in self.bases_in(block, instance)]
        if instance.type.file.family == "ruby":
            found.reverse()  # the last module included is asked first, and the superclass last
        return sorted(
            found, key=lambda base: not (isinstance(base, Instance) and base.type.kind in _MIXIN_KINDS)
        )

    def _lineage(self, instance: Instance) -> list[Value]:
        """The type and all its ancestors. A shared ancestor comes after all that derive from it."""
        ancestors: list[Value] = []
        for base in self.bases(instance):
            ancestors += self.lineage(base) if isinstance(base, Instance) else [base]
        if instance.type.file.family == "rust":
            ancestors += self._given_by_blanket_impls([instance, *ancestors])
        return [instance, *reversed(dict.fromkeys(reversed(ancestors)))][:_MAX_LINEAGE]

    def _given_by_blanket_impls(self, lineage: list[Value]) -> list[Value]:
        """`impl<R: Read> ReadExt for R` gives its trait to all that have the bound.

        Where the bound is a library's, so may be a rival trait, and only the caller's imports would tell.
        """
        given: list[Value] = []
        requiring = partial(self._snapshot.tallied, _blanket_impls)
        for ancestor in lineage:
            if isinstance(ancestor, External) and requiring(ancestor.name):
                given.append(UNKNOWN)
            elif isinstance(ancestor, Instance):
                blocks = requiring(ancestor.type.name)
                for block, bound in sorted(blocks, key=lambda each: (each[0].file.path, each[0].number)):
                    required = self._resolver.types.base(bound, Scope.of(block))
                    if isinstance(required, Instance) and required.type == ancestor.type:
                        given.append(self._resolver.types.base(block.bases[0], Scope.of(block)))
        return [each for each in given if not isinstance(each, External) and each not in lineage]

    def ancestors(self, symbol: Symbol) -> list[Symbol]:
        return [each.type for each in self.lineage(Instance(symbol))[1:] if isinstance(each, Instance)]


def _blanket_impls(snapshot: Snapshot) -> Entries[tuple[Symbol, str]]:
    """By the name of the trait that it requires: each block, and that trait as it is written."""
    for block in snapshot.of_kinds("impl"):
        bounds = _bounds_of_blanket(block) if block.bases else []
        if len(bounds) == 1 and (path := written_types.parse(bounds[0]).path):
            yield block.file, path[-1], (block, bounds[0])


def _bounds_of_blanket(block: Symbol) -> list[str]:
    """The traits that an impl for a bare type parameter asks of it."""
    parameters = written_types.type_parameters(block.generics)
    if block.type not in parameters:
        return []
    clause = re.search(rf"^(?>.*?\bwhere\b).*?\b{re.escape(block.type)}: ([^,]+)", block.signature)
    bounds = written_types.split(f"{parameters[block.type]} + {clause[1] if clause else ''}", "+")
    return [each for each in bounds if not each.startswith(("?", "'")) and each not in _MARKER_TRAITS]
