"""A short guide to the workspace, in a marked block of the file that agents read first."""

from pathlib import Path

from ...code.catalog import Catalog
from ...core.budget import counted
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...install.edits import marked_block
from ...reports.commands import commands_in
from .. import architecture
from ..context import Context

_BEGIN, _END = "<!-- cortex_docs:begin -->", "<!-- cortex_docs:end -->"
_USUAL_FILES = ("CLAUDE.md", "AGENTS.md")
_COMMANDS, _ENTRY_POINTS, _MODULES, _USED, _HUBS = 16, 6, 12, 3, 6


def _code(name: str) -> str:
    """A file's or a script's name is a stranger's text, in a file that is read as instructions."""
    return f"`{' '.join(name.replace('`', ' ').replace('-->', ' ').split())}`"


def _module(name: str) -> str:
    return "the top folder" if name == "." else _code(name)


def _sections(context: Context, *, with_graph: bool) -> dict[str, list[str]]:
    def read(catalog: Catalog) -> Data:
        overview = architecture.overview(catalog)
        programs = [path for path in overview["entry_points"] if architecture.starts_a_program(catalog, path)]
        paths = context.index.all_paths(catalog.snapshot.roots)
        return overview | {"programs": programs, "commands": commands_in(paths, catalog.snapshot.lines_at)}

    found = context.from_code(read)

    def module_line(module: Data) -> str:
        used = [_module(name) for name in module["uses"]][:_USED] if with_graph else []
        line = f"{_module(module['name'])}: {counted(module['files'], 'file')}"
        return f"{line}; uses {', '.join(used)}" if used else line

    hubs = [
        f"{_code(e['file'])} ({e['used_by']})"
        for e in found["hubs"][:_HUBS]
        if with_graph and e["used_by"] > 1
    ]
    return {
        "Commands": [_code(each) for each in found["commands"][:_COMMANDS]],
        "Entry points": [_code(each) for each in found["programs"][:_ENTRY_POINTS]],
        "Structure": [module_line(each) for each in found["modules"][:_MODULES]],
        "Most imported": [", ".join(hubs)] if hubs else [],
    }


@operation(
    lambda data, _room: str(data["text"]) if data["file"] == "-" else f"{data['outcome']} {data['file']}",
    output=Param("Default: CLAUDE.md, or AGENTS.md if only that exists; - prints it"),
    no_graph=Param("Leave out who imports what", "boolean"),
)
def docs(context: Context, output: str = "", no_graph: bool = False) -> Data:
    """Write the commands, entry points and structure into a marked block. Your own text stays."""
    sections = {name: lines for name, lines in _sections(context, with_graph=not no_graph).items() if lines}
    if not sections:
        raise Misuse(f"There is no code or manifest in {context.workspace.root} to describe.")
    parts = [
        "\n".join([f"## {name}\n", *(f"- {line}" for line in lines)]) for name, lines in sections.items()
    ]
    text = "\n\n".join(["<!-- `cortex docs` writes this block anew. -->", *parts])
    if output == "-":
        return {"file": output, "text": text}
    root = Path(context.workspace.root)
    usual = next((root / name for name in _USUAL_FILES if (root / name).exists()), root / _USUAL_FILES[0])
    path = Path(output).absolute() if output else usual
    outcome = marked_block(path, _BEGIN, _END, text).apply(
        within=root if path.is_relative_to(root) else None, dry_run=False
    )
    return {"file": output or usual.name, "outcome": outcome, "text": text}
