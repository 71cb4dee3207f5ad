"""What changed since a time or a git ref, item by item, and which callers a breaking change leaves behind."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ...core.errors import Misuse
from ...languages import family_of, language_of
from ...languages.facts import CALLABLE_KINDS, LOCAL, Unreadable
from .. import journal
from ..history import commit_named, content_at, paths_changed_since
from ..journal import Change
from ..links import lombok
from ..links.values import UNKNOWN, External, Instance, Module, Named, Scope, Want
from ..refresh import is_under
from ..snapshot import Site, Snapshot, Symbol
from . import compatibility
from .calls import UNKNOWN_RECEIVER, CallGraph, Use
from .compatibility import BREAKS
from .dangling import IN_A_LIBRARY, DanglingMentions
from .lost_routes import requests_left_behind
from .references import uses_in_markup
from .templates import uses_in_templates

GRAVEST_FIRST = ("removed", "renamed", "moved", "signature", "added", "body", "doc")
_IN_A_TEMPLATE = "in a template, which may be mended already"


@dataclass(frozen=True)
class Difference:
    what: str
    old: Change | None  # the side that has `before`
    new: Change | None  # the side that has `after`

    @property
    def latest(self) -> Change:
        latest = self.new or self.old
        assert latest
        return latest

    @property
    def effect(self) -> str:
        """On the code that uses the item: BREAKS, MAY_BREAK or nothing."""
        before, after = self.old and self.old.before, self.new and self.new.after
        if self.what == "signature" and before and after:
            return compatibility.effect(before, after, language_of(self.latest.path) or "")
        return BREAKS if self.what in ("removed", "renamed", "moved") else ""


def since_ref(snapshot: Snapshot, ref: str) -> list[Change]:
    from ...languages.extract import extract

    root = snapshot.workspace.root
    revision = commit_named(root, ref)
    if not revision:
        raise Misuse(
            f"Git knows no {ref[:60]!r} here: give session, a time, an age such as 90m, or a git ref."
        )
    changes: list[Change] = []
    for path in sources_changed_since(snapshot, revision):
        file, content = snapshot.files.get(path), content_at(root, revision, path)
        try:
            old = extract(path, content)
        except Unreadable:
            continue
        before = old.items + journal.exports_as_items(path, old.imports) if content else []
        after = (
            [*snapshot.items_in(file), *journal.exports_as_items(path, snapshot.imports_in(file))]
            if file
            else []
        )
        changes += journal.compare(path, before, after)
    return changes


def sources_changed_since(snapshot: Snapshot, revision: str) -> list[str]:
    """Those that are indexed, and those that would be if they were still there."""
    folders = [snapshot.workspace.relative(each.path) for each in snapshot.roots]

    def is_gone(path: str) -> bool:
        is_ours = bool(language_of(path)) and any(is_under(path, each) for each in folders)
        return is_ours and not snapshot.exists(path)

    paths = sorted(paths_changed_since(snapshot.workspace.root, revision))
    return [path for path in paths if path in snapshot.files or is_gone(path)]


def differences(changes: list[Change]) -> list[Difference]:
    """Pair what vanished with what appeared, and let a type speak for the members that went with it."""
    found = [Difference(each.what, each, each) for each in changes if each.before and each.after]
    added: defaultdict[tuple[str, str], list[Change]] = defaultdict(list)
    for each in changes:
        if not each.before:
            added[each.qualified, each.kind].append(each)
    unmoved = []
    for each in (each for each in changes if not each.after):
        arrivals = [other for other in added[each.qualified, each.kind] if other.path != each.path]
        if arrivals:
            added[each.qualified, each.kind].remove(arrivals[0])
            found.append(Difference("moved", each, arrivals[0]))
        else:
            unmoved.append(each)

    by_outline: defaultdict[tuple[str, ...], list[Change]] = defaultdict(list)
    for each in (each for group in added.values() for each in group):
        by_outline[_outline(each)].append(each)
    for each in unmoved:
        twins = by_outline[_outline(each)]
        is_renamed = (
            len(twins) == 1 and twins[0].after and each.before and twins[0].after.digest == each.before.digest
        )
        found.append(
            Difference("renamed", each, twins.pop()) if is_renamed else Difference("removed", each, None)
        )
    found += [Difference("added", None, each) for group in by_outline.values() for each in group]

    wholes = {(side.path, side.qualified) for d in found if d.old != d.new for side in (d.old, d.new) if side}

    def went_with_its_type(each: Difference) -> bool:
        before, after = each.old and each.old.before, each.new and each.new.after
        is_altered = bool(before and after and before.differs_from(after))
        return not is_altered and (each.latest.path, each.latest.qualified.rpartition(".")[0]) in wholes

    found = [each for each in found if not went_with_its_type(each)]
    return sorted(
        found,
        key=lambda d: (d.effect != BREAKS, GRAVEST_FIRST.index(d.what), d.latest.path, d.latest.qualified),
    )


def _outline(change: Change) -> tuple[str, ...]:
    """All that a renamed item keeps of its declaration."""
    owner, _, name = change.qualified.rpartition(".")
    state = change.after or change.before
    return (change.path, owner, change.kind, state.signature.replace(name, "", 1) if state else "")


def current(snapshot: Snapshot, difference: Difference) -> list[Symbol]:
    new = difference.new
    file = snapshot.files.get(new.path) if new else None
    if not (new and new.after and file):
        return []
    namesakes = [
        each for each in snapshot.items_in(file) if (each.qualified, each.kind) == (new.qualified, new.kind)
    ]
    return [each for each in namesakes if each.signature == new.after.signature] or namesakes


def lost_items(differences: list[Difference]) -> list[Change]:
    return [each.old for each in differences if each.old and not each.old.after]


def left_behind(
    graph: CallGraph, difference: Difference, edited: set[tuple[str, str]], mentions: DanglingMentions
) -> list[Use]:
    """For a new signature, the callers that were not edited; else the uses that now lead nowhere."""
    if difference.what == "signature":
        symbols = current(graph.snapshot, difference)
        callers = graph.callers(symbols) if symbols else []
        # What overrides or declares it has to change with it.
        twins = [
            t
            for s in symbols
            if s.kind in CALLABLE_KINDS
            for t in graph.counterparts(s) + _overrides(graph, s)
        ]
        callers += [Use(each.file, each.line, each, "declares") for each in twins]
        unedited = [
            use for use in callers if not (use.holder and (use.file.path, use.holder.qualified) in edited)
        ]
        # An edit to markup changes no item, so whether it was mended is not known.
        in_markup = uses_in_markup(graph, symbols) if symbols else []
        return unedited + [use._replace(doubt=use.doubt or _IN_A_TEMPLATE) for use in in_markup]
    if difference.old is None:  # a new method that every implementer must have
        return [use for each in current(graph.snapshot, difference) for use in _lacking(graph, each)]
    if _is_still_there(graph, difference.old):
        return []
    owner, _, name = difference.old.qualified.rpartition(".")
    snapshot, resolver = graph.snapshot, graph.catalog.resolver
    family = family_of(language_of(difference.old.path) or "")
    own_names = {name, *_lost_accessors(snapshot, difference.old)}
    uses, names = [], set(own_names)
    for file, each in snapshot.imports_of(name) if not owner else ():
        holder = snapshot.item(file, each.parent)
        imported = resolver.imported(each, Scope(file, holder), Want.CALLED)
        if file.family == family and (
            imported in (None, UNKNOWN) or _names_file(each.module, difference.old.path, imported)
        ):
            uses.append(Use(file, each.line, holder, "import"))
            names.add(each.alias)
    importers = {use.file for use in uses}
    for site, linked in (each for spelling in names for each in graph.linked_sites(spelling, family)):
        if not linked.candidates and site.call.receiver != LOCAL:
            is_imported = site.file in importers and not site.call.receiver
            is_own = site.call.name in own_names
            doubt = "" if is_imported else _dangles(graph, site, owner) if is_own else None
            if doubt is not None:
                uses.append(
                    Use(site.file, site.call.line, snapshot.item(site.file, site.call.caller), "call", doubt)
                )
    uses += uses_in_templates(graph, name, owner) if owner and family == "javascript" else []
    listed = {(use.file.path, use.line) for use in uses}
    uses += [use for use in mentions.of(difference.old) if (use.file.path, use.line) not in listed]
    return sorted(set(uses), key=lambda use: (bool(use.doubt), use.file.is_test, use.file.path, use.line))


def unanswered_requests(graph: CallGraph, difference: Difference) -> list[Use]:
    """Those of a route whose path or method was changed in a decorator."""
    before = difference.old.before if difference.old and difference.what == "signature" else None
    symbols = current(graph.snapshot, difference)
    return requests_left_behind(graph, symbols[0], before.signature) if before and symbols else []


def _lost_accessors(snapshot: Snapshot, old: Change) -> set[str]:
    file = snapshot.files.get(old.path)
    had_them = old.kind == "field" and file is not None and lombok.is_used_in(snapshot, file)
    return lombok.accessors(old.qualified.rpartition(".")[2]) if had_them else set()


def _overrides(graph: CallGraph, method: Symbol) -> list[Symbol]:
    """In other types, by name alone, since their parameters are what no longer agrees."""
    hierarchy = graph.catalog.hierarchy
    owner = hierarchy.owner_of(method)
    if owner is None or method.kind != "method" or len(hierarchy.members(owner).get(method.name, ())) > 1:
        return []
    below = (
        each
        for subtype in graph.implementers(owner)
        for each in hierarchy.members(subtype).get(method.name, ())
    )
    return [each for each in below if each.name != "__init__"]


def _lacking(graph: CallGraph, method: Symbol) -> list[Use]:
    catalog = graph.catalog
    owner = catalog.hierarchy.owner_of(method)
    has_no_body = "abstract" in method.traits or (
        owner is not None and owner.kind == "interface" and "default " not in method.signature
    )
    if (
        owner is None
        or method.kind != "method"
        or not has_no_body
        or "?(" in method.signature
        or "static" in method.traits
    ):
        return []
    types = (
        catalog.satisfying(owner, but_for=method.name)
        if method.file.family == "go"
        else graph.implementers(owner)
    )
    concrete = (each for each in types if each.kind != "interface" and "abstract" not in each.traits)
    found = {each: catalog.resolver.find(Instance(each), method.name, Want.CALLED) for each in concrete}
    lacking = (each for each, has in found.items() if not isinstance(has, Named) or has.symbols == (method,))
    return [Use(each.file, each.line, each, "implements") for each in sorted(lacking, key=catalog.rank)]


def _is_still_there(graph: CallGraph, old: Change) -> bool:
    """An override was removed, or one overload of several, and the name still leads somewhere."""
    owner, _, name = old.qualified.rpartition(".")
    types = (each for each in graph.snapshot.named(owner.rpartition(".")[2]) if each.file.path == old.path)
    return any(graph.catalog.resolver.find(Instance(each), name, Want.CALLED) for each in types)


def _names_file(module: str, path: str, imported: object) -> bool:
    """An import of a module that is gone looks like one of a library."""
    steps = set(re.split(r"[./\\:]+", path.rpartition(".")[0]))
    return (
        isinstance(imported, External)
        and bool(module)
        and set(re.split(r"[./\\:]+", module)) - {"", "crate"} <= steps
    )


def _dangles(graph: CallGraph, site: Site, owner: str) -> str | None:
    """None if the call was never meant for the lost item; else the doubt, if any."""
    resolver = graph.catalog.resolver
    scope = Scope(site.file, graph.snapshot.item(site.file, site.call.caller), site.call.line)
    if not site.call.receiver:
        is_from_elsewhere = any(each.alias == site.call.name for each in graph.snapshot.imports_in(site.file))
        can_be_bare = not owner or resolver.dialects[site.file.family].implicit_members
        return "" if can_be_bare and not is_from_elsewhere else None
    receiver = resolver.settled(resolver.evaluate(site.call.receiver, scope))
    receiver = lombok.built_by(receiver) or receiver
    if isinstance(receiver, Named):
        receiver = Instance(receiver.symbols[0])
    if isinstance(receiver, Instance):
        lineage = resolver.hierarchy.lineage(receiver)
        if not any(isinstance(each, Instance) and each.type.qualified == owner for each in lineage):
            return None
        is_all_ours = site.file.family == "rust" or all(isinstance(each, Instance) for each in lineage)
        return "" if is_all_ours else IN_A_LIBRARY
    if isinstance(receiver, Module):
        return None if owner else ""
    return UNKNOWN_RECEIVER if receiver == UNKNOWN and owner else None
