"""The index as the bridges see it, and the joins as edges of the graph."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakValueDictionary

from ...bridges import survey
from ...bridges.ffi import join as ffi
from ...bridges.halves import Place, Route, Unread
from ...bridges.join import Joined, join
from ...bridges.source import Candidates, Source
from ...languages import facts
from ...languages.facts import CALLABLE_KINDS, Unreadable
from ..links.calls import link
from ..links.values import External, Instance, Module, Named, Scope, Want
from ..snapshot import Site, Snapshot, SourceFile, Symbol, is_test_path
from ..tally import ALL, Entries
from .calls import THROUGH, CallGraph, Use

SECONDS_PER_FILE = 5.0  # of processor time
KEPT_BYTES = 4_000_000  # of source whose trees are kept. A tree takes some sixty times as much.
_NATIVE_FAMILIES = ("rust", "cpp", "go")
_EXPORT_MARK = re.compile(r"wasm_bindgen|napi|#\[py|command|no_mangle|export|extern")
_MARK_LINES = 6

ParsedFiles = dict[str, tuple[bytes, Source | None]]  # by path, with its hash; the last used comes last


class Bridges:
    """Halves depend on other files' constants and callers, so like links they are derived, never stored."""

    def __init__(self, graph: CallGraph, parsed: ParsedFiles) -> None:
        self._graph = graph
        self._snapshot = graph.snapshot
        self._resolver = graph.catalog.resolver
        self._parsed = parsed  # outlives this snapshot, so that an edit costs one file
        # Nodes of two parses never compare equal, so a file is not parsed again while its tree is in use.
        self._in_use: WeakValueDictionary[str, Source] = WeakValueDictionary()
        self._handlers: dict[str, set[Symbol | None]] = {}  # by family
        self._seconds_spent: defaultdict[str, float] = defaultdict(float)
        self._last_asked = time.thread_time()

    @cached_property
    def served(self) -> tuple[list[Route], list[Unread]]:
        self._last_asked = time.thread_time()
        return survey.routes_in(self)

    @cached_property
    def joins(self) -> list[Joined]:
        routes, _ = self.served
        self._last_asked = time.thread_time()
        return join(survey.requests_in(self, routes), routes)

    @cached_property
    def foreign(self) -> ffi.Survey:
        self._last_asked = time.thread_time()
        return ffi.survey(self)

    def given_up(self) -> list[Unread]:
        slow = (path for path, seconds in self._seconds_spent.items() if seconds > SECONDS_PER_FILE)
        return [
            Unread(Place(path, 1), f"not followed to the end after {SECONDS_PER_FILE:g} s") for path in slow
        ]

    def item_at(self, place: Place) -> Symbol | None:
        file = self._snapshot.files.get(place.file)
        return self._graph.catalog.at_line(file, place.line) if file else None

    def requests_to(self, symbol: Symbol, snapshot: Snapshot) -> list[Use]:
        """The calls in other languages that reach a handler or an export.

        The symbol's own file is read from the asker's snapshot, so that the joins do not come to rely on it.
        """
        foreign = self._foreign_calls.get(symbol, []) if self._may_be_exported(symbol, snapshot) else []
        return self._http_calls_of(symbol) + foreign

    def _may_be_exported(self, symbol: Symbol, snapshot: Snapshot) -> bool:
        """A glance that spares most questions about callers the survey of all exports."""
        if symbol.file.family not in _NATIVE_FAMILIES or len(self._families) == 1:
            return False
        lines = snapshot.lines_of(symbol.file)
        heads = (each for each in (symbol, snapshot.parent_of(symbol)) if each)
        above = (line for each in heads for line in lines[max(0, each.first_line - _MARK_LINES) : each.line])
        return symbol.file.family == "cpp" or any(map(_EXPORT_MARK.search, above))

    @cached_property
    def _foreign_calls(self) -> dict[Symbol | None, list[Use]]:
        found: dict[Symbol | None, list[Use]] = defaultdict(list)
        for each in self.foreign.joins:
            if each.export:
                found[self.item_at(each.export.place)] += [
                    Use(self._snapshot.files[use.file], use.line, self.item_at(use))
                    for use in each.imported.uses
                ]
        return found

    def routes_of(self, handler: Symbol) -> list[Route]:
        return [self.served[0][position] for position in self._positions_of_routes(handler)]

    def _positions_of_routes(self, handler: Symbol) -> list[int]:
        return self._routes_by_handler.get(handler, []) if self._may_be_a_handler(handler) else []

    def _http_calls_of(self, symbol: Symbol) -> list[Use]:
        own = self._positions_of_routes(symbol)
        places = (
            each.request.place
            for each in (self.joins if own else ())
            if each.route in own and each.status == "matched"
        )
        return [
            Use(self._snapshot.files[each.file], each.line, self.item_at(each), "request") for each in places
        ]

    def _may_be_a_handler(self, symbol: Symbol) -> bool:
        """A look at its own family spares most questions about callers the survey of all the others."""
        family = symbol.file.family
        if symbol.kind not in CALLABLE_KINDS or self._families == {family}:
            return symbol.kind in CALLABLE_KINDS
        if family not in self._handlers:
            of_one_family = Bridges(self._graph, self._parsed)
            of_one_family._families = {family}
            self._handlers[family] = set(of_one_family._routes_by_handler)
        return symbol in self._handlers[family]

    @cached_property
    def _routes_by_handler(self) -> dict[Symbol | None, list[int]]:
        found = defaultdict(list)
        for position, route in enumerate(self.served[0]):
            found[self.item_at(route.handler or route.place)].append(position)
        return found

    # What the bridges ask of the project

    def source(self, path: str) -> Source | None:
        file = self._snapshot.files.get(path)
        if file is None:
            return None
        self._snapshot.rely_on(file)
        kept_hash, source = self._parsed.pop(path, (None, None))
        if kept_hash != file.hash:
            self._make_room()
            source = self._in_use.get(path) or self._parse(path)
        self._parsed[path] = (file.hash, source)
        if source:
            self._in_use[path] = source
        return source

    def _parse(self, path: str) -> Source | None:
        from ...languages.extract import extract

        text = "\n".join(self._snapshot.lines_at(path))  # which a supposed file has too
        try:
            found = extract(path, text.encode("utf-8", "replace"))
        except Unreadable:
            return None  # changed since the refresh a moment ago
        finally:
            self._last_asked = time.thread_time()  # parsing has a deadline of its own
        return Source(path, found) if found.root else None

    def _make_room(self) -> None:
        kept = 0
        for path, (_, source) in reversed(list(self._parsed.items())):
            kept += source.root.end_byte if source else 0
            if source and kept > KEPT_BYTES:
                del self._parsed[path]

    def has_time_for(self, source: Source) -> bool:
        before, self._last_asked = self._last_asked, time.thread_time()
        self._seconds_spent[source.path] += self._last_asked - before
        return self._seconds_spent[source.path] <= SECONDS_PER_FILE

    def paths(self, *endings: str) -> list[str]:
        return [path for path in self._snapshot.paths_ending(endings) if not is_test_path(path)]

    def calling(self, family: str, names: Iterable[str]) -> Candidates:
        if family not in self._families:
            return Candidates(self, [])
        return self._sources(family, {file for name in names for file in self._snapshot.files_calling(name)})

    def mentioning(self, family: str, words: Iterable[str]) -> Candidates:
        if family not in self._families:
            return Candidates(self, [])
        return self._sources(family, {file for word in words for file in self._snapshot.files_with(word)})

    def importing(self, family: str, module: str) -> Candidates:
        if family not in self._families:
            return Candidates(self, [])
        whole_modules = self._snapshot.imports_of("")
        return self._sources(family, {file for file, each in whole_modules if each.module == module})

    def lines(self, path: str) -> list[str]:
        return self._snapshot.lines_of(self._snapshot.files[path])

    def documents(self, ending: str) -> dict[str, str]:
        return self._snapshot.project_files(ending)

    def definitions(self, source: Source, line: int, chain: facts.Chain) -> list[tuple[Place, str]]:
        file = self._snapshot.files[source.path]
        scope = Scope(file, self._graph.catalog.at_line(file, line), line)
        values = (self._resolver.evaluate(chain, scope, want) for want in (Want.VALUE, Want.CALLED))
        for value in values:
            found = self._resolver.find(value, "default", Want.VALUE) if isinstance(value, Module) else value
            if isinstance(found, Named):
                return [(Place(each.file.path, each.line), each.name) for each in found.symbols]
        return []

    def target(self, source: Source, call: facts.Call) -> tuple[Place, str] | None:
        target = link(self._resolver, Site(self._snapshot.files[source.path], call)).target
        return (Place(target.file.path, target.line), target.name) if target else None

    def callers(self, place: Place) -> list[Place]:
        items = self._snapshot.items_in(self._snapshot.files[place.file])
        functions = [each for each in items if each.line == place.line and each.kind in CALLABLE_KINDS]
        uses = self._graph.callers_in_code(functions[:1]) if functions else []
        certain = (use for use in uses if not use.doubt or use.doubt.startswith(THROUGH))
        return [Place(use.file.path, use.line) for use in certain if not (use.holder or use.file).is_test]

    def is_overridden(self, source: Source, line: int, name: str) -> bool:
        file = self._snapshot.files[source.path]
        own = self._resolver.own_type(Scope(file, self._graph.catalog.at_line(file, line), line))
        subclasses = self._graph.implementers(own.type) if own else []
        return any(name in self._resolver.hierarchy.members(each) for each in subclasses)

    def receiver_types(self, source: Source, call: facts.Call) -> list[str]:
        file = self._snapshot.files[source.path]
        scope = Scope(file, self._snapshot.item(file, call.caller), call.line)
        receiver = self._resolver.settled(self._resolver.evaluate(call.receiver, scope))
        lineage = self._resolver.hierarchy.lineage(receiver) if isinstance(receiver, Instance) else [receiver]
        return [each.name for each in lineage if isinstance(each, External) and each.is_instance]

    @cached_property
    def _families(self) -> set[str]:
        return set(self._snapshot.tallied(_families))

    def _sources(self, family: str, files: set[SourceFile]) -> Candidates:
        paths = sorted(file.path for file in files if file.family == family and not file.is_test)
        return Candidates(self, paths)


def _families(snapshot: Snapshot) -> Entries[str]:
    return ((file, ALL, file.family) for file in snapshot.files.values())
