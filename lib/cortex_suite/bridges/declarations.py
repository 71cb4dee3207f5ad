"""Annotated types and their members, which is how Java and C# declare routes and clients."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..languages.facts import Item
from .expressions import Call, annotations_in
from .halves import Place
from .source import Candidates, Project, Source


@dataclass(frozen=True)
class Declaration:
    """A class, an interface or a method, with its annotations."""

    place: Place
    item: Item = field(compare=False)
    project: Project = field(compare=False)
    source: Source = field(compare=False)
    annotations: list[Call] = field(compare=False)
    methods: list[Declaration] = field(compare=False)

    @property
    def is_concrete(self) -> bool:
        return self.item.kind == "class" and "abstract" not in self.item.traits

    def annotated(self, *names: str) -> list[Call]:
        return [each for each in self.annotations if each.name.removesuffix("Attribute") in names]

    def inherited(self, *names: str) -> list[Call]:
        """These annotations, of the nearest type that has any."""
        return next(filter(None, (each.annotated(*names) for each in self.lineage())), [])

    def lineage(self) -> list[Declaration]:
        """Itself and those of our types that it derives from, the nearest first."""
        found = [self]
        for known in found:
            bases = (base for written in known.item.bases for base in known.types_named(written))
            found += [base for base in bases if base not in found]
        return found

    def overrides(self) -> list[list[Declaration]]:
        """Each method that it has or inherits, followed by those that the method overrides."""
        found: dict[tuple[str, int, int], list[Declaration]] = {}
        for owner in self.lineage():
            shapes = [(each.item.name, len(each.item.parameters)) for each in owner.methods]
            for position, method in enumerate(owner.methods):
                # A generic base spells its parameters' types otherwise, so overloads pair up in order.
                overload = shapes[:position].count(shapes[position])
                found.setdefault((*shapes[position], overload), []).append(method)
        return list(found.values())

    def types_named(self, written: str) -> list[Declaration]:
        chain = tuple(written.partition("<")[0].split("."))
        places = self.project.definitions(self.source, self.item.line, chain)
        sources = Candidates(self.project, list(dict.fromkeys(place.file for place, _ in places)))
        return [each for each in types_in(self.project, sources) if each.item.name == chain[-1]]


def types_in(project: Project, sources: Iterable[Source]) -> Iterator[Declaration]:
    for source in sources:
        annotations = annotations_in(project, source)
        types: dict[int | None, Declaration] = {}
        for item in source.facts.items:
            place = Place(source.path, item.line)
            declared = Declaration(place, item, project, source, annotations.get(item.number, []), [])
            if item.kind in ("class", "interface"):
                types[item.number] = declared
            elif item.kind == "method" and item.parent in types:
                types[item.parent].methods.append(declared)
        yield from types.values()


def concrete_classes(project: Project, family: str, sources: Candidates) -> Iterator[Declaration]:
    """Those in these files, and those that may derive from an interface or an abstract class there."""
    bases = [each.item.name for each in types_in(project, sources) if not each.is_concrete]
    candidates = types_in(project, sources + project.mentioning(family, bases))
    return (each for each in candidates if each.is_concrete)
