"""One parsed file, and what the bridges may ask of the project around it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..languages import facts, family_of
from . import syntax
from .halves import Place

if TYPE_CHECKING:
    from tree_sitter import Node

    from .expressions import Expr

_Half = TypeVar("_Half")


@dataclass(frozen=True)
class Binding:
    """A name being given a value."""

    statement: Node
    value: Node
    keys: tuple[str, ...] = ()  # what is taken out of the value, as in `const { a } = value`


class Source:
    def __init__(self, path: str, found: facts.Facts) -> None:
        assert found.root
        self.path = path
        self.facts = found
        self.root = found.root
        self.family = family_of(found.language)

    def imports(self, *modules: str) -> bool:
        """Whether it imports a module whose name holds one of these."""
        return any(module in each.module for each in self.facts.imports for module in modules)

    def is_in_tests(self, call: facts.Call) -> bool:
        return (
            self.family == "rust"
            and call.caller is not None
            and self.facts.items[call.caller].is_in_test_module
        )

    @cached_property
    def calls(self) -> dict[Node, facts.Call]:
        return {call.node: call for call in self.facts.calls if call.node}

    @cached_property
    def nodes(self) -> dict[str, list[Node]]:
        """All of the file's nodes, by type."""
        found = defaultdict(list)
        for node in syntax.descendants(self.root):
            found[node.type].append(node)
        return dict(found)

    def of_types(self, node_types: Iterable[str]) -> list[Node]:
        return sorted(
            (node for each in node_types for node in self.nodes.get(each, ())), key=lambda n: n.start_byte
        )

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By name, in source order. A member of any object is filed as `.name`."""
        found = defaultdict(list)
        for node in self.of_types([*syntax.BINDINGS, "as_pattern", "export_statement", "keyed_element"]):
            target, value = _sides(node)
            if value is None:
                continue
            if target is None or syntax.text(target) == "module.exports":
                found["default"].append(Binding(node, value))
            elif accessed := syntax.access(target):
                found[f".{accessed[1]}"].append(Binding(node, value))
            elif node.type == "keyed_element" or target.type in ("instance_variable", "property_identifier"):
                found[f".{syntax.bare(target)}"].append(Binding(node, value))
            else:
                for name, keys in syntax.declared_names(target).items():
                    found[name].append(Binding(node, value, keys))
        return dict(found)

    @cached_property
    def mixin_lists(self) -> list[tuple[Node, Node]]:
        """The options of each Vue component that has mixins, and what it lists."""
        pairs = ((node.parent, syntax.pair(node)) for node in self.of_types(["pair"]))
        return [
            (options, pair[1])
            for options, pair in pairs
            if options and pair and pair[0] in ("mixins", "extends")
        ]

    def defined_at(self, line: int, name: str) -> Binding | None:
        """The value, or the function, that the index has an item for at this line."""
        name = name.lstrip("@#$")
        for each in self.bindings.get(name, []) + self.bindings.get(f".{name}", []):
            if each.statement.start_point[0] < line <= each.value.start_point[0] + 1:
                return each
        for node, named in self._named_by_line.get(line, ()):
            if name in syntax.text(named):
                return Binding(node, syntax.field(node, "value") or node if node.type == "pair" else node)
        return None

    @cached_property
    def _named_by_line(self) -> dict[int, list[tuple[Node, Node]]]:
        found = defaultdict(list)
        for node in self.of_types([*syntax.FUNCTIONS, "pair"]):
            if named := syntax.field(node, "name", "key", "declarator"):
                found[named.start_point[0] + 1].append((node, named))
        return dict(found)


@dataclass(frozen=True)
class Candidates:
    """Files that are parsed as they are reached, so that a large project's trees are never all in memory."""

    project: Project
    paths: list[str]

    def __iter__(self) -> Iterator[Source]:
        return filter(None, map(self.project.source, self.paths))

    def matching(self, pattern: str) -> Candidates:
        """Those whose text has this pattern, which is far quicker to see than what is in a tree."""
        texts = ((path, "\n".join(self.project.lines(path))) for path in self.paths)
        return Candidates(self.project, [path for path, text in texts if re.search(pattern, text)])

    def in_folder(self, folder: str) -> Candidates:
        return Candidates(self.project, [path for path in self.paths if path.rpartition("/")[0] == folder])

    def __bool__(self) -> bool:
        return any(self)

    def __and__(self, other: Candidates) -> Candidates:
        return Candidates(self.project, sorted(set(self.paths) & set(other.paths)))

    def __add__(self, other: Candidates) -> Candidates:
        return Candidates(self.project, list(dict.fromkeys(self.paths + other.paths)))


def _sides(node: Node) -> tuple[Node | None, Node | None]:
    inner = syntax.parts(node)
    if node.type == "export_statement":
        return None, syntax.field(node, "value")
    if len(inner) < 2:
        return None, None
    if node.type == "as_pattern":
        return inner[-1], inner[0]
    target_field, value_field = syntax.BINDINGS.get(node.type, ("", ""))
    target, value = syntax.field(node, target_field) or inner[0], syntax.field(node, value_field)
    if node.type.startswith("augmented"):
        value = node  # read as the sum of its sides
    elif value is None and (not value_field or any(child.type == "=" for child in node.children)):
        value = inner[-1]
    return (syntax.parts(target) or [target])[0] if target.type == "expression_list" else target, value


class Project(Protocol):
    """The index, as far as the bridges need it. Tests are never among the sources that it finds."""

    def surveyed(self, halves_in: Callable[[Project], Iterable[_Half]]) -> list[_Half]:
        """What one framework or client finds, which may be known from before an edit elsewhere."""
        ...

    def source(self, path: str) -> Source | None: ...

    def paths(self, *endings: str) -> list[str]:
        """Of the source files that end so. An ending that starts with a slash can be a whole path too."""
        ...

    def calling(self, family: str, names: Iterable[str]) -> Candidates:
        """The files with a call, a decorator or an annotation of one of these names."""
        ...

    def mentioning(self, family: str, words: Iterable[str]) -> Candidates:
        """At least the files that hold one of these identifiers."""
        ...

    def has_time_for(self, source: Source) -> bool:
        """False once a file has had its share of time: values can branch without end."""
        ...

    def values_of(self, expr: Expr) -> list[Expr]:
        """`expr.values()`, remembered for a while."""
        ...

    def lines(self, path: str) -> list[str]: ...

    def documents(self, ending: str) -> dict[str, str]:
        """The text of the watched files that are not source, such as manifests and OpenAPI files."""
        ...

    def definitions(self, source: Source, line: int, chain: facts.Chain) -> list[tuple[Place, str]]:
        """Where the items are that a dotted name can mean at this line, and their own names."""
        ...

    def target(self, source: Source, call: facts.Call) -> tuple[Place, str] | None:
        """The item of ours that a call certainly calls."""
        ...

    def callers(self, place: Place) -> list[Place]:
        """The calls of the function whose name is at this line."""
        ...

    def is_overridden(self, source: Source, line: int, name: str) -> bool:
        """Whether a subclass of the class around this line defines a member of this name."""
        ...

    def receiver_types(self, source: Source, call: facts.Call) -> list[str]:
        """The names of the library types that a call's receiver is declared to be, or to derive from."""
        ...
