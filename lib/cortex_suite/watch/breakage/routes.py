"""The requests that a route served before the edit, and that none serves now.

A route's path and a request's depend on other files, so this does parse those, for as long as it has time.
"""

import os
import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from ...bridges import survey
from ...bridges.halves import Request, Route, Unread
from ...bridges.source import Source
from ...code.catalog import Catalog
from ...code.graph.bridging import Bridges, ParsedFiles
from ...code.graph.calls import CallGraph
from ...code.graph.route_changes import LostRoute, in_source, lacking_in, successor, title, unanswered
from ...code.supposed import Supposed, Version
from ...languages import family_of
from ...languages.facts import Unreadable
from ..whole_file import on_disk
from .broken import Broken, Caller

SECONDS = 5.0  # by the clock, which is how a host times a hook
_Found = TypeVar("_Found")


class _OutOfTime(Exception):
    pass


class _Behind(Exception):
    """The index has older facts of a file that is needed. The argument is its path."""


class _Hurried(Bridges):
    """Bridges that look into one family of languages, and only until a deadline."""

    def __init__(self, snapshot: Supposed, parsed: ParsedFiles, family: str, deadline: float) -> None:
        super().__init__(CallGraph(Catalog(snapshot), parsed), parsed)
        self._only_family = family
        self._supposed = snapshot
        self._deadline = deadline

    def source(self, path: str) -> Source | None:
        self._check_the_time()
        if path not in self._parsed and path in self._supposed.files and self._supposed.is_behind(path):
            raise _Behind(path)
        return super().source(path)

    def has_time_for(self, source: Source) -> bool:
        self._check_the_time()
        return True

    def _check_the_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTime


class Routes:
    def __init__(self, stored: Supposed, old: Version, new: Version) -> None:
        self._stored = stored
        self._old, self._new = old, new
        self._family = family_of(new.facts.language)
        self._parsed: ParsedFiles = {}
        self._caught_up: list[Version] = []
        self._deadline = time.monotonic() + SECONDS
        self._is_cut_short = False

    def broken(self, neighbours: list[str]) -> list[Broken]:
        for path in filter(self._stored.is_behind, neighbours):
            self._catch_up(path)
        try:
            served, unread = self._routes(self._old)
            still_served, now_unread = self._routes(self._new)
        except _OutOfTime:
            return []
        if len(now_unread) > len(unread):  # it may still be there, in a form that we cannot read
            return []
        gone = lacking_in(still_served, served)
        lost = unanswered(self._requests(gone, still_served), served, still_served)
        if self._is_cut_short and not lost:  # silence would pass for "nothing calls it"
            lost = [LostRoute(gone[0], successor(gone[0], lacking_in(served, still_served)), [])]
        return [
            Broken(title(route), title(route), title(new) if new else "", self._callers(requests))
            for route, new, requests in lost
        ]

    def _routes(self, edited: Version) -> tuple[list[Route], list[Unread]]:
        routes, unread = self._ask(edited, self._family, survey.routes_in)
        return in_source(routes), unread

    def _requests(self, gone: list[Route], routes: list[Route]) -> list[Request]:
        """Those of the languages that spell a word of the lost paths, the server's own language last."""
        families = {family for route in gone for family in self._families_that_may_call(route)}
        found: list[Request] = []
        try:
            for family in sorted(families, key=lambda each: (each == self._family, each)):
                found += self._ask(self._new, family, lambda bridges: survey.requests_in(bridges, routes))
        except _OutOfTime:
            self._is_cut_short = True
        return [each for each in dict.fromkeys(found) if each.place.file != self._new.path]

    def _families_that_may_call(self, route: Route) -> set[str]:
        word = "".join(re.findall(r"\w+", route.path)[-1:])
        files = self._stored.files_with(word) if word else self._stored.files.values()
        return {file.family for file in files if file.path != self._new.path and not file.is_test}

    def _ask(self, edited: Version, family: str, question: Callable[[Bridges], _Found]) -> _Found:
        self._keep_tree_of(edited)
        while True:
            with closing(self._stored.supposing(edited, *self._caught_up)) as snapshot:
                try:
                    return question(_Hurried(snapshot, self._parsed, family, self._deadline))
                except _Behind as behind:
                    self._catch_up(behind.args[0])

    def _catch_up(self, path: str) -> None:
        self._parsed[path] = (b"", None)  # so that it is not asked for again, even if it is unreadable
        version = Version(path, on_disk(os.path.join(self._stored.workspace.root, path)))
        with suppress(Unreadable):
            self._keep_tree_of(version)
            self._caught_up.append(version)

    def _keep_tree_of(self, version: Version) -> None:
        source = Source(version.path, version.facts) if version.facts.root else None
        self._parsed[version.path] = (version.hash, source)

    def _callers(self, requests: list[Request]) -> list[Caller]:
        places = sorted({each.place for each in requests})
        return [
            Caller(each.file, each.line, "".join(self._stored.lines_at(each.file)[each.line - 1 : each.line]))
            for each in places
        ]
