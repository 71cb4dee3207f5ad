"""Where a file calls a target, under whatever name, and where it may."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from ...languages.facts import CALL, CALLABLE_KINDS, LOCAL, TYPE_KINDS, VALUE_KINDS, Call, Chain
from ..graph.calls import CallGraph, Use
from ..links.calls import link
from ..links.values import Scope, Want
from ..snapshot import Site, SourceFile, Symbol
from .library import Library
from .scope import steps_of
from .targets import Target
from .tracing import BUILT_IN, Tracer
from .written import Written

_MOST_HOPS = 8  # from one alias to the next
_WANTS = {"new": Want.TYPE, "macro": Want.MACRO}
_WITH_NO_FREE_FUNCTIONS = ("java", "csharp", "rust")  # built in, that is: a bare name means a method there
_REFLECTIVE = (
    "getattr",
    "send",
    "public_send",
    "__send__",
    "method",
    "call_user_func",
    "getMethod",
    "GetMethod",
)
_NAME = r"[\w$]++(?:(?:\.|::|\\)[\w$]++)*+"
_IS_ONLY_A_NAME = re.compile(rf"(?:= ?&?|^#define \w++ )(?:::|\\)?({_NAME})$")
_PHP_KEYWORDS = ("eval", "exit", "die", "echo", "print")
_UNRESOLVED = "receiver unknown"


class Calling:
    """A subclass says what a call of its target is."""

    def __init__(self, graph: CallGraph, names: set[str]) -> None:
        self._graph = graph
        self._snapshot = graph.snapshot
        self._resolver = graph.catalog.resolver
        self._own_names = names
        self._has_an_alias = cache(lambda name: any(map(_stands_for, graph.snapshot.named(name))))

    def uses_in(self, file: SourceFile) -> list[Use]:
        """With a `doubt` where it may be such a call."""
        sites = self._snapshot.calls_in(file)
        found = self._direct(file, sites)
        through = [(site, self._behind_aliases(site)) for site in sites if self._has_an_alias(site.call.name)]
        found += [self._use(site) for site, meant in through if meant is not site and self._is_target(meant)]
        written = Written(self._snapshot, file)
        if words := [word for word in sorted(self._spellings) if word in written.text]:
            found += self._through_locals(written, sites)
            for word in words if self._is_a_function(file.family) else ():
                for value in self._as_values(written, file, sites, word):
                    calls = self._through_a_typed_local(written, sites, value)
                    # In C#, to read a property such as `DateTime.Now` is to call it.
                    doubt = "" if file.family == "csharp" else "handed on as a value"
                    found += calls or [self._use(value, doubt)]
            found += self._by_reflection(written, sites)
        return found

    def _direct(self, file: SourceFile, sites: list[Site]) -> list[Use]:
        raise NotImplementedError

    def _is_target(self, site: Site) -> bool:
        raise NotImplementedError

    def _is_a_function(self, family: str) -> bool:
        raise NotImplementedError

    def _use(self, site: Site, doubt: str = "") -> Use:
        return Use(site.file, site.call.line, self._snapshot.item(site.file, site.call.caller), "call", doubt)

    @cached_property
    def _spellings(self) -> set[str]:
        """Its own names, and those that imports and variables give to anything of such a name."""
        names, pending = set(self._own_names), list(self._own_names)
        while pending:
            name = pending.pop()
            aliases = {each.alias for _, each in self._snapshot.imports_of(name)}
            aliases |= {each.name for each in self._snapshot.holding(name)}
            pending += aliases - names
            names |= aliases
        return {name for name in names if name.isidentifier()}

    def _behind_aliases(self, site: Site) -> Site:
        """The call as it would be written where its alias is declared."""
        for _ in range(_MOST_HOPS):
            alias = link(self._resolver, site).target
            chain = _stands_for(alias) if alias else ()
            if not (alias and chain):
                break
            site = _calling(chain, alias.file, alias.line, alias.parent)
        return site

    def _through_locals(self, written: Written, sites: list[Site]) -> Iterator[Use]:
        if any(site.call.receiver == LOCAL for site in sites):
            file = sites[0].file
            for call in written.calls_of_locals():
                if self._is_target(self._behind_aliases(_calling(call.held, file, call.line, call.caller))):
                    yield self._use(Site(file, call))

    def _as_values(self, written: Written, file: SourceFile, sites: list[Site], word: str) -> Iterator[Site]:
        """Where the function is named but not called, other than by an import or an alias."""
        items = self._snapshot.items_in(file)
        settled = {site.call.line for site in sites if site.call.name == word}
        settled |= {each.line for each in self._snapshot.imports_in(file)}
        settled |= {each.line for each in items if each.name == word or _stands_for(each)}
        going_on = r"\(" if file.family == "csharp" else r"[(.!]|::|->"
        uncalled = re.compile(rf"\b{word}\b(?!\s*+(?:{going_on}))")
        lines = {n for n, line in enumerate(written.lines, start=1) if uncalled.search(line)} - settled
        for mention in written.expressions_ending_in(word) if lines else ():
            holder = self._graph.catalog.at_line(file, mention.line)
            site = _calling(mention.chain, file, mention.line, holder.number if holder else None)
            if mention.line in lines and mention.chain[-1] == word and self._is_target(site):
                yield site

    def _through_a_typed_local(self, written: Written, sites: list[Site], value: Site) -> list[Use]:
        """The facts know such a variable only by its type: `Action<string> say = Console.WriteLine`."""
        bound, _, given = written.lines[value.call.line - 1].rpartition("=")
        holder = self._snapshot.item(value.file, value.call.caller)
        if not (holder and re.fullmatch(rf"&?(?:::)?{_NAME};?", given.strip())):
            return []
        later = (each for each in sites if value.call.line <= each.call.line <= holder.last_line)
        variables = re.findall(r"\w++", bound)
        return [
            self._use(each) for each in later if each.call.receiver == LOCAL and each.call.name in variables
        ]

    def _by_reflection(self, written: Written, sites: list[Site]) -> Iterator[Use]:
        for site in (each for each in sites if each.call.name in _REFLECTIVE):
            line = "".join(written.lines[site.call.line - 1 : site.call.line])
            if not self._own_names.isdisjoint(re.findall(r"[\"':](\w++)", line)):
                yield self._use(site, "named to reflection")


class CallingOurs(Calling):
    def __init__(self, graph: CallGraph, target: Target) -> None:
        super().__init__(graph, {each.name for each in target.items})
        self._target = target

    def _direct(self, file: SourceFile, sites: list[Site]) -> list[Use]:
        return list(self._callers.get(file, ()))

    @cached_property
    def _callable(self) -> list[Symbol]:
        """To call a class or a module is to call anything in it."""
        items = [each for file in self._target.files for each in self._snapshot.items_in(file)]
        for each in self._target.items:
            members = self._graph.catalog.hierarchy.members(each).values() if each.kind in TYPE_KINDS else ()
            items += [member for namesakes in members for member in namesakes]
        inner = (
            each for each in items if each.kind in CALLABLE_KINDS | TYPE_KINDS and each.visibility != "local"
        )
        return [*self._target.items, *inner]

    @cached_property
    def _callers(self) -> dict[SourceFile, list[Use]]:
        by_file = defaultdict(list)
        for use in self._graph.callers_in_code(self._callable):
            by_file[use.file].append(use)
        return by_file

    def _is_target(self, site: Site) -> bool:
        candidates = link(self._resolver, site).candidates
        return bool(candidates) and all(self._target.has(each.file, each) for each in candidates)

    def _is_a_function(self, family: str) -> bool:
        return any(each.kind in CALLABLE_KINDS for each in self._target.items)


class CallingALibrary(Calling):
    def __init__(self, graph: CallGraph, target: str) -> None:
        self._name = steps_of(target.rstrip("!*"))[-1]
        super().__init__(graph, {self._name})
        self._target = target
        self._tracer = Tracer(graph.snapshot)
        self._library = cache(lambda family: Library(target.rstrip("!*"), family))

    def _direct(self, file: SourceFile, sites: list[Site]) -> list[Use]:
        found = []
        for site in sites:
            if self._is_target(site):
                found.append(self._use(site))
            elif site.call.name == self._name and self._is_open(site):
                found.append(self._use(site, _UNRESOLVED))
        if file.family == "php" and self._target in _PHP_KEYWORDS:
            lines = Written(self._snapshot, file).lines_with_keyword(self._target)
            found += [Use(file, line, self._graph.catalog.at_line(file, line)) for line in lines]
        return found

    def _is_target(self, site: Site) -> bool:
        call, library = site.call, self._library(site.file.family)
        chain = (*call.receiver, call.name)
        if call.receiver and call.name in ("call", "apply") and site.file.family == "javascript":
            chain = call.receiver
        traced = self._tracer.meaning(chain, self._scope_of(site), _WANTS.get(call.form, Want.CALLED))
        if traced and library.is_called(traced):
            return True
        if library.steps[1:] and chain[-len(library.steps) :] == library.steps:
            return self._is_meant_as_written(site, is_external=traced is not None)
        is_any_method = self._target.startswith(".") or site.file.family in _WITH_NO_FREE_FUNCTIONS
        is_so_named = is_any_method and library.steps == (call.name,) and call.receiver not in ((), LOCAL)
        return is_so_named and link(self._resolver, site).resolution == "external"

    def _is_meant_as_written(self, site: Site, *, is_external: bool) -> bool:
        """People ban `jwt.sign` by the name that they give the library; and Ruby lets us reopen `Time`."""
        family = site.file.family
        steps = self._library(family).steps
        if is_external:
            return steps[0] not in BUILT_IN.get(family, ())
        reopened = link(self._resolver, site).candidates if family == "ruby" else ()
        return any(steps_of(each.qualified) == steps for each in reopened)

    def _is_open(self, site: Site) -> bool:
        """Nothing says whose function this is."""
        call, family = site.call, site.file.family
        if call.receiver == LOCAL or link(self._resolver, site).candidates:
            return False
        if not call.receiver:
            return self._tracer.meaning((call.name,), self._scope_of(site), Want.CALLED) is None
        owner = self._library(family).steps[-2:-1]
        is_of_a_class = any(step[0].isupper() for step in owner)
        if not (is_of_a_class or self._resolver.dialects[family].is_dynamic or not owner):
            return False  # a module is no value in this language, so a receiver cannot be one
        receiver = self._tracer.settled(self._tracer.evaluate(call.receiver, self._scope_of(site)))
        return receiver == self._tracer.unknown or CALL in getattr(receiver, "path", ())

    def _is_a_function(self, family: str) -> bool:
        return self._name[0].islower() or family in ("go", "csharp")

    def _scope_of(self, site: Site) -> Scope:
        return Scope(site.file, self._snapshot.item(site.file, site.call.caller), site.call.line)


def _calling(chain: Chain, file: SourceFile, line: int, caller: int | None) -> Site:
    return Site(file, Call(chain[-1], line, caller, chain[:-1]))


def _stands_for(symbol: Symbol) -> Chain:
    """What an item is only another name for: by a variable, a `#define`, or Ruby's `alias`."""
    if symbol.file.family == "ruby" and symbol.signature.startswith("alias"):
        return symbol.value[1:-1]
    match = _IS_ONLY_A_NAME.search(symbol.signature) if symbol.kind in VALUE_KINDS else None
    return steps_of(match[1]) if match else ()
