"""Uses in Angular's templates, which are not indexed: a component's decorator says where its own is."""

import os
import posixpath
import re
from collections.abc import Iterator

from ...core.workspace import is_within
from ...languages.facts import SELF
from ..links.values import UNKNOWN, Instance, Named, Scope, Want
from ..snapshot import SourceFile, Symbol
from .calls import UNKNOWN_RECEIVER, CallGraph, Use

_TEMPLATE = re.compile(r"""\btemplate(?:Url:\s*+["'`](?P<path>[^"'`]++)|:\s*+`(?P<inline>[^`]*+))""")
# An interpolation, the value of a binding, an event or a directive, and the head of a block.
_CODE = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r'|\{\{(?P<shown>(?:[^{}]|\{[^{}]*+\})*+)|(?<=\s)[\[(*][^\s="]*+="(?P<bound>[^"]*+)'
    r"|@(?:if|else if|for|switch|case|let)\b(?P<head>[^{\n]*+)",
    re.DOTALL,
)
_STRING_OR_PATH = re.compile(r"'[^']*+'|(?P<dot>\.)?(?P<path>[\w$]++(?:[?!]?\.[\w$]++)*+)")


def uses_in_templates(graph: CallGraph, name: str, owner: str) -> list[Use]:
    """Of the member `name` of the class `owner`, whether or not it still has it."""
    uses = []
    for site in graph.snapshot.calls_named("Component"):
        component = graph.snapshot.item(site.file, site.call.caller)
        if component and site.file.family == "javascript":
            for file, line, steps in _paths_to(graph, component, name):
                doubt = _doubt(graph, component, steps, owner)
                uses += [Use(file, line, component, "use", doubt)] if doubt is not None else []
    return list(dict.fromkeys(uses))


def _paths_to(graph: CallGraph, component: Symbol, name: str) -> Iterator[tuple[SourceFile, int, list[str]]]:
    """Each dotted path up to the name. One that starts at a call's result starts with an empty step."""
    file, first_line, text = _template_of(graph, component)
    for code in _CODE.finditer(text) if name in text else ():
        for found in _STRING_OR_PATH.finditer(text, *code.span(code.lastgroup)) if code.lastgroup else ():
            steps = [""] * bool(found["dot"]) + re.findall(r"[\w$]+", found["path"] or "")
            if name in steps:
                yield file, first_line + text.count("\n", 0, found.start()), steps[: steps.index(name) + 1]


def _template_of(graph: CallGraph, component: Symbol) -> tuple[SourceFile, int, str]:
    file, snapshot = component.file, graph.snapshot
    decorator = "\n".join(snapshot.lines_of(file)[component.first_line - 1 : component.line])
    found = _TEMPLATE.search(decorator)
    if found is None:
        return file, 1, ""
    if found["path"] is None:
        return file, component.first_line + decorator.count("\n", 0, found.start("inline")), found["inline"]
    path = posixpath.normpath(posixpath.join(file.folder, found["path"]))
    real = os.path.realpath(os.path.join(snapshot.workspace.root, path))
    is_inside = is_within(real, os.path.realpath(file.root.path)) and os.path.isfile(real)
    template = SourceFile(file.id, path, file.language, file.root, None, file.is_generated, b"", 0)
    return template, 1, "\n".join(snapshot.lines_at(path)) if is_inside else ""


def _doubt(graph: CallGraph, component: Symbol, steps: list[str], owner: str) -> str | None:
    """None if it is another type's member."""
    resolver = graph.catalog.resolver
    holders = steps[1:-1] if steps[0] == "this" else steps[:-1]
    if holders and not resolver.find(Instance(component), holders[0], Want.VALUE):
        return UNKNOWN_RECEIVER  # one of the template's own variables
    receiver = resolver.settled(resolver.evaluate((SELF, *holders), Scope.of(component)))
    if isinstance(receiver, Named):
        receiver = Instance(receiver.symbols[0])
    if not isinstance(receiver, Instance):
        return UNKNOWN_RECEIVER if receiver == UNKNOWN else None
    types = [receiver.type, *resolver.hierarchy.ancestors(receiver.type)]
    return "" if any(each.qualified == owner for each in types) else None
