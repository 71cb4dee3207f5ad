"""Every use of an item. Calls and imports are in the index; other mentions are read from the files that
have the word, since storing every identifier would triple the index."""

import os
from dataclasses import dataclass, field

from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS, UNKNOWN, Mention, Unreadable
from ..catalog import Filter
from ..links import values
from ..links.values import Named, Scope, Value, Want
from ..rows import read_source
from ..snapshot import Snapshot, SourceFile, Symbol
from .calls import UNKNOWN_RECEIVER, CallGraph, Use
from .route_tests import tests_of_routes
from .templates import uses_in_templates

MAX_FILES_READ = 150
# There, a method that is passed on is written as a string, or in a form that the index has as a call.
ONLY_CALL_METHODS = ("java", "php", "ruby")
_COMPONENTS = (".vue", ".svelte")
SAME_WORD = "may be an unrelated key or label"


@dataclass
class References:
    uses: list[Use] = field(default_factory=list)
    unread: list[SourceFile] = field(default_factory=list)  # searched for calls and imports only


def references(graph: CallGraph, symbols: list[Symbol], where: Filter) -> References:
    snapshot, first = graph.snapshot, symbols[0]
    found = References([use for use in graph.callers(symbols) if where.admits(use.file)])
    found.uses += tests_of_routes(graph, first, where)
    if first.file.family == "javascript" and first.owner and first.visibility != "local":
        found.uses += [
            use for use in uses_in_templates(graph, first.name, first.owner) if where.admits(use.file)
        ]
    for name in sorted(
        graph.spellings(first) - {"new", "Self", "constructor", "__construct", "default"} | {first.name}
    ):
        word = name.lstrip("@#$")
        files = [
            file
            for file in snapshot.files_with(word)
            if file.family == first.file.family and where.admits(file)
        ]
        files = [first.file] if first.visibility == "local" else sorted(files, key=lambda file: file.is_test)
        settled = graph.lines_calling(name, first.file.family)
        settled |= {(each.file, each.line) for each in snapshot.named(name) if each.kind != "impl"}
        for file, each in snapshot.imports_of(name):
            holder = snapshot.item(file, each.parent)
            imported = graph.catalog.resolver.imported(each, Scope(file, holder), want_for(first))
            if where.admits(file) and means(imported, symbols):
                found.uses.append(Use(file, each.line, holder, "import"))
                settled.add((file, each.line))
        for file in files[:MAX_FILES_READ]:
            mentions = (
                each for each in mentions_of(graph.snapshot, file, word) if (file, each.line) not in settled
            )
            if word == "default" and file.family == "javascript":  # a keyword, but for `module.default`
                mentions = (each for each in mentions if len(each.chain) > 1)
            found.uses += filter(None, (_use(graph, file, each, symbols) for each in mentions))
        found.unread += files[MAX_FILES_READ:]
    surest = {(use.file.path, use.line): use for use in sorted(found.uses, key=_weight)}
    found.uses = [surest[place] for place in sorted(surest)]
    return found


def _weight(use: Use) -> tuple[bool, bool, bool]:
    """A line is listed once, and a string or a comment beside a use must not hide it."""
    return use.how not in ("comment", "string"), not use.doubt, use.how != "comment"


def uses_in_markup(graph: CallGraph, symbols: list[Symbol]) -> list[Use]:
    """Those in the templates of Angular, Vue and Svelte, where the index has no calls."""
    first = symbols[0]
    if first.file.family != "javascript" or first.kind not in CALLABLE_KINDS:
        return []
    components = (file for file in graph.snapshot.files_with(first.name) if file.path.endswith(_COMPONENTS))
    settled = graph.lines_calling(first.name, first.file.family)
    uses = (
        _use(graph, file, each, symbols)
        for file in components
        for each in mentions_of(graph.snapshot, file, first.name)
        if (file, each.line) not in settled and f"{first.name}(" in graph.snapshot.line_at(file, each.line)
        if each.role == "expression"
    )
    return [*filter(None, uses), *(uses_in_templates(graph, first.name, first.owner) if first.owner else ())]


def mentions_of(snapshot: Snapshot, file: SourceFile, word: str) -> list[Mention]:
    from ...languages.extract import mentions_in

    try:
        return mentions_in(file.path, read_source(os.path.join(snapshot.workspace.root, file.path)), word)
    except Unreadable:
        return []  # changed since the refresh a moment ago; the next answer will say so


def _use(graph: CallGraph, file: SourceFile, mention: Mention, symbols: list[Symbol]) -> Use | None:
    holder, first = graph.catalog.at_line(file, mention.line), symbols[0]
    use = Use(file, mention.line, holder, "use")
    resolver, scope = graph.catalog.resolver, Scope(file, holder, mention.line)
    is_annotation = mention.role == "string" and file.family == "python" and first.kind in TYPE_KINDS
    if mention.role in ("comment", "string") and not (
        is_annotation and holder and holder.line == mention.line
    ):
        return use._replace(how=mention.role)
    value = (
        resolver.evaluate(mention.chain, scope, want_for(first))
        if mention.chain != UNKNOWN
        else values.UNKNOWN
    )
    if not isinstance(value, Named) and first.kind in CALLABLE_KINDS and value != values.UNKNOWN:
        value = resolver.evaluate(mention.chain, scope, Want.VALUE)
    is_a_member = first.kind in ("field", "property")
    if means(value, symbols):
        # A bare word that is no expression may as well be a key, or a label.
        is_sure = mention.role == "expression" or first.kind in TYPE_KINDS or first.name.isupper()
        return use if is_sure or len(mention.chain) > 1 else use._replace(doubt=SAME_WORD)
    # Ruby's `@name` is not its method `name`, and a method that is not called has to be spelled in full.
    is_spelled = mention.chain[-1].lstrip("@$") != first.name or mention.chain[-1] == first.name
    if (
        value == values.UNKNOWN
        and first.owner
        and is_spelled
        and (is_a_member or mention.role == "expression")
    ):
        return use._replace(doubt=UNKNOWN_RECEIVER)
    is_key = len(mention.chain) == 1 and is_a_member and not isinstance(value, Named)
    return use._replace(doubt=SAME_WORD) if is_key else None


def want_for(symbol: Symbol) -> Want:
    if symbol.kind in CALLABLE_KINDS:
        return Want.MACRO if symbol.kind == "macro" else Want.CALLED
    return Want.TYPE if symbol.kind in TYPE_KINDS else Want.VALUE


def means(value: Value | None, symbols: list[Symbol]) -> bool:
    return isinstance(value, Named) and not set(symbols).isdisjoint(value.symbols)
