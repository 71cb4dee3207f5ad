"""What C, C++ and Go offer by C's conventions. Rust's share is read with its other attributes."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.words import words
from ...languages import facts
from .. import syntax
from ..halves import Place
from ..source import Candidates, Project, Source
from .c_imports import CGO
from .halves import JNI, C, Export, Import, NativeProject

_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_PASTED_PREFIX = re.compile(r"\b(\w{3,}+)\s*+##")
_GO_EXPORT = re.compile(r"//export (\w+)")


def sources_for(project: Project, imports: list[Import]) -> Candidates:
    """Any C function can be imported, so only the files are read that may hold one that is."""
    words = {each.name for each in imports}
    if any(each.kind == JNI for each in imports):
        words |= {"JNIEXPORT", "JNIEnv", "JNINativeMethod"}
    return project.mentioning("cpp", words)


def exports(project: NativeProject, sources: Candidates, imports: list[Import]) -> Iterator[Export]:
    for source in sources:
        yield from _of_c(source)
        yield from _suspected(source, imports)
        yield from _of_macros(project, source, imports)
    for source in project.importing("go", CGO):
        for comment in source.of_types(["comment"]):
            following = comment.next_named_sibling
            if following and (marked := _GO_EXPORT.match(syntax.text(comment))):
                yield Export(C, marked[1], Place(source.path, following.start_point[0] + 1))


def _of_c(source: Source) -> Iterator[Export]:
    library = posixpath.basename(source.path).partition(".")[0]
    blocks = source.of_types(["linkage_specification"])
    for item in _functions(source):
        # cgo compiles a header into the package, so it sees even what is static there.
        is_visible = item.visibility == "public" or source.path.endswith(_HEADERS)
        if is_visible and "declaration" not in item.traits:
            kind = JNI if item.name.startswith("Java_") else C
            is_marked = any(each.start_point[0] < item.line <= each.end_point[0] + 1 for each in blocks)
            yield Export(kind, item.name, Place(source.path, item.line), library, kind == JNI or is_marked)


def _suspected(source: Source, imports: list[Import]) -> Iterator[Export]:
    """Imported names that a macro, a variable, a table of natives or an unparsed stretch may stand for."""
    names = {each.name: each.name for each in imports}
    registering = b"JNINativeMethod" in (source.root.text or b"")
    if registering:
        methods = (each for each in imports if each.kind == JNI)
        names |= {re.split(r"_(?![01])", each.name)[-1].replace("_1", "_"): each.name for each in methods}
    functions = {item.name for item in _functions(source)}
    for node in source.of_types(["identifier", "type_identifier", *["string_content"] * registering]):
        if (word := syntax.text(node)) in names and word not in functions:
            yield Export.suspected(names[word], Place(source.path, node.start_point[0] + 1))


def _of_macros(project: NativeProject, source: Source, imports: list[Import]) -> Iterator[Export]:
    """Imported names that a macro spells, or may put together as `geo_ ## name` does."""
    macros = [item for item in source.facts.items if item.kind == "macro"]
    lines = project.lines(source.path) if macros else []  # directives are not in the syntax tree
    for macro in macros:
        text = "\n".join(lines[macro.first_line - 1 : macro.last_line])
        spelled, prefixes = set(words(text)), tuple(_PASTED_PREFIX.findall(text))
        for each in imports:
            if each.name in spelled or each.name.startswith(prefixes):
                yield Export.suspected(each.name, Place(source.path, macro.line))


def by_header(imports: list[Import], sources: Candidates) -> list[Import]:
    """cgo names no library, so the header of ours that declares a function stands for one."""
    headers = {
        item.name: source.path
        for source in sources
        for item in _functions(source)
        if source.path.endswith(_HEADERS)
    }
    return [
        replace(each, library=headers[each.name], is_ours=None)
        if each.library == CGO and each.name in headers
        else each
        for each in imports
    ]


def _functions(source: Source) -> list[facts.Item]:
    return [item for item in source.facts.items if item.kind == "function" and not item.owner]
