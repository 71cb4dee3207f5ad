"""The uses in other files that led to something of the edited file before the edit, and lead nowhere now."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ...code.links.calls import link
from ...code.links.dialect import closeness
from ...code.links.resolver import Resolver
from ...code.links.values import Module, Named, Scope, Value, Want
from ...code.snapshot import Site, SourceFile, Symbol
from ...code.supposed import Supposed
from ...core.names import COMMON_NAMES, is_compound, plain
from ...core.words import parts
from ...languages.facts import CALLABLE_KINDS, LOCAL, SELF, TYPE_KINDS, UNKNOWN, Call
from ...languages.unparsed import Word
from ..guard.library import EVERYDAY_CALLS, LIBRARY_NAMES
from .broken import Broken
from .losses import Loss, Losses
from .reread import Reread
from .suspects import Edit

SECONDS = 1.0  # of processor time. A name such as `get` has thousands of calls that are not ours.
_CALL, _MENTION, _LIKELY_CALL, _IMPORT = range(4)  # the most telling first
_A_DECLARATOR = re.compile(r"\** \**[A-Za-z_]\w*+[(;,)]")  # as in `fs_type *kind;`

_Use = tuple[int, SourceFile, int]  # how, where, and at which line


class Names:
    def __init__(self, edit: Edit, before: Supposed, after: Supposed, neighbours: list[str]) -> None:
        self._edit = edit
        self._snapshot = before
        self._before, self._after = Resolver(before), Resolver(after)
        self._losses = Losses(edit, self._before, self._after, after, neighbours)
        self._reread = cache(lambda file: Reread(before, file))
        self._deadline = time.thread_time() + SECONDS

    def broken(self, names: list[str]) -> list[Broken]:
        found = (self._broken(loss) for name in names for loss in self._losses.of(name))
        return [each for each in found if each.callers]

    def _broken(self, loss: Loss) -> Broken:
        sites = defaultdict(list)
        for site in self._snapshot.calls_named(loss.name):
            sites[site.file].append(site)
        uses = list(self._imports(loss))
        for file in self._in_time({*sites, *self._snapshot.files_with(loss.name)}):
            uses += [(_CALL, file, line) for line in self._calls(loss, self._reread(file), sites[file])]
            uses += [(_MENTION, file, line) for line in self._mentions(loss, self._reread(file), sites[file])]
        certain = {(file, line) for _, file, line in uses}
        untold = [
            (file, word) for file, word in self._untold(loss, sites) if (file, word.line) not in certain
        ]
        likely = set()
        if untold and self._is_its_own_name(loss, sites):
            likely = {(file, word.line) for file, word in untold if self._is_likely(loss, file, word)}
        uses += [(_LIKELY_CALL, file, line) for file, line in likely]
        imports = {(file, line) for how, file, line in uses if how == _IMPORT}
        uses.sort(key=lambda use: (use[1].is_test, use[1:] in imports, use[0], use[1].path, use[2]))
        places = dict.fromkeys((file, line) for _, file, line in uses)
        callers = [self._reread(file).caller(line) for file, line in places]
        title = loss.symbols[0].qualified if loss.symbols else loss.name
        subject = f"default of {self._edit.path}" if loss.name == "default" else loss.name
        broken = Broken(subject, "export default" if title == "default" else title, loss.successor, callers)
        broken.likely = [caller for caller, place in zip(callers, places, strict=True) if place in likely]
        unchecked = dict.fromkeys((file, word.line) for file, word in untold)
        broken.unchecked = [
            self._reread(file).caller(line) for file, line in unchecked if (file, line) not in likely
        ]
        if time.thread_time() > self._deadline:
            broken.caveat = "There may be more: the search was cut short."
        return broken

    def _in_time(self, files: set[SourceFile]) -> Iterator[SourceFile]:
        """The other files of the language, nearest first, while there is time."""
        others = (file for file in files if file.family == self._edit.family and file.path != self._edit.path)
        for file in sorted(others, key=lambda file: (-closeness(file.path, self._edit.path), file.path)):
            if time.thread_time() < self._deadline:
                yield file

    # Calls on a receiver of unknown type

    def _untold(self, loss: Loss, sites: dict[SourceFile, list[Site]]) -> list[tuple[SourceFile, Word]]:
        untold = []
        for file in self._in_time(set(sites) if loss.is_member else set()):
            calls = [
                site.call
                for site in sites[file]
                if site.call.receiver != LOCAL and link(self._before, site).resolution == "unknown"
            ]
            reread = self._reread(file)
            words = list(reread.words(loss.name)) if calls else []
            lines = [call.line for call in calls]
            if calls and reread.has_changed:
                lines = _followed(calls, [site.call for site in sites[file]], words)
            untold += [(file, word) for word in words if word.line in lines]
        return untold

    def _is_its_own_name(self, loss: Loss, sites: dict[SourceFile, list[Site]]) -> bool:
        """No other type has a member of that name: none of ours, and no library's that we know of."""
        name = plain(loss.name)
        if name in COMMON_NAMES or name in EVERYDAY_CALLS or name in LIBRARY_NAMES:
            return False
        calls = (site for file in self._in_time(set(sites)) for site in sites[file])
        return self._losses.was_the_only_method(loss) and not any(
            site.call.form == "call" and link(self._before, site).resolution == "external" for site in calls
        )

    def _is_likely(self, loss: Loss, file: SourceFile, word: Word) -> bool:
        """Any one word is some library's method too, so it takes a sign of the owner as well."""
        if len(word.chain) < 2 and word.chain != UNKNOWN:
            return False
        if word.before.lstrip().startswith("@") and file.family != "ruby":
            return False  # a decorator
        owner = loss.symbols[0].owner.rpartition(".")[2]
        receiver = re.findall(r"\w+", word.before)[-1:]
        is_named_after_it = any(parts(each)[-1:] == parts(owner)[-1:] for each in receiver)
        return is_compound(loss.name) or is_named_after_it or any(self._reread(file).words(owner))

    # The three sorts of use

    def _imports(self, loss: Loss) -> Iterator[_Use]:
        imports = defaultdict(list)
        for file, each in self._snapshot.imports_of(loss.name):
            imports[file].append(each)
        for file in self._in_time(set(imports)):
            for each in imports[file]:
                scope = Scope(file, self._snapshot.item(file, each.parent), each.line)
                was, now = (view.imported(each, scope, _want(loss)) for view in (self._before, self._after))
                # A module with no default export is taken for its own default, as CommonJS has it.
                is_stand_in = (
                    loss.name == "default"
                    and isinstance(now, Module)
                    and "module.exports" not in self._edit.after
                )
                is_cut = self._is_cut(loss, was, None if is_stand_in else now)
                if is_cut and (line := self._reread(file).import_line(each)):
                    yield _IMPORT, file, line

    def _calls(self, loss: Loss, file: Reread, sites: list[Site]) -> list[int]:
        cut = [site.call for site in sites if self._is_call_cut(loss, site)]
        if not (cut and file.has_changed):
            return [call.line for call in cut if file.has(loss.name.rstrip("="), call.line)]
        if not loss.is_member or "static" in loss.symbols[0].traits:
            return []  # what qualifies it is written out, and so is judged as it stands now
        return _followed(cut, [site.call for site in sites], list(file.words(loss.name)))

    def _mentions(self, loss: Loss, file: Reread, sites: list[Site]) -> Iterator[int]:
        """A type in a declaration, a function that is passed on, and any call that the index has not seen."""
        defined = [each.line for each in self._snapshot.items_in(file.file) if each.name == loss.name]
        settled = () if file.has_changed else {*defined, *(site.call.line for site in sites)}
        for word in file.words(loss.name):
            if word.line in settled or not _is_a_use(loss, word, file.file.family):
                continue
            scope = self._scope_at(file.file, word.line)
            was = self._before.evaluate(word.chain, scope, _want(loss))
            meanings = (self._after.evaluate(word.chain, scope, want) for want in (_want(loss), Want.VALUE))
            if all(self._is_cut(loss, was, now) for now in meanings) and file.means_the_same_by(
                word.chain[0]
            ):
                yield word.line

    # Before and after

    def _is_call_cut(self, loss: Loss, site: Site) -> bool:
        was = link(self._before, site).candidates
        if not (was and _is_lost(loss, was)):
            return False
        now = link(self._after, site).candidates
        return self._is_cut(loss, Named(was), Named(now) if now else None)

    def _is_cut(self, loss: Loss, was: Value | None, now: Value | None) -> bool:
        if not (isinstance(was, Named) and _is_lost(loss, was.symbols)):
            return False
        if isinstance(now, Named) and self._edit.family == "cpp":  # a prototype alone does not link
            had_a_body = any(
                each.kind in CALLABLE_KINDS and "declaration" not in each.traits for each in loss.symbols
            )
            return had_a_body and all("declaration" in each.traits for each in now.symbols)
        return not isinstance(now, Named | Module)

    def _scope_at(self, file: SourceFile, line: int) -> Scope:
        around = (each for each in self._snapshot.items_in(file) if each.first_line <= line <= each.last_line)
        holders = [each for each in around if each.kind in TYPE_KINDS | CALLABLE_KINDS | {"namespace"}]
        return Scope(file, holders[-1] if holders else None, line)


def _is_lost(loss: Loss, symbols: tuple[Symbol, ...]) -> bool:
    """For what the file only passed on, any item will do: the two views differ in nothing but that file."""
    return not loss.symbols or not set(loss.symbols).isdisjoint(symbols)


def _want(loss: Loss) -> Want:
    kind = loss.symbols[0].kind if loss.symbols else "function"
    if kind in CALLABLE_KINDS:
        return Want.MACRO if kind == "macro" and loss.symbols[0].file.family == "rust" else Want.CALLED
    return Want.TYPE if kind in TYPE_KINDS else Want.VALUE


def _is_a_use(loss: Loss, word: Word, family: str) -> bool:
    """Text cannot tell a bare word from a local variable or a key, so it must look like more than that."""
    if len(word.chain) > 1:
        return True
    if word.chain == UNKNOWN or word.is_a_key:
        return False
    if word.after.startswith("("):
        return not loss.is_member or "static" in loss.symbols[0].traits
    if _want(loss) is Want.TYPE:
        is_declaring = word.before.endswith(("*", "struct ")) or _A_DECLARATOR.match(word.after)
        return loss.name[0].isupper() or loss.name.endswith("_t") or bool(is_declaring)
    return loss.name.isupper() or (family == "go" and loss.name[0].isupper() and word.before.strip() != "")


def _followed(cut: list[Call], indexed: list[Call], words: list[Word]) -> list[int]:
    """Where the calls of a method are now, in a file that has changed since they were indexed."""
    calls = [word for word in words if word.chain[:-1] or word.chain == UNKNOWN or not word.before.strip()]
    lines = sorted({word.line for word in calls if _may_be_one_of(cut, word)})
    if len(cut) == len(indexed):  # no namesake was called here
        return lines
    old_lines, new_lines = sorted({call.line for call in indexed}), sorted({word.line for word in calls})
    moved_to = dict(zip(old_lines, new_lines, strict=True)) if len(old_lines) == len(new_lines) else {}
    return [line for call in cut if (line := moved_to.get(call.line, 0)) in lines]


def _may_be_one_of(calls: list[Call], word: Word) -> bool:
    """A lone qualifier may be a local variable, which the index has replaced. A field must be the same."""
    qualifiers = word.chain[:-1]
    if len(qualifiers) < 2 and qualifiers != (SELF,):
        return True
    return any(qualifiers[-1] in (step.lstrip("@$") for step in call.receiver[-1:]) for call in calls)
