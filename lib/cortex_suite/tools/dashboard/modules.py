"""The module map: the whole workspace's, or one folder's."""

from collections import Counter

from ...core.operations import Data, Param, operation
from .. import architecture
from ..context import Context
from .shared import as_json

_MOST_MODULES = 36
_MOST_HUBS = 10
_MOST_CYCLES = 20


def _module_of(path: str, modules: set[str]) -> str:
    """The innermost that holds it."""
    while path and path not in modules:
        path = path.rpartition("/")[0]
    return path or "."


@operation(as_json, folder=Param("Map what is directly in this folder"))
def view_modules(context: Context, folder: str = "") -> Data:
    """Modules and what each uses, with their hubs and import cycles."""
    whole = architecture.analyze_architecture.run(context)
    edges = [(each["from"], each["to"]) for each in whole["edges"]]
    prefix = f"{folder.strip('/')}/" if folder else ""
    every = {*whole["orphans"], *(path for edge in edges for path in edge)}
    files = {path for path in every if path.startswith(prefix)}
    if folder:
        names = {prefix + path.removeprefix(prefix).partition("/")[0] for path in files}
    else:
        names = {each["name"] for each in whole["modules"]}
    module_of = {path: _module_of(path, names) for path in sorted(files)}
    sizes = Counter(module_of.values())
    used_by = Counter(target for _, target in edges if target in files)
    between = Counter((module_of[a], module_of[b]) for a, b in edges if a in files and b in files)
    cycles = [each for each in whole["cycles"] if not files.isdisjoint(each["files"])]
    tangled = Counter(module_of[path] for each in cycles for path in each["files"] if path in files)
    weights = sizes + Counter(module_of[target] for _, target in edges if target in files)
    shown = {name for name, _ in weights.most_common(_MOST_MODULES)}
    return {
        "files": len(files),
        "tests": whole["tests"],
        "modules": [
            {"name": name, "files": sizes[name], "in_cycles": tangled[name], "is_file": name in files}
            for name in sorted(shown)
        ],
        "left_out": len(sizes) - len(shown),
        "uses": [
            {"source": source, "target": target, "weight": weight}
            for (source, target), weight in sorted(between.items())
            if source != target and {source, target} <= shown
        ],
        "hubs": [{"file": path, "used_by": count} for path, count in used_by.most_common(_MOST_HUBS)],
        "cycles": [each | {"files": len(each["files"])} for each in cycles[:_MOST_CYCLES]],
        "cycle_count": len(cycles),
        "notes": whole["notes"],
    }
