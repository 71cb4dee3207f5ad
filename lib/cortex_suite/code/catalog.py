"""Items as a reader asks for them: by name, with their members, and only those that the roots expose."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from ..core import words
from ..core.errors import Misuse
from ..core.numbers import is_number
from ..core.ranking import near_misses
from ..languages import family_of, language_of
from ..languages.facts import BUILD_OUTPUT, CALLABLE_KINDS, SYMBOLIC_LINK, TYPE_KINDS
from .links import go
from .links.resolver import Resolver
from .links.values import Instance, Named, Scope, Want
from .root import Root
from .snapshot import Snapshot, SourceFile, Symbol
from .tally import ALL, Entries
from .titles import DEFAULT, as_a_name, title_of

_LISTED_VISIBILITIES = ("public", "unexported")
_URL_PATH = re.compile(r"(?:[A-Z]+ )?/[^.\s]*")
_STEP_SEPARATOR = re.compile(r"::|->|[.\\/]|(?<=\w)#")
_IN_FILE = re.compile(r"(.+\.\w+):(?!:)(.+)")
_DECORATION = re.compile(r"<[^<>]*>|^\(\*?|\)(?=\.)|\(.{0,1000}\)$|\$(?=\w)")


class Filter(NamedTuple):
    language: str | None = None
    origin: str | None = None
    path: str | None = None  # a file, a folder, or how a file's path ends

    def admits(self, file: SourceFile) -> bool:
        return (
            self.language in (None, file.language)
            and self.admits_root(file.root)
            and self.admits_path(file.path)
        )

    def admits_root(self, root: Root) -> bool:
        return self.origin is None or self.origin.lower() in (root.origin.lower(), root.name.lower())

    def admits_path(self, path: str) -> bool:
        wanted = (self.path or ".").strip("/")
        return wanted == "." or f"{path}/".startswith(f"{wanted}/") or path.endswith(f"/{wanted}")


class Catalog:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.resolver = Resolver(snapshot)
        self.hierarchy = self.resolver.hierarchy
        self.subtypes = cache(self._subtypes)

    def filter(
        self, language: str | None = None, origin: str | None = None, path: str | None = None
    ) -> Filter:
        origins = {tag for root in self.snapshot.roots for tag in (root.origin, root.name) if tag}
        if origin and origin.lower() not in map(str.lower, origins):
            raise Misuse(f"No origin `{origin[:80]}`. There are: {', '.join(sorted(origins)) or 'none'}.")
        relative = (
            self.snapshot.workspace.relative(path.replace("\\", "/").replace("\0", "")) if path else None
        )
        return Filter(language, origin, relative)

    def files(self, where: Filter) -> list[SourceFile]:
        exact = self.snapshot.files.get(where.path or "")
        return [file for file in ([exact] if exact else self.snapshot.files.values()) if where.admits(file)]

    # Visibility

    def is_listed(self, symbol: Symbol) -> bool:
        return symbol.kind != "impl" and (symbol.file.root.include_private or self._is_public(symbol))

    def listed(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return [each for each in symbols if self.is_listed(each)]

    def _is_public(self, symbol: Symbol) -> bool:
        """A member is no more public than its type, wherever either is written."""
        seen, current = set(), symbol
        while current not in seen and self.declaration_of(current).visibility in _LISTED_VISIBILITIES:
            seen.add(current)
            owner = self.hierarchy.owner_of(current)
            if owner is None or owner.kind == "impl":
                return True
            current = owner
        return current in seen

    def declaration_of(self, symbol: Symbol) -> Symbol:
        """For a C++ member defined outside its class, the declaration that has its access and its doc."""
        is_outside = symbol.file.family == "cpp" and symbol.owner and "declaration" not in symbol.traits
        owner = self.hierarchy.owner_of(symbol) if is_outside else None
        namesakes = self.hierarchy.members(owner).get(symbol.name, []) if owner else []
        declarations = [each for each in namesakes if "declaration" in each.traits]
        return next((each for each in declarations if each.shape == symbol.shape), symbol)

    # Finding

    def find(
        self, query: str, where: Filter, *, hidden_too: bool = False, titles: bool = True
    ) -> list[Symbol]:
        """Every item that a name can mean, the likeliest first.

        The name may be qualified in any language's way, or given as `file:Name` or `file:line`.
        With `titles`, an anonymous default export also goes by its file's name.
        """
        query = query.strip().strip("`")
        if in_file := _IN_FILE.fullmatch(query):
            where, query = where._replace(path=self.filter(path=in_file[1]).path), in_file[2]
            if is_number(query):
                return [each for file in self.files(where) if (each := self.at_line(file, int(query)))]
        *qualifiers, name = [step for step in _STEP_SEPARATOR.split(_DECORATION.sub("", query)) if step] or [
            query
        ]
        readings: tuple[Callable[[], list[Symbol]], ...] = (
            lambda: self.snapshot.named(query) + (self._named_by_file(query) if titles else []),
            lambda: self._qualified(qualifiers, name, titles),
            lambda: self._inherited(qualifiers, name, titles),
            lambda: self._qualified(qualifiers, name, titles, any_case=True),
            lambda: self._exported_as(query),
        )
        for reading in readings:
            found = reading()
            found = [each for each in found if where.admits(each.file) and each.kind != "impl"]
            if found := found if hidden_too else self.listed(found):
                return sorted(found, key=self.rank)
        return []

    def at_line(self, file: SourceFile, line: int) -> Symbol | None:
        around = [each for each in self.snapshot.items_in(file) if each.first_line <= line <= each.last_line]
        whole = [each for each in around if each.kind in TYPE_KINDS | CALLABLE_KINDS]
        return min(whole or around, key=lambda each: each.last_line - each.first_line, default=None)

    def _qualified(
        self, qualifiers: list[str], name: str, titles: bool, *, any_case: bool = False
    ) -> list[Symbol]:
        found = self.snapshot.named_in_any_case(name) if any_case else self.snapshot.named(name)
        found = found or [each for mark in "@#$" for each in self.snapshot.named(mark + name)]
        found = found + (self._named_by_file(name, any_case=any_case) if titles else [])
        wanted = [step for step in qualifiers if step not in ("crate", "self", "this")]
        if not wanted:
            return found

        def has_that_owner(symbol: Symbol) -> bool:
            shown = title_of(symbol.file.path, symbol.owner) if titles else symbol.owner
            owners = {each.rpartition(".")[2] for each in (symbol.owner, shown)}
            return wanted[-1] in owners or (any_case and wanted[-1].lower() in map(str.lower, owners))

        return [
            each
            for each in found
            if (has_that_owner(each) or not each.owner) and _lies_in(each, wanted, any_case)
        ]

    def _named_by_file(self, name: str, *, any_case: bool = False) -> list[Symbol]:
        """Anonymous default exports, but for one that wraps its file's namesake, as `memo(Cart)` does."""
        paths = self.snapshot.tallied(_default_exports, as_a_name(name).lower()) if "." not in name else ()
        tops = (self.snapshot.children(self.snapshot.files[path], None) for path in sorted(paths))
        defaults = (each for top in tops for each in top.get(DEFAULT, ()) if each.title not in top)
        return [each for each in defaults if any_case or each.title == as_a_name(name)]

    def _inherited(self, qualifiers: list[str], name: str, titles: bool) -> list[Symbol]:
        types = self._qualified(qualifiers[:-1], qualifiers[-1], titles) if qualifiers else []
        found = (
            self.resolver.find(Instance(each), name, Want.CALLED) for each in types if each.kind in TYPE_KINDS
        )
        return list(
            dict.fromkeys(symbol for each in found if isinstance(each, Named) for symbol in each.symbols)
        )

    def _exported_as(self, alias: str) -> list[Symbol]:
        exports = self.snapshot.exporting(alias)
        found = (self.resolver.imported(each, Scope(file, None), Want.CALLED) for file, each in exports)
        return list(
            dict.fromkeys(symbol for each in found if isinstance(each, Named) for symbol in each.symbols)
        )

    def rank(self, symbol: Symbol) -> tuple[object, ...]:
        """Among namesakes: real code before tests, types before members, then the primary root."""
        is_minor = symbol.kind not in TYPE_KINDS | CALLABLE_KINDS or symbol.kind == "constructor"
        return (
            *(symbol.is_test, symbol.file.is_generated, symbol.visibility == "local"),
            *(
                is_minor,
                symbol.qualified == DEFAULT,
                symbol.kind not in TYPE_KINDS,
                bool(symbol.owner),
                "declaration" in symbol.traits,
            ),
            *(symbol.visibility != "public", bool(symbol.file.root.origin), symbol.file.path, symbol.line),
        )

    def why_not_found(self, query: str, where: Filter) -> list[str]:
        """What may explain an empty answer, and the names that come close."""
        if hidden := self.find(query, where, hidden_too=True):
            return [
                f"It is not public ({hidden[0].place}): start the server with --include-private to see it."
            ]
        if elsewhere := self.find(query, Filter()):
            return [f"Without the filters there is {', '.join(each.place for each in elsewhere[:5])}."]
        if _URL_PATH.fullmatch(query.strip()):
            return ["For a URL's path, ask trace_across_languages; for any text, search_code."]
        name = _STEP_SEPARATOR.split(query.strip())[-1]
        near = near_misses(name, self.snapshot.names() | self.snapshot.tallied(_titles))
        found = [each for close in near for each in self.find(close, Filter())[: 3 if close == name else 1]]
        hints = [f"Near: {', '.join(f'{each.title} ({each.place})' for each in found)}."] if found else []
        return hints + self.blind_spots(name)

    def blind_spots(self, word: str = "") -> list[str]:
        """The files that may hold a name although the index does not."""
        notes = []
        if word:
            broken = (self.snapshot.files[path] for path in sorted(self.snapshot.tallied(_broken)))
            suspects = [
                f"{f.path}:{f.error_line}" for f in broken if word in "\n".join(self.snapshot.lines_of(f))
            ]
            notes += [f"[parse error] It is mentioned in {', '.join(suspects[:3])}."] * bool(suspects)
        notes += _not_indexed(self.snapshot.skipped)
        if others := self.snapshot.other_languages():
            counts = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(4))
            notes.append(f"[not indexed] Files in other languages, which search_code reads: {counts}.")
        return notes

    def unread_source(self, family: str | None = None) -> list[str]:
        """A note on the source that could not be read, which even an answer with results may lack."""
        return _not_indexed(
            {
                path: reason
                for path, reason in self.snapshot.skipped.items()
                if (language := language_of(path))
                and family in (None, family_of(language))
                and not reason.startswith((BUILD_OUTPUT, SYMBOLIC_LINK))
            }
        )

    # Members

    def members(self, symbol: Symbol) -> list[Symbol]:
        """A type's own members, from all files. A declaration stands for its definition elsewhere."""
        members = [each for namesakes in self.hierarchy.members(symbol).values() for each in namesakes]
        shown = dict.fromkeys(self.declaration_of(each) for each in members if each.visibility != "local")
        return sorted(
            self.listed(shown), key=lambda each: (each.file is not symbol.file, each.file.path, each.line)
        )

    def definition_of(self, declaration: Symbol) -> Symbol | None:
        if "declaration" not in declaration.traits or declaration.file.family != "cpp":
            return None
        namesakes = (
            each for each in self.snapshot.named(declaration.name) if "declaration" not in each.traits
        )
        return next((each for each in namesakes if self.declaration_of(each) == declaration), None)

    def traits_of(self, symbol: Symbol) -> list[str]:
        """Its bases, interfaces and traits, as written."""
        return list(dict.fromkeys(base for block in self.hierarchy.blocks(symbol) for base in block.bases))

    def types_in_signature(self, symbol: Symbol) -> list[Symbol]:
        """Our own types that an item's declaration names."""
        found: list[Symbol] = []
        for name in dict.fromkeys(words.words(symbol.signature)):
            if name != symbol.name and any(each.kind in TYPE_KINDS for each in self.snapshot.named(name)):
                meant = self.resolver.lookup(name, Scope.of(symbol), Want.TYPE)
                found += meant.symbols[:1] if isinstance(meant, Named) else ()
        return self.listed(each for each in found if each.kind in TYPE_KINDS)

    def _subtypes(self, symbol: Symbol) -> list[Symbol]:
        """The types that name it as a base, and in Go those that have all of an interface's methods."""
        found = self.satisfying(symbol) if symbol.file.family == "go" and symbol.kind == "interface" else []
        return sorted({*found, *self._naming_as_base(symbol)}, key=self.rank)

    def _naming_as_base(self, symbol: Symbol) -> list[Symbol]:
        """An impl block for a type that is not ours stands for that type."""
        found = []
        aliases = {each.alias for _, each in self.snapshot.imports_of(symbol.name)}
        blocks = (each for name in {symbol.name, *aliases} for each in self.snapshot.with_base_like(name))
        for block in (each for each in blocks if each.file.family == symbol.file.family):
            derived = (self.hierarchy.owner_of(block) or block) if block.kind == "impl" else block
            bases = self.hierarchy.bases_in(block, Instance(derived)) if derived.kind != "variant" else []
            if any(
                isinstance(base, Instance) and base.type in self.hierarchy.parts(symbol) for base in bases
            ):
                found.append(derived)
        return found

    def satisfying(self, interface: Symbol, but_for: str = "") -> list[Symbol]:
        """The Go types that have an interface's methods, or all of them but one."""
        parts = (interface, *self.hierarchy.ancestors(interface))
        wanted = {name: each[0] for part in parts for name, each in self.hierarchy.members(part).items()}
        wanted.pop(but_for, None)

        def has_them_all(owner: Symbol) -> bool:
            found = {name: self.resolver.find(Instance(owner), name, Want.CALLED) for name in wanted}
            return all(
                isinstance(each, Named) and go.method_type(each.symbols[0]) == go.method_type(wanted[name])
                for name, each in found.items()
            )

        methods = self.snapshot.named(min(wanted)) if wanted else []
        owners = {
            owner for each in methods if each.file.family == "go" and (owner := self.hierarchy.owner_of(each))
        }
        pending = list(owners)
        while pending:  # a struct has the methods of what it embeds
            embedding = set(self._naming_as_base(pending.pop())) - owners
            owners |= embedding
            pending += embedding
        return [owner for owner in owners if owner.kind != "interface" and has_them_all(owner)]


def _broken(snapshot: Snapshot) -> Entries[str]:
    return ((file, ALL, file.path) for file in snapshot.files.values() if file.error_line)


def _default_exports(snapshot: Snapshot) -> Entries[str]:
    anonymous = (each for each in snapshot.named(DEFAULT) if each.title != each.qualified)
    return ((each.file, each.title.lower(), each.file.path) for each in anonymous if not each.owner)


def _titles(snapshot: Snapshot) -> Entries[str]:
    return ((each.file, ALL, each.title) for each in snapshot.named(DEFAULT) if not each.owner)


def _lies_in(symbol: Symbol, qualifiers: list[str], any_case: bool) -> bool:
    """Whether the qualifiers occur, in order, in the item's origin, path, namespace and owner."""

    def plain(text: str) -> str:
        return (text.lower() if any_case else text).replace("-", "_")

    home = f"{symbol.file.root.origin}/{symbol.file.path}/{symbol.namespace}/{symbol.owner}"
    if symbol.file.family == "javascript":  # a `<script setup>` has its members at the top of the file
        home += f"/{title_of(symbol.file.path, symbol.owner or DEFAULT)}"
    steps = iter(_STEP_SEPARATOR.split(plain(home)))
    return all(plain(qualifier) in steps for qualifier in qualifiers)


def _not_indexed(skipped: Mapping[str, str]) -> list[str]:
    named = "; ".join(f"{path}: {reason}" for path, reason in list(skipped.items())[:3])
    rest = f"; {len(skipped) - 3:,} more, which `selfcheck` lists" if len(skipped) > 3 else ""
    return [f"[not indexed] {named}{rest}."] if skipped else []
