"""What names a lost item without calling it: a handler that is passed on, a constant, a type, a field.

A mention dangles if it would lead to the item were that put back, and leads to nothing of ours now.
"""

import builtins
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS, Chain, Mention
from ...languages.unparsed import Word, words_in
from ..journal import Change
from ..links.dialect import closeness
from ..links.resolver import Resolver
from ..links.values import UNKNOWN, Instance, Module, Named, Scope, Want
from ..restored import Restored
from ..snapshot import SourceFile, Symbol
from .calls import UNKNOWN_RECEIVER, CallGraph, Use
from .references import MAX_FILES_READ, ONLY_CALL_METHODS, means, mentions_of, want_for

MAX_PARSES = 600  # for one answer, which may be about hundreds of lost items
IN_A_LIBRARY = "a library's base class may still have it"
_MADE_AT_RUN_TIME = "it may be given at run time"
_MAKE_UP_MEMBERS = ("__getattr__", "method_missing", "__get")
_NEVER_NAMED = ("impl", "constructor")
_IS_ASSIGNED = re.compile(r"\s*+(?:\|\||\?\?)?=(?![=>~])")
_A_GO_TYPE_FOLLOWS = re.compile(r"(?:, *+\w++)*+\s++[\w*\[]")
_A_TYPE_IS_GIVEN = re.compile(r"\??:(?!:)")
_A_VARIABLE_FOLLOWS = re.compile(r"[ *&]++[A-Za-z_]")
_PARAMETERS_FOLLOW = re.compile(r"\s*+\(")


class DanglingMentions:
    def __init__(self, graph: CallGraph, lost: list[Change]) -> None:
        self._graph, self._snapshot, self._now = graph, graph.snapshot, graph.catalog.resolver
        self._lost = lost
        self._parses = 0
        self.unread: Counter[Change] = Counter()  # how many files there was no allowance for

    @cached_property
    def _restored(self) -> Restored:
        return Restored(self._snapshot, self._lost)

    @cached_property
    def _before(self) -> Resolver:
        return Resolver(self._restored)

    def of(self, lost: Change) -> list[Use]:
        stand_ins = self._restored.stand_ins[lost]
        item = stand_ins[0]
        is_only_called = item.kind in CALLABLE_KINDS and item.file.family in ONLY_CALL_METHODS
        if item.kind in _NEVER_NAMED or is_only_called or item.name == "default":
            return []
        found: list[tuple[Use, bool]] = []
        for count, (file, words) in enumerate(self._suspects(stand_ins)):
            if count >= MAX_FILES_READ or self._parses >= MAX_PARSES:
                self.unread[lost] += 1
                continue
            self._parses += 1
            found += self._uses_in(file, words, stand_ins)
        # Where an assignment makes a member, one that is left keeps all the others working.
        can_be_made = self._now.dialects[item.file.family].is_dynamic and item.file.language != "typescript"
        if can_be_made and item.owner and any(is_assigned for _, is_assigned in found):
            return [use._replace(doubt=use.doubt or _MADE_AT_RUN_TIME) for use, _ in found]
        return [use for use, _ in found]

    def _suspects(self, stand_ins: list[Symbol]) -> Iterator[tuple[SourceFile, list[Word]]]:
        """The files that are worth a parse, nearest first, with the words that make them so."""
        item = stand_ins[0]
        name, home = item.name.lstrip("@#$"), item.file
        settled = self._graph.lines_calling(name, home.family)
        settled |= {(each.file, each.line) for each in self._snapshot.named(item.name) if each.kind != "impl"}
        files = [file for file in self._snapshot.files_with(name) if file.family == home.family]
        for file in sorted(files, key=lambda file: (file.is_test, -closeness(file.path, home.path))):
            lines = [line.replace("$" + name, name) for line in self._snapshot.lines_of(file)]
            words = [
                word
                for word in words_in(lines, name)
                if (file, word.line) not in settled and self._may_mean(file, word, stand_ins)
            ]
            if words and not self._is_imported_instead(item, file):
                yield file, words

    def _may_mean(self, file: SourceFile, word: Word, stand_ins: list[Symbol]) -> bool:
        item = stand_ins[0]
        if item.owner and (word.chain != (item.name,) or word.before.rstrip().endswith(".")):
            return True  # only a parse can tell the type of what stands before it
        return self._dangles(word.chain, self._scope(file, word.line), stand_ins)

    def _is_imported_instead(self, item: Symbol, user: SourceFile) -> bool:
        """Its file now takes the name from a library, and others can take it from there."""
        is_own_file = user is item.file
        imports = self._snapshot.imports_in(item.file) if not item.owner else []
        return any(
            each.alias == item.name and (is_own_file or each.exported or user.family == "python")
            for each in imports
            if each.module
        )

    def _uses_in(
        self, file: SourceFile, words: list[Word], stand_ins: list[Symbol]
    ) -> Iterator[tuple[Use, bool]]:
        """Each with whether it is assigned to."""
        item = stand_ins[0]
        declared = (word for word in words if word.declares_a_variable(file.family))
        shadowing = {self._scope(file, word.line).item for word in declared} - {None}
        for mention in mentions_of(self._snapshot, file, item.name.lstrip("@#$")):
            on_its_line = [word for word in words if word.line == mention.line]
            if not any(_is_a_use(mention, word, item) for word in on_its_line):
                continue
            scope = self._scope(file, mention.line)
            if len(mention.chain) == 1 and scope.item in shadowing:
                continue
            if self._dangles(mention.chain, scope, stand_ins):
                doubt = self._doubt(mention.chain, scope, item)
            elif self._may_dangle(mention, scope, item):
                doubt = UNKNOWN_RECEIVER
            else:
                continue
            is_assigned = any(_IS_ASSIGNED.match(word.after) for word in on_its_line)
            yield Use(file, mention.line, scope.item, "use", doubt), is_assigned

    def _scope(self, file: SourceFile, line: int) -> Scope:
        return Scope(file, self._graph.catalog.at_line(file, line), line)

    def _dangles(self, chain: Chain, scope: Scope, stand_ins: list[Symbol]) -> bool:
        item = stand_ins[0]
        if item.file.family == "python" and len(chain) == 1 and hasattr(builtins, item.name):
            return False
        want = want_for(item)
        return means(self._before.evaluate(chain, scope, want), stand_ins) and not any(
            isinstance(self._now.evaluate(chain, scope, each), Named | Module) for each in (want, Want.VALUE)
        )

    def _may_dangle(self, mention: Mention, scope: Scope, item: Symbol) -> bool:
        """A member of something whose type is not declared, and no type of ours has one of that name."""
        if not item.owner or mention.role != "expression" or self._snapshot.named(item.name):
            return False
        receiver = self._now.settled(self._now.evaluate(mention.chain[:-1], scope))
        return mention.chain != (item.name,) and receiver == UNKNOWN

    def _doubt(self, chain: Chain, scope: Scope, item: Symbol) -> str:
        now, family = self._now, item.file.family
        found = self._before.evaluate(chain, scope, want_for(item))
        receiver = found.receiver if isinstance(found, Named) else None
        if receiver is None:
            is_made_up = family == "python" and "__getattr__" in self._snapshot.children(item.file, None)
            return _MADE_AT_RUN_TIME if is_made_up else ""
        lineage = self._before.hierarchy.lineage(receiver)
        has_no_bases = family == "rust" or item.kind == "variant"
        if not (has_no_bases or all(isinstance(each, Instance) for each in lineage)):
            return IN_A_LIBRARY
        if not now.dialects[family].is_dynamic or receiver.type not in self._snapshot.named(
            receiver.type.name
        ):
            return ""
        is_made_up = any(now.find(receiver, name, Want.CALLED) for name in _MAKE_UP_MEMBERS)
        below = self._graph.implementers(receiver.type)
        is_given_below = any(item.name in now.hierarchy.members(each) for each in below)
        return _MADE_AT_RUN_TIME if is_made_up or is_given_below else ""


def _is_a_use(mention: Mention, word: Word, item: Symbol) -> bool:
    """Outside of an expression, a bare word may as well be a key, a label or a variable's declaration."""
    if mention.role in ("comment", "string"):
        return False
    if len(mention.chain) > 1:
        return True
    if word.is_a_key:
        return False
    if mention.role == "expression":
        return True
    if item.kind in TYPE_KINDS:
        return _stands_as_a_type(word, item)
    is_declared = _IS_ASSIGNED.match(word.after) or _PARAMETERS_FOLLOW.match(word.after)
    return item.name.isupper() and not is_declared


def _stands_as_a_type(word: Word, item: Symbol) -> bool:
    """Rather than as a variable or a field that is named after one, as in `var task *db.Task`."""
    family = item.file.family
    if family == "go":
        return not _A_GO_TYPE_FOLLOWS.match(word.after)
    if family in ("javascript", "rust") and _A_TYPE_IS_GIVEN.match(word.after):
        return False
    return item.name[0].isupper() or item.name.endswith("_t") or bool(_A_VARIABLE_FOLLOWS.match(word.after))
