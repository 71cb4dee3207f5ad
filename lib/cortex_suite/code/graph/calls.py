"""The call graph, one item at a time. What stays open is a possible caller: never an edge, never hidden."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...languages.facts import CALLABLE_KINDS, LOCAL, SUPER, TYPE_KINDS
from ..catalog import Catalog
from ..links import lombok, overloads
from ..links.calls import Link, link
from ..links.values import Instance, Module, Named, Scope, Want
from ..snapshot import Site, SourceFile, Symbol

if TYPE_CHECKING:
    from .bridging import Bridges, ParsedFiles, Surveys

_CACHED_NAMES = 4096
# What a language calls a type by, besides its name.
_CONSTRUCTOR_NAMES = {"ruby": "new", "rust": "Self", "javascript": "constructor", "php": "__construct"}


class Use(NamedTuple):
    file: SourceFile
    line: int
    holder: Symbol | None  # None outside of any item
    how: str = "call"  # or request, import, use, comment, string
    doubt: str = ""  # why it is only possible; empty when it is certain


UNKNOWN_RECEIVER = "receiver unknown"
THROUGH = "through "  # starts the doubt of a call that reaches an override by way of what it overrides


class CallGraph:
    def __init__(self, catalog: Catalog, parsed: "ParsedFiles", surveys: "Surveys | None" = None) -> None:
        """`surveys`: those of earlier graphs, which the bridges use where they still hold."""
        self.catalog = catalog
        self.snapshot = catalog.snapshot
        self._parsed, self._surveys = parsed, surveys
        self.linked_sites = lru_cache(_CACHED_NAMES)(self._linked_sites)

    @cached_property
    def bridges(self) -> "Bridges":
        from .bridging import Bridges  # most of a hook's questions need none

        return Bridges(self, self._parsed, self._surveys)

    def over(self, catalog: Catalog) -> "CallGraph":
        """The graph of a slightly different index, which need not parse again what this one has."""
        return CallGraph(catalog, self._parsed.copy())

    def _linked_sites(self, name: str, family: str) -> list[tuple[Site, Link]]:
        sites = (site for site in self.snapshot.calls_named(name) if site.file.family == family)
        return [(site, link(self.catalog.resolver, site)) for site in sites]

    def lines_calling(self, name: str, family: str) -> set[tuple[SourceFile, int]]:
        """Whichever item each call means. A search for other mentions passes over them."""
        return {(site.file, site.call.line) for site, _ in self.linked_sites(name, family)}

    def callers(self, symbols: list[Symbol]) -> list[Use]:
        """Of any of these, which are one item: its overloads, or a declaration and its definition."""
        return self.callers_in_code(symbols) + [
            use for each in symbols for use in self.bridges.requests_to(each)
        ]

    def callers_in_code(self, symbols: list[Symbol]) -> list[Use]:
        targets = {target for each in symbols for target in self._targets(each)}
        overridden = {base for each in symbols for base in self.overridden(each)}
        uses = []
        for name, family in {(name, each.file.family) for each in targets for name in self.spellings(each)}:
            for site, linked in self.linked_sites(name, family):
                if linked.candidates and targets.issuperset(linked.candidates):
                    doubt = ""
                elif targets.intersection(linked.candidates):
                    doubt = "an overload or a namesake fits too"
                elif base := next((each for each in linked.candidates if each in overridden), None):
                    if site.call.receiver == (SUPER,):
                        continue
                    doubt = THROUGH + base.qualified
                elif linked.resolution == "unknown" and any(self._could_call(site, each) for each in symbols):
                    doubt = UNKNOWN_RECEIVER
                else:
                    continue
                holder = self.snapshot.item(site.file, site.call.caller)
                uses.append(Use(site.file, site.call.line, holder, "call", doubt))
        return sorted(set(uses), key=lambda use: (use.file.path, use.line, use.doubt))

    def _could_call(self, site: Site, symbol: Symbol) -> bool:
        call, resolver = site.call, self.catalog.resolver
        is_reachable = symbol.visibility != "local" and site.file.family == symbol.file.family
        if not is_reachable or call.receiver == LOCAL:
            return False
        if call.name != symbol.name:
            return call.name in lombok.accessors_of(self.snapshot, symbol)
        dialect, declared = resolver.dialects[symbol.file.family], self.catalog.declaration_of(symbol)
        if dialect.has_overloads and call.form == "call" and symbol.kind == "method":
            return overloads.can_take(declared, len(call.arguments) + ("extension" in symbol.traits))
        if symbol.owner or not call.receiver:
            return True
        scope = Scope(site.file, self.snapshot.item(site.file, call.caller), call.line)
        # Behind a receiver, a plain function needs that to be a module; a method of its name is far likelier.
        has_method = any(each.owner for each in self.snapshot.named(symbol.name))
        return isinstance(resolver.evaluate(call.receiver, scope), Module) or (
            dialect.is_dynamic and not has_method
        )

    def _targets(self, symbol: Symbol) -> list[Symbol]:
        """What a call of this item is linked to: for a constructor its class, for a declaration its body."""
        hierarchy = self.catalog.hierarchy
        owner = (
            hierarchy.owner_of(symbol) if symbol.kind == "constructor" or symbol.name == "__init__" else None
        )
        return [symbol, *hierarchy.parts(owner or symbol), *self.counterparts(symbol)]

    def counterparts(self, symbol: Symbol) -> list[Symbol]:
        """In C and C++, a declaration's definition and the reverse, even while the two disagree."""
        if symbol.file.family != "cpp" or symbol.kind not in CALLABLE_KINDS:
            return []
        is_declaration = "declaration" in symbol.traits
        namesakes = [
            each
            for each in self.snapshot.named(symbol.name)
            if each.owner.rpartition(".")[2] == symbol.owner.rpartition(".")[2]
            and (
                each.file is symbol.file
                or each.owner
                or "private" not in (each.visibility, symbol.visibility)
            )
        ]
        others = [each for each in namesakes if ("declaration" in each.traits) != is_declaration]
        own_shapes = {each.shape for each in namesakes if each not in others}
        return [each for each in others if each.shape == symbol.shape] or [
            e for e in others if e.shape not in own_shapes
        ]

    def spellings(self, symbol: Symbol) -> set[str]:
        """Every name by which an item may be used: its own, and those that imports and variables give it."""
        names, pending = {symbol.name}, [symbol.name]
        while pending and not (symbol.owner and symbol.kind == "method" and symbol.file.family != "python"):
            name = pending.pop()
            aliases = self._import_aliases(name, symbol) | {each.name for each in self.snapshot.holding(name)}
            pending += aliases - names
            names |= aliases
        if symbol.kind in TYPE_KINDS:
            names |= {symbol.name.removesuffix("Attribute"), _CONSTRUCTOR_NAMES.get(symbol.file.family, "")}
        if symbol.kind == "property" and symbol.file.family == "ruby":
            names.add(f"{symbol.name}=")
        return (names | lombok.accessors_of(self.snapshot, symbol)) - {"", "*"}

    def _import_aliases(self, name: str, symbol: Symbol) -> set[str]:
        resolver, aliases = self.catalog.resolver, set()
        whole_modules = self.snapshot.imports_of("") if name == "default" else []  # `const f = require(…)`
        for file, each in self.snapshot.imports_of(name) + whole_modules:
            if each.alias != name and file.family == symbol.file.family:
                value = resolver.imported(
                    each, Scope(file, self.snapshot.item(file, each.parent)), Want.CALLED
                )
                value = resolver.find(value, "default", Want.CALLED) if value and not each.name else value
                if isinstance(value, Named) and symbol in value.symbols:
                    aliases.add(each.alias)
        return aliases

    def callees(self, symbol: Symbol) -> Iterator[tuple[Site, Link]]:
        """The calls written inside an item, its closures and members included."""
        for part in dict.fromkeys([symbol, *self.catalog.hierarchy.blocks(symbol)]):
            for site in self.snapshot.calls_in(part.file):
                holder = self.snapshot.item(part.file, site.call.caller)
                if (
                    part.first_line <= site.call.line <= part.last_line
                    and holder
                    and holder.number >= part.number
                ):
                    yield site, link(self.catalog.resolver, site)

    def overridden(self, method: Symbol) -> list[Symbol]:
        """The methods of bases and interfaces that this one implements."""
        hierarchy = self.catalog.hierarchy
        owner = hierarchy.owner_of(method) if method.kind in ("method", "property") else None
        if owner is None or method.name == "__init__":
            return []
        bases = hierarchy.ancestors(owner)
        if method.file.family == "go":
            declarers = (hierarchy.owner_of(each) for each in self.snapshot.named(method.name))
            bases = [
                e for e in declarers if e and e.kind == "interface" and owner in self.catalog.subtypes(e)
            ]
        found = (each for base in bases for each in hierarchy.members(base).get(method.name, ()))
        return [each for each in found if len(each.parameters) == len(method.parameters)]

    def implementers(self, symbol: Symbol) -> list[Symbol]:
        """All types below a type, or all overrides of a method."""
        hierarchy = self.catalog.hierarchy
        top = symbol if symbol.kind in TYPE_KINDS else hierarchy.owner_of(symbol)
        below: dict[Symbol, None] = {}
        pending = [top] if top else []
        while pending:
            found = [
                each for each in self.catalog.subtypes(pending.pop()) if each not in below and each != top
            ]
            below |= dict.fromkeys(found)
            pending += found
        if top == symbol:
            return sorted(below, key=self.catalog.rank)
        members = (each for subtype in below for each in hierarchy.members(subtype).get(symbol.name, ()))
        overrides = {self.catalog.definition_of(each) or each for each in members}
        return sorted(
            (e for e in overrides if len(e.parameters) == len(symbol.parameters)), key=self.catalog.rank
        )

    def dependencies(self, symbol: Symbol) -> Iterator[tuple[Symbol, str, int]]:
        """What an item certainly leans on, how, and at which of its lines."""
        hierarchy = self.catalog.hierarchy
        if symbol.kind in TYPE_KINDS:
            bases = (each.type for each in hierarchy.bases(Instance(symbol)) if isinstance(each, Instance))
            yield from ((base, "extends", symbol.line) for base in bases)
            yield from ((member, "has", symbol.line) for member in self.catalog.members(symbol))
        else:
            definition = self.catalog.definition_of(symbol)
            yield from [(definition, "is defined as", symbol.line)] if definition else []
            calls = self.callees(symbol)
            yield from ((linked.target, "calls", site.call.line) for site, linked in calls if linked.target)
        yield from ((each, "names", symbol.line) for each in self.catalog.types_in_signature(symbol))
        if symbol.kind in CALLABLE_KINDS and symbol.owner:
            yield from ((each, "is overridden by", symbol.line) for each in self.implementers(symbol))
