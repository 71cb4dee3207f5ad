"""The shape of the code base: modules, communities, hubs, cycles, entry points and orphans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..code.catalog import Catalog
from ..code.graph import shapes
from ..code.graph.files import FileGraph, file_graph
from ..core.budget import counted, fit
from ..core.errors import Misuse
from ..core.operations import Data, Param, operation
from .context import Context
from .describe import some

_MAX_MODULES = 24
_HUBS = 10
_START_AT_MAIN = ("go", "rust", "java", "csharp", "cpp")
_MAX_DRAWN_EDGES = 80
_PROJECT = Param("Accepted; a workspace is one project", listed=False)


def _modules(paths: Iterable[str]) -> dict[str, str]:
    """Each file's module: the largest folder is split into its subfolders while few enough result."""
    module_of = dict.fromkeys(paths, "")
    whole: set[str] = set()
    while splittable := [name for name, _ in Counter(module_of.values()).most_common() if name not in whole]:
        name = splittable[0]
        inner = {
            path: path[: path.find("/", len(name)) + 1] or name
            for path, own in module_of.items()
            if own == name
        }
        whole.add(name)
        if len(set((module_of | inner).values())) <= _MAX_MODULES or not name:
            module_of |= inner
    return {path: name.rstrip("/") or "." for path, name in module_of.items()}


def _cycles(graph: FileGraph, among: Iterable[str]) -> list[Data]:
    found, wanted = [], set(among)
    for knot in shapes.knots(graph.eager):
        if wanted.intersection(knot):
            cycle, left = shapes.best_cut(knot, graph.eager, graph.edges)
            cut = {
                "file": cycle[0],
                "line": graph.eager[cycle[0]][cycle[1]],
                "imports": cycle[1],
                "files_left": left,
            }
            found.append({"files": knot, "cycle": cycle, "cut": cut})
    return found


def _cycle_lines(cycles: list[Data]) -> list[str]:
    lines = [f"{counted(len(cycles), 'import cycle')}:" if cycles else "No import cycles."]
    for each in cycles:
        cut = each["cut"]
        left = f", which leaves {cut['files_left']} in cycles" if cut["files_left"] else ""
        shortest = " → ".join(each["cycle"])
        lines.append(f"  {len(each['files'])} files: {shortest}\n    cut {cut['file']}:{cut['line']}{left}")
    return lines


def _around(graph: FileGraph, focus: str, entry: str, depth: int | None) -> list[str]:
    """All files, or those that match `focus` with their neighbours, or those that `entry` reaches."""
    if not (focus or entry):
        return list(graph.edges)
    wanted = (entry or focus).replace("\\", "/").removeprefix("./")
    chosen = (
        {wanted}
        if wanted in graph.edges
        else {path for path in graph.edges if wanted.lower() in path.lower()}
    )
    if not chosen:
        raise Misuse(f"No indexed file outside the tests has {wanted[:80]!r} in its path.")
    for _ in range(min(depth or (len(graph.edges) if entry else 1), len(graph.edges))):
        near = {target for path in chosen for target in graph.edges[path]}
        near |= {
            path for path, targets in graph.edges.items() if not entry and not chosen.isdisjoint(targets)
        }
        if near <= chosen:
            break
        chosen |= near
    return sorted(chosen)


def _mermaid(edges: Mapping[str, Counter[str]]) -> str:
    weighted = [
        (weight, source, target) for source, targets in edges.items() for target, weight in targets.items()
    ]
    drawn = sorted(weighted, key=lambda edge: (-edge[0], edge))[:_MAX_DRAWN_EDGES]
    names = sorted({name for edge in drawn for name in edge[1:]} or edges)
    labels = ("".join(c if c.isalnum() or c in "/._- " else f"#{ord(c)};" for c in name) for name in names)
    lines = ["graph LR", *(f'  n{number}["{label}"]' for number, label in enumerate(labels))]
    lines += [
        f"  n{names.index(source)} -->|{weight}| n{names.index(target)}" for weight, source, target in drawn
    ]
    return "\n".join(
        lines
        + [f"  %% {len(weighted) - len(drawn)} lighter edges are left out"] * (len(drawn) < len(weighted))
    )


def overview(catalog: Catalog, focus: str = "", entry: str = "", depth: int | None = None) -> Data:
    graph = file_graph(catalog)
    paths = _around(graph, focus, entry, depth)
    inside = set(paths)
    edges = {path: Counter({to: n for to, n in graph.edges[path].items() if to in inside}) for path in paths}
    used_by = Counter(target for targets in graph.edges.values() for target in sorted(targets))
    is_narrow = len(paths) <= _MAX_MODULES and bool(focus or entry or len(set(_modules(paths).values())) == 1)
    module_of = {path: path for path in paths} if is_narrow else _modules(paths)
    between: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, targets in edges.items():
        between[module_of[source]].update(
            module_of[to] for to in targets if module_of[to] != module_of[source]
        )
    sizes = Counter(module_of.values())
    entries = [
        path for path in paths if graph.edges[path] and _is_an_entry(catalog, graph, path, used_by[path])
    ]
    return {
        "files": len(paths),
        "tests": len(catalog.snapshot.files) - len(graph.edges),
        "edges": [
            {"from": source, "to": to, "weight": n}
            for source in paths
            for to, n in sorted(edges[source].items())
        ],
        "modules": [
            {"name": name, "files": n, "uses": dict(between[name].most_common())}
            for name, n in sizes.most_common()
        ],
        "communities": [
            {"hub": max(group, key=used_by.__getitem__), "files": group}
            for group in shapes.communities(edges)
        ],
        "hubs": [{"file": path, "used_by": n} for path, n in used_by.most_common() if path in inside][:_HUBS],
        "cycles": _cycles(graph, paths),
        "entry_points": sorted(
            entries, key=lambda path: (not starts_a_program(catalog, path), -len(graph.edges[path]))
        ),
        "orphans": [
            p
            for p in paths
            if not (graph.edges[p] or used_by[p]) and catalog.snapshot.items_in(catalog.snapshot.files[p])
        ],
        "mermaid": _mermaid(between),
    }


def _is_an_entry(catalog: Catalog, graph: FileGraph, path: str, users: int) -> bool:
    """Where a compiler starts the program at `main`, that file's neighbours may well use it."""
    has_compiled_main = catalog.snapshot.files[path].family in _START_AT_MAIN and _has_main(catalog, path)
    return has_compiled_main or not (users or path in graph.parts)


def _has_main(catalog: Catalog, path: str) -> bool:
    return any(
        each.name in ("main", "Main") for each in catalog.snapshot.items_in(catalog.snapshot.files[path])
    )


def starts_a_program(catalog: Catalog, path: str) -> bool:
    return _has_main(catalog, path) or path.rpartition("/")[2].partition(".")[0].strip("_") in (
        "main",
        "index",
        "app",
        "server",
        "cli",
    )


def render_overview(data: Data, room: int) -> str:
    if data["view"] == "mermaid":
        return str(data["mermaid"])
    modules = ["Modules, and what each uses most:"]
    for each in data["modules"]:
        uses = some([f"{name} {weight}" for name, weight in each["uses"].items()], 4)
        modules.append(
            f"  {each['name']}"
            + f" ({each['files']} files)" * (each["files"] > 1)
            + f" → {uses}" * bool(uses)
        )
    communities = ["Communities:"]
    for each in data["communities"][:8]:
        folders = Counter(path.rpartition("/")[0] or "." for path in each["files"])
        commonest = some([folder for folder, _ in folders.most_common()], 3)
        communities.append(f"  {len(each['files'])} files around {each['hub']}, in {commonest}")
    dependencies = counted(len(data["edges"]), "dependency", "dependencies")
    hubs = ", ".join(f"{hub['file']} {hub['used_by']}" for hub in data["hubs"])
    tests = counted(data["tests"], "test file")
    sections = [
        [f"{counted(data['files'], 'file')} and {dependencies}; {tests} left out"],
        [f"Hubs, by how many files use them: {hubs or 'none'}"],
        [f"Entry points: {some(data['entry_points'], 8) or 'none'}"],
        [f"Orphans (check find_references before deleting): {some(data['orphans'], 8) or 'none'}"],
        ["Not seen: what a framework, a build tool or reflection loads."] * bool(data["orphans"]),
        modules,
        communities if data["view"] == "full" and len(communities) > 2 else [],
        _cycle_lines(data["cycles"]) if data["view"] == "full" else [],
    ]
    return fit([line for section in sections for line in section], room, "lines", "narrow with focus")


@operation(
    render_overview,
    focus=Param("Part of a path: those files and their neighbours"),
    entry=Param("A file: what it reaches"),
    depth=Param(type="integer"),
    view=Param(choices=("full", "brief", "mermaid")),
    project=_PROJECT,
)
def analyze_architecture(
    context: Context,
    focus: str = "",
    entry: str = "",
    depth: int | None = None,
    view: str = "full",
    project: str = "",
) -> Data:
    """Modules and communities, hubs, import cycles with the edge to cut, entry points and orphans."""
    return context.from_code(lambda catalog: overview(catalog, focus, entry, depth) | {"view": view})


@operation(lambda data, room: fit(_cycle_lines(data["cycles"]), room, "cycles"), project=_PROJECT)
def detect_cycles(context: Context, project: str = "") -> Data:
    """The import cycles, each with the one import whose removal frees the most files."""

    def answer(catalog: Catalog) -> Data:
        graph = file_graph(catalog)
        return {"cycles": _cycles(graph, graph.edges)}

    return context.from_code(answer)
