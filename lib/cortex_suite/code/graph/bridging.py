"""The index as the bridges see it, and the joins as edges of the graph."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from ...bridges import survey
from ...bridges.expressions import Expr
from ...bridges.ffi import join as ffi
from ...bridges.halves import Place, Request, Route, Unread
from ...bridges.join import Joined, join
from ...bridges.source import Candidates, Source
from ...languages import facts
from ...languages.facts import CALLABLE_KINDS, Unreadable
from ..catalog import Catalog
from ..links.calls import link
from ..links.values import External, Instance, Module, Named, Scope, Want
from ..noting import Noting
from ..snapshot import Site, Snapshot, SourceFile, Symbol, is_test_path
from ..tally import ALL, Entries
from .calls import THROUGH, CallGraph, Use

SECONDS_PER_FILE = 5.0  # of processor time
KEPT_BYTES = 4_000_000  # of source whose trees are kept. A tree takes some sixty times as much.
_NATIVE_FAMILIES = ("rust", "cpp", "go")
_EXPORT_MARK = re.compile(r"wasm_bindgen|napi|#\[py|command|no_mangle|export|extern")
_MARK_LINES = 6
_KEPT_VALUES = 128  # few, since each holds on to a tree

ParsedFiles = dict[str, tuple[bytes, Source | None]]  # by path, with its hash; the last used comes last
_Half = TypeVar("_Half")


class _Surveyed(NamedTuple):
    read: Noting
    found: Any
    given_up: set[str]


class Surveys:
    """What each framework and client found, kept for as long as no edit touches what that one read."""

    def __init__(self) -> None:
        # By the survey, and the family that it was confined to if that made a difference.
        self.kept: dict[tuple[object, str | None], _Surveyed] = {}
        self.last_join: tuple[list[Request], list[Route], list[Joined]] = [], [], []


class Bridges:
    """Halves depend on other files' constants and callers, so like links they are derived, never stored."""

    def __init__(self, graph: CallGraph, parsed: ParsedFiles, surveys: Surveys | None = None) -> None:
        self._graph = graph
        self._snapshot = graph.snapshot
        self._resolver = graph.catalog.resolver
        self._parsed = parsed  # outlives this snapshot, so that only an edited file is parsed again
        self._surveys = surveys
        self._only_family: str | None = None
        self._has_left_out_a_family = False
        # Nodes of two parses never compare equal, so a file is not parsed again while its tree is in use.
        self._in_use: WeakValueDictionary[str, Source] = WeakValueDictionary()
        self._of_one_family: dict[str, Bridges] = {}
        self._seconds_spent: defaultdict[str, float] = defaultdict(float)
        self._given_up: set[str] = set()
        self._values_of = lru_cache(_KEPT_VALUES)(Expr.values)
        self._definitions: dict[tuple[str, int, facts.Chain], list[tuple[Place, str]]] = {}
        self._targets: dict[tuple[object, ...], tuple[Place, str] | None] = {}
        self._last_asked = time.thread_time()

    @cached_property
    def served(self) -> tuple[list[Route], list[Unread]]:
        return survey.routes_in(self)

    @cached_property
    def joins(self) -> list[Joined]:
        routes, _ = self.served
        requests, surveys = survey.requests_in(self, routes), self._surveys or Surveys()
        if surveys.last_join[:2] != (requests, routes):
            surveys.last_join = requests, routes, join(requests, routes)
        return surveys.last_join[2]

    @cached_property
    def foreign(self) -> ffi.Survey:
        return self.surveyed(_foreign_halves)[0]

    def given_up(self) -> list[Unread]:
        reason = f"not followed to the end after {SECONDS_PER_FILE:g} s"
        return [Unread(Place(path, 1), reason) for path in sorted(self._given_up)]

    def item_at(self, place: Place) -> Symbol | None:
        file = self._snapshot.files.get(place.file)
        return self._graph.catalog.at_line(file, place.line) if file else None

    def request_at(self, place: Place) -> Use:
        return Use(self._snapshot.files[place.file], place.line, self.item_at(place), "request")

    def requests_to(self, symbol: Symbol) -> list[Use]:
        """The calls in other languages that reach a handler or an export."""
        foreign = self._foreign_calls.get(symbol, []) if self._may_be_exported(symbol) else []
        return self._http_calls_of(symbol) + foreign

    def _may_be_exported(self, symbol: Symbol) -> bool:
        """A glance that spares most questions about callers the survey of all exports."""
        if symbol.file.family not in _NATIVE_FAMILIES or len(self._families) == 1:
            return False
        lines = self._snapshot.lines_of(symbol.file)
        heads = (each for each in (symbol, self._snapshot.parent_of(symbol)) if each)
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
        return self._served_by(handler) if self._may_be_a_handler(handler) else []

    def _http_calls_of(self, symbol: Symbol) -> list[Use]:
        own = self._positions_of_routes(symbol)
        places = (
            each.request.place
            for each in (self.joins if own else ())
            if each.route in own and each.status == "matched"
        )
        return list(map(self.request_at, places))

    def _may_be_a_handler(self, symbol: Symbol) -> bool:
        """A look at its own family spares most questions about callers the survey of all the others."""
        family = symbol.file.family
        if symbol.kind not in CALLABLE_KINDS or self._families == {family}:
            return symbol.kind in CALLABLE_KINDS
        if family not in self._of_one_family:
            self._of_one_family[family] = Bridges(self._graph, self._parsed, self._surveys)
            self._of_one_family[family]._only_family = family
        return bool(self._of_one_family[family]._served_by(symbol))

    def _served_by(self, handler: Symbol) -> list[int]:
        nearby = self._handlers_by_file.get(handler.file.path, ())
        inside = (each for each in nearby if handler.first_line <= each[1].line <= handler.last_line)
        return [position for position, place in inside if self.item_at(place) == handler]

    @cached_property
    def _handlers_by_file(self) -> dict[str, list[tuple[int, Place]]]:
        found = defaultdict(list)
        for position, route in enumerate(self.served[0]):
            place = route.handler or route.place
            found[place.file].append((position, place))
        return found

    # What the bridges ask of the project

    def surveyed(self, halves_in: Callable[["Bridges"], Iterable[_Half]]) -> list[_Half]:
        self._last_asked = time.thread_time()
        if self._surveys is None:
            return list(halves_in(self))
        kept = self._surveys.kept
        earlier = (kept.get((halves_in, family)) for family in (None, self._only_family))
        done = next((each for each in earlier if each and each.read.holds_in(self._snapshot)), None)
        if done is None:
            read = Noting(self._snapshot)
            alone = Bridges(CallGraph(Catalog(read), self._parsed), self._parsed)
            alone._only_family, alone._seconds_spent = self._only_family, self._seconds_spent
            done = _Surveyed(read, list(halves_in(alone)), alone._given_up)
            kept[halves_in, self._only_family if alone._has_left_out_a_family else None] = done
        self._given_up |= done.given_up
        return list(done.found)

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
        if self._seconds_spent[source.path] > SECONDS_PER_FILE:
            self._given_up.add(source.path)
        return source.path not in self._given_up

    def values_of(self, expr: Expr) -> list[Expr]:
        return self._values_of(expr)

    def paths(self, *endings: str) -> list[str]:
        return [path for path in self._snapshot.paths_ending(endings) if not is_test_path(path)]

    def calling(self, family: str, names: Iterable[str]) -> Candidates:
        if not self._reads(family):
            return Candidates(self, [])
        return self._sources(family, {file for name in names for file in self._snapshot.files_calling(name)})

    def mentioning(self, family: str, words: Iterable[str]) -> Candidates:
        if not self._reads(family):
            return Candidates(self, [])
        return self._sources(family, {file for word in words for file in self._snapshot.files_with(word)})

    def importing(self, family: str, module: str) -> Candidates:
        if not self._reads(family):
            return Candidates(self, [])
        whole_modules = self._snapshot.imports_of("")
        return self._sources(family, {file for file, each in whole_modules if each.module == module})

    def lines(self, path: str) -> list[str]:
        return self._snapshot.lines_of(self._snapshot.files[path])

    def documents(self, ending: str) -> dict[str, str]:
        return self._snapshot.project_files(ending)

    def definitions(self, source: Source, line: int, chain: facts.Chain) -> list[tuple[Place, str]]:
        key = source.path, line, chain
        if key not in self._definitions:
            self._definitions[key] = self._defined_as(self._snapshot.files[source.path], line, chain)
        return self._definitions[key]

    def _defined_as(self, file: SourceFile, line: int, chain: facts.Chain) -> list[tuple[Place, str]]:
        scope = Scope(file, self._graph.catalog.at_line(file, line), line)
        values = (self._resolver.evaluate(chain, scope, want) for want in (Want.VALUE, Want.CALLED))
        for value in values:
            found = self._resolver.find(value, "default", Want.VALUE) if isinstance(value, Module) else value
            if isinstance(found, Named):
                return [(Place(each.file.path, each.line), each.name) for each in found.symbols]
        return []

    def target(self, source: Source, call: facts.Call) -> tuple[Place, str] | None:
        key = source.path, call.line, call.name, call.caller, call.receiver, call.form, call.arguments
        if key not in self._targets:
            target = link(self._resolver, Site(self._snapshot.files[source.path], call)).target
            self._targets[key] = (Place(target.file.path, target.line), target.name) if target else None
        return self._targets[key]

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

    def _reads(self, family: str) -> bool:
        if family not in self._families:
            return False
        is_left_out = self._only_family not in (None, family)
        self._has_left_out_a_family |= is_left_out
        return not is_left_out

    def _sources(self, family: str, files: set[SourceFile]) -> Candidates:
        paths = sorted(file.path for file in files if file.family == family and not file.is_test)
        return Candidates(self, paths)


def _foreign_halves(project: Bridges) -> list[ffi.Survey]:
    return [ffi.survey(project)]


def _families(snapshot: Snapshot) -> Entries[str]:
    return ((file, ALL, file.family) for file in snapshot.files.values())
