"""Who calls by C's conventions: ctypes, cffi, P/Invoke, cgo and JNI."""

import re
from collections.abc import Iterator
from itertools import chain

from .. import syntax
from ..expressions import Expr, annotations_in
from ..halves import Place
from ..source import Candidates, Project
from ..strings import literal
from .halves import JNI, C, Import, NativeProject

CGO = "C"  # the package through which Go sees all of C
_LOADERS = frozenset({"CDLL", "WinDLL", "OleDLL", "PyDLL", "LoadLibrary", "load_library", "dlopen"})
_LOADING_OBJECTS = frozenset({"cdll", "windll", "oledll"})  # each member is the library of that name
_PINVOKE = frozenset({"DllImport", "DllImportAttribute", "LibraryImport"})
_CGO_OWN = re.compile(
    r"CString|CBytes|Go(?:StringN?|Bytes)|[su]?(?:char|short|int|long|longlong)|float|double|bool|\w+_t"
    r"|(?:struct|union|enum)_\w+"
)
_LIBRARY_FILE = re.compile(r"^(?:.*[/\\])?(?:lib(?=\w))?|\.(?:so|dll|dylib|drv)\b.*", re.IGNORECASE)
# A path's pieces are often chosen by platform, as in `{"win32": ""}.get(sys.platform, "lib")`.
_NO_NAMES = frozenset({"", "lib", "win32", "windows", "nt", "darwin", "linux"})
_MAX_STEPS_TO_A_NAME = 3


def imports(project: NativeProject) -> Iterator[Import]:
    yield from _python(project)
    yield from _pinvoke(project)
    yield from _cgo(project)
    yield from _jni(project)


def library_name(path: str) -> str:
    """`./build/libfast.so.1` is `fast`."""
    return _LIBRARY_FILE.sub("", path)


def _python(project: Project) -> Iterator[Import]:
    loading = [
        source
        for source in project.mentioning("python", {*_LOADERS, *_LOADING_OBJECTS, "ffi"})
        if source.imports("ctypes", "ffi") or any(each.name == "ffi" for each in source.facts.imports)
    ]
    # Following every object would be slow, so only those are followed that bear a library's name.
    holders = {
        name.lstrip(".")
        for source in loading
        for name, bindings in source.bindings.items()
        if any(_loaded(Expr(project, source, each.value)) is not None for each in bindings)
    }
    loaders = Candidates(project, [each.path for each in loading])
    for source in loaders + project.mentioning("python", holders):
        for node in source.of_types(["attribute"]):
            holder, name = syntax.access(node) or (node, "_")
            steps = syntax.text(holder).split(".")
            may_hold = steps[-1] in holders | {"lib"} or holder.type == "call" or _LOADING_OBJECTS & {*steps}
            if name.startswith("_") or not may_hold:
                continue
            function = Expr(project, source, node)
            library = _loaded(function.at(holder))
            is_called = node.parent is not None and node.parent.type == "call"
            # With cffi, a member that is not called may be a constant.
            is_declared = syntax.text(node.parent).endswith((".argtypes", ".restype"))
            if library is not None:
                uses = (function.place,) * is_called
                yield Import(C, name, function.place, library, uses=uses, is_certain=is_called or is_declared)


def _loaded(expr: Expr) -> str | None:
    """The name of the library that this holds, which is empty if it cannot be known."""
    for value in expr.values():
        if value.call and value.call.name in _LOADERS:
            return _spelled_library(value.call.argument(0, "name"))
        holder, name = syntax.access(value.node) or (None, "")
        if syntax.text(holder).rpartition(".")[2] in _LOADING_OBJECTS and name not in _LOADERS:
            return name
    if expr.written == "lib":  # a module that cffi has compiled offers just `ffi` and `lib`
        imported = expr.source.facts.imports
        with_ffi = {each.module for each in imported if each.name == "ffi"}
        return next(
            (each.module for each in imported if each.name == "lib" and each.module in with_ffi), None
        )
    return None


def _spelled_library(path: Expr | None, steps: int = _MAX_STEPS_TO_A_NAME) -> str:
    """However a path is put together, the file's name is the last text in it."""
    for value in path.values() if path and steps else ():
        if value.written == "None":
            return "c"  # the process itself
        nodes = [value.node, *syntax.descendants(value.node)][::-1]
        spelled = (library_name(syntax.text(each)) for each in nodes if each.type in syntax.STRING_TEXT)
        named = (_spelled_library(value.at(each), steps - 1) for each in nodes if each.type == "identifier")
        if name := next((each for each in chain(spelled, named) if each.lower() not in _NO_NAMES), ""):
            return name
    return ""


def _pinvoke(project: Project) -> Iterator[Import]:
    for source in project.calling("csharp", _PINVOKE):
        for number, attributes in annotations_in(project, source).items():
            for attribute in attributes:
                if number is None or attribute.name not in _PINVOKE:
                    continue
                method, entry = source.facts.items[number], attribute.argument(None, "EntryPoint")
                place, library = Place(source.path, method.line), attribute.argument(0)
                name = literal(entry) or method.name
                is_certain = not entry or name != method.name or method.name in entry.written
                spelled = library_name(literal(library) or (library.written if library else ""))
                yield Import(C, name, place, spelled, uses=(place,), is_certain=is_certain)


def _cgo(project: NativeProject) -> Iterator[Import]:
    for source in project.importing("go", CGO):
        for call in source.facts.calls:
            if call.receiver == (CGO,) and not _CGO_OWN.fullmatch(call.name):
                place = Place(source.path, call.line)
                yield Import(C, call.name, place, CGO, is_ours=False, uses=(place,))


def _jni(project: Project) -> Iterator[Import]:
    for source in project.mentioning("java", ["native"]):
        lines = {
            named.start_point[0] + 1
            for method in source.of_types(["method_declaration"])
            if any(word.type == "native" for word in method.children[0].children)
            and (named := syntax.field(method, "name"))
        }
        is_jna = source.imports("com.sun.jna")  # which binds native methods to plain C functions
        for item in source.facts.items:
            if item.kind == "method" and item.line in lines:
                place = Place(source.path, item.line)
                owner = ".".join(filter(None, (item.namespace, item.owner.replace(".", "$"))))
                kind, name = (C, item.name) if is_jna else (JNI, mangled(f"Java.{owner}.{item.name}"))
                yield Import(kind, name, place, owner, uses=(place,))


def mangled(dotted: str) -> str:
    escaped = re.sub(r"[^A-Za-z0-9.]", lambda m: "_1" if m[0] == "_" else f"_0{ord(m[0]):04x}", dotted)
    return escaped.replace(".", "_")
