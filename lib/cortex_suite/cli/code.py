"""Commands about the code and its index."""

import sys

from ..code.roots import Sources
from ..core.commands import Arguments, Program
from ..tools import analysis
from ..tools.economy import guide
from .shared import context_of, given_to, offer, show, show_answer, show_text, takes_roots


def graph(arguments: Arguments) -> None:
    view = "mermaid" if arguments.mermaid else "full" if arguments.analyze else "brief"
    given = {name: getattr(arguments, name) for name in ("focus", "entry", "depth")}
    show_answer(arguments, "analyze_architecture", given | {"view": view, "max_chars": sys.maxsize})


def search(arguments: Arguments) -> None:
    if arguments.pattern in ("init", "refresh"):
        print(
            f"The index is always fresh, and needs no {arguments.pattern}. Searching for that word.",
            file=sys.stderr,
        )
    given = {
        "pattern": arguments.pattern,
        "fixed": True,
        "ignore_case": True,
        "glob": arguments.glob,
        "path": arguments.path,
        "limit": arguments.limit,
    }
    show_answer(arguments, "search_code", given)


def refresh(arguments: Arguments) -> None:
    context = context_of(arguments)
    if arguments.anew and not arguments.sources:  # one root alone is no reason to start over
        context.index.discard()
    data = context.from_code(
        lambda catalog: {"files": len(catalog.snapshot.files), "skipped": len(catalog.snapshot.skipped)}
    )
    data["parsed"] = len(context.index.parsed)
    text = "{files:,} indexed, {parsed:,} parsed now, {skipped:,} skipped".format(**data)
    show_text(arguments, data, text)


def manifest(arguments: Arguments) -> None:
    place = context_of(arguments).workspace
    targets = [
        {"source": place.relative(root.path), "name": root.name, "scope": root.origin}
        for root in Sources().roots(place)[0]
    ]
    rows = "\n".join("\t".join(target.values()) for target in targets)
    show_text(arguments, {"targets": targets}, rows)


def analyze(arguments: Arguments) -> None:
    operation = analysis.analyze
    given = given_to(operation, arguments)
    data = operation.run(
        context_of(arguments), **given, output=arguments.output, output_as_json=arguments.format == "json"
    )
    show(arguments, data, operation.render)


def add_commands(program: Program) -> None:
    analyzing = program.command(
        "analyze", "grade the code and list what to mend", "cortex analyze --changed main", analyze
    )
    analyzing.takes_params(
        {name: param for name, param in analysis.analyze.params.items() if name != "changed"}
    )
    analyzing.option(
        "--changed", nargs="?", const="HEAD~1", metavar="REF", help="only what changed since REF, or HEAD~1"
    )
    analyzing.option("-o", "--output", metavar="FILE", help="also write the whole report there")
    drawing = program.command(
        "graph", "show modules, hubs, entry points and orphans", "cortex graph --analyze", graph
    )
    drawing.flag("--analyze", "communities and cycles too")
    drawing.flag("--mermaid", "print a Mermaid diagram")
    drawing.option("--focus", metavar="TEXT", help="the files with this in their path, and their neighbours")
    drawing.option("--entry", metavar="FILE", help="the files that this one reaches")
    drawing.option("--depth", type=int, help="how many steps to follow from --focus or --entry")
    searching = program.command(
        "search", "find text in the code, by enclosing item", "cortex search retry --glob '*.py'", search
    )
    searching.option("pattern", metavar="query")
    searching.option("--glob")
    searching.option("--path", help="only in this file or folder")
    searching.option(
        "--max", "--limit", dest="limit", type=int, default=10, help="matches to show (default: 10)"
    )
    refreshing = program.command("refresh", "bring the index up to date", "cortex refresh", refresh)
    refreshing.parser.set_defaults(anew=False)
    indexing = program.command("index", "build the index anew", "cortex index", refresh)
    indexing.parser.set_defaults(anew=True)
    takes_roots(indexing)
    program.command("manifest", "print each root's source, name and scope", "cortex manifest", manifest)
    offer(program, "docs", guide.docs, short={"output": "-o"})
