"""What one call site calls."""

from typing import NamedTuple

from ...languages.facts import CALLABLE_KINDS, LOCAL, SELF, SUPER, TYPE_KINDS
from ..snapshot import Site, Symbol
from . import lombok, overloads
from .dialect import nearest
from .resolver import Resolver
from .values import UNKNOWN, External, Instance, Module, Named, Scope, Value, Want

_WANTS = {"new": Want.TYPE, "macro": Want.MACRO}
_CONSTRUCTORS = ("constructor", "__construct")


class Link(NamedTuple):
    resolution: str  # resolved, ambiguous, external or unknown
    candidates: tuple[Symbol, ...] = ()

    @property
    def target(self) -> Symbol | None:
        return self.candidates[0] if self.resolution == "resolved" else None


def link(resolver: Resolver, site: Site) -> Link:
    call, family = site.call, site.file.family
    if call.receiver == LOCAL:
        return Link("unknown")
    scope = Scope(site.file, resolver.snapshot.item(site.file, call.caller), call.line)
    callee = _callee(resolver, site, scope)
    if isinstance(callee, Module):
        callee = resolver.find(callee, "default", Want.CALLED) or UNKNOWN
    if isinstance(callee, Instance):  # a type parameter
        callee = UNKNOWN
    if not isinstance(callee, Named):
        if added := _added_from_outside(resolver, site, scope):
            return _chosen(resolver, added, site, scope)
        could_be_ours = callee == UNKNOWN and (
            not call.receiver
            or any(each.file.family == family for each in resolver.snapshot.named(call.name))
            or (family == "java" and lombok.is_an_accessor(resolver.snapshot, call.name))
        )
        return Link("unknown" if could_be_ours else "external")
    content = resolver.settled(callee)
    if isinstance(content, Named):  # `short = long_name`: the call is one of the function itself
        callee = content
    return _chosen(resolver, list(callee.symbols), site, scope)


def _callee(resolver: Resolver, site: Site, scope: Scope) -> Value:
    call, family = site.call, site.file.family
    want = Want.CALLED if family == "javascript" else _WANTS.get(call.form, Want.CALLED)
    if call.form == "decorator" and family in ("java", "csharp", "php"):
        names = [call.name + "Attribute"] * (family == "csharp") + [call.name]
        found = (resolver.evaluate((*call.receiver, name), scope, Want.TYPE) for name in names)
        return next((each for each in found if isinstance(each, Named)), External())
    if call.name == "Self" and not call.receiver and (own := resolver.own_type(scope)):
        return Named((own.type,))
    callee = resolver.evaluate((*call.receiver, call.name), scope, want)
    if isinstance(callee, Named) or not call.receiver:
        return callee
    # With no constructor of its own, the class is still what is called.
    if (family == "ruby" and call.name == "new") or call.name in _CONSTRUCTORS:
        if call.receiver == (SUPER,) and (own := resolver.own_type(scope)):
            made = next(iter(resolver.hierarchy.bases(own)), UNKNOWN)
        else:
            made = resolver.settled(resolver.evaluate(call.receiver, scope))
        return (
            Named((made.type,)) if isinstance(made, Instance) else made if isinstance(made, Named) else callee
        )
    return callee


def _added_from_outside(resolver: Resolver, site: Site, scope: Scope) -> list[Symbol]:
    """C#'s extension methods, and the methods that our Rust traits give to other crates' types."""
    call, family = site.call, site.file.family
    if family not in ("csharp", "rust") or not call.receiver:
        return []
    methods = [each for each in resolver.snapshot.named(call.name) if each.file.family == family]
    if family == "csharp" and not any("extension" in each.traits for each in methods):
        return []
    receiver = resolver.settled(resolver.evaluate(call.receiver, scope))
    lineage = resolver.hierarchy.lineage(receiver) if isinstance(receiver, Instance) else [receiver]
    names = [
        each.type.name if isinstance(each, Instance) else getattr(each, "name", None) for each in lineage
    ]
    if family == "rust":
        foreign = (
            each for each in methods if (owner := resolver.hierarchy.owner_of(each)) and owner.kind == "impl"
        )
        return [each for each in foreign if each.owner in names]

    def takes_receiver(method: Symbol) -> bool:
        first = resolver.types.of(method.parameters[0], Scope.of(method), vague=True)
        name = first.type.name if isinstance(first, Instance) else getattr(first, "name", "object")
        return receiver != UNKNOWN and (name in names or name == "object")

    return [
        each for each in methods if "extension" in each.traits and each.parameters and takes_receiver(each)
    ]


def _chosen(resolver: Resolver, symbols: list[Symbol], site: Site, scope: Scope) -> Link:
    dialect, hierarchy = resolver.dialects[site.file.family], resolver.hierarchy
    if symbols[0].kind == "constructor" and (made := hierarchy.owner_of(symbols[0])):
        symbols = [made]
    if symbols[0].kind in TYPE_KINDS:
        symbols = list(dict.fromkeys(hierarchy.parts(each)[0] for each in symbols if each.kind in TYPE_KINDS))
    elif dialect.has_overloads and len(symbols) > 1:
        symbols = _overloads_meant(resolver, symbols, site, scope)
    elif dialect.family == "rust":  # an inherent method comes before a trait's
        symbols = [each for each in symbols if not _implements_trait(resolver, each)] or symbols
    elif dialect.family in ("ruby", "javascript") and len(symbols) > 1:
        is_static = _is_on_the_class(resolver, site, scope)
        symbols = [each for each in symbols if ("static" in each.traits) == is_static] or symbols
    symbols = [each for each in symbols if "declaration" not in each.traits] or symbols[:1]
    if len(symbols) > 1 and not dialect.has_overloads:
        symbols = nearest(symbols, site.file)
        if dialect.is_dynamic and len({each.file for each in symbols}) == 1:
            symbols = (
                symbols[-1:] if symbols[0].kind in CALLABLE_KINDS else symbols[:1]
            )  # the last `def` stands
    return Link("resolved" if len(symbols) == 1 else "ambiguous", tuple(symbols))


def _is_on_the_class(resolver: Resolver, site: Site, scope: Scope) -> bool:
    if site.call.receiver in ((), (SELF,), (SUPER,)):
        return scope.item is not None and (scope.item.kind in TYPE_KINDS or "static" in scope.item.traits)
    return isinstance(resolver.settled(resolver.evaluate(site.call.receiver, scope)), Named)


def _overloads_meant(resolver: Resolver, symbols: list[Symbol], site: Site, scope: Scope) -> list[Symbol]:
    if site.call.form == "reference":  # `Door::shut` has no arguments to go by
        return symbols
    chains = site.call.arguments
    if all("extension" in each.traits for each in symbols) and site.call.receiver[-1:] != (symbols[0].owner,):
        chains = (site.call.receiver, *chains)
    arguments = [
        resolver.types.of(chain[0][1:], scope, vague=True)
        if len(chain) == 1 and chain[0].startswith(":")
        else resolver.settled(resolver.evaluate(chain, scope))
        for chain in chains
    ]
    # Defaults stand in a C++ declaration only, so that is what is matched; the definition is the target.
    declared = {each.shape: each for each in symbols if "declaration" in each.traits}
    matched = [declared.get(each.shape, each) for each in symbols]
    meant = {each.shape for each in overloads.narrowed(resolver, list(dict.fromkeys(matched)), arguments)}
    return [each for each in symbols if each.shape in meant] or symbols


def _implements_trait(resolver: Resolver, symbol: Symbol) -> bool:
    block = resolver.snapshot.parent_of(symbol)
    return block is not None and block.kind == "impl" and bool(block.bases)
