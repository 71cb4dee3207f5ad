"""The calls of one of our functions, which is where its parameters get their values."""

from collections.abc import Iterator
from posixpath import commonpath

from . import syntax
from .expressions import Call, Expr, calls_in, calls_named
from .halves import Place


def callers_of(function: Expr) -> list[Call]:
    if syntax.is_extension(function.node):
        return _callers_by_name(function)
    holder = (
        function.node.parent
        if function.node.parent and not syntax.field(function.node, "name")
        else function.node
    )
    if holder and holder.type == "arguments" and holder.parent:  # `const run = useCallback(…)`
        wrapper = function.at(holder.parent).call
        holder = (wrapper and wrapper.name == "useCallback" and holder.parent.parent) or holder
    named = syntax.field(holder or function.node, "name", "key", "left", "property", "declarator")
    own = Place(function.source.path, (named or function.node).start_point[0] + 1)
    found = []
    for place in function.project.callers(own) if named else ():
        source = function.project.source(place.file)
        for node, call in source.calls.items() if source else ():
            is_ours = (
                call.line == place.line
                and source
                and (to := function.project.target(source, call))
                and to[0] == own
            )
            if is_ours and source and (made := Expr(function.project, source, node).call):
                found.append(made)
    name = syntax.text(named)
    return [*found, *_callers_where_handed(function, name), *_callers_where_mixed_in(function, name)]


def _callers_where_mixed_in(function: Expr, name: str) -> Iterator[Call]:
    """A Vue mixin's `methods` are called through `this` in the components that list it."""
    keys = (syntax.pair(each) for each in syntax.ancestors(function.node))
    if function.source.family == "javascript" and any(key and key[0] == "methods" for key in keys):
        for source in function.project.mentioning("javascript", ["mixins"]):
            calls = calls_in(function.project, source, [name])
            yield from (c for c in calls if c.receiver and c.receiver.written == "this" and not c.functions())


def _callers_where_handed(function: Expr, name: str) -> Iterator[Call]:
    """After `Boats(self.request)`, the calls that `Boats` makes of what it was constructed with."""
    for node, fact in function.source.calls.items():
        handing = Call(Expr(function.project, function.source, node))
        handed = [n for n, each in enumerate(handing.arguments) if each.written == f"self.{name}"]
        target = function.project.target(function.source, fact) if handed else None
        source = function.project.source(target[0].file) if target else None
        if target is None or source is None:
            continue
        for inner in (Expr(function.project, source, each) for each in source.calls):
            callee = inner.at(syntax.field(inner.node, "function") or inner.node)
            for taker, position in filter(None, (each.parameter() for each in callee.values())):
                owners = (taker.node, *syntax.ancestors(taker.node))
                if position in handed and any(e.start_point[0] + 1 == target[0].line for e in owners):
                    yield Call(inner)


def _callers_by_name(function: Expr) -> list[Call]:
    """Only a library knows the type of an extension's receiver, so the nearest namesake is meant."""
    name = syntax.bare(syntax.field(function.node, "name"))
    sources = function.project.mentioning("csharp", [name])
    homes = [
        s.path for s in sources if any(i.name == name and "extension" in i.traits for i in s.facts.items)
    ]

    def meant_by(call: Call) -> str:
        return max(homes, key=lambda home: len(commonpath([home, call.expr.source.path])), default="")

    calls = calls_named(function.project, "csharp", [name])
    return [call for call in calls if call.receiver and meant_by(call) == function.source.path]
