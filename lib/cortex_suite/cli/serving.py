"""Commands that a host or another program runs."""

import os
import runpy
import sys

from ..core.commands import Arguments, Program, tool_arguments
from ..launch import shipped
from ..tools import toolboxes
from .shared import context_of, takes_roots


def call(arguments: Arguments) -> None:
    toolbox = toolboxes.cortex(context_of(arguments, "agent")).for_a_command()
    print(toolbox.call(arguments.tool, tool_arguments(arguments)))


def serve(arguments: Arguments) -> None:
    from ..install.upgrade import keep_hooks_current

    if arguments.server == "cortex":
        keep_hooks_current(context_of(arguments).workspace)
    usual = "suite" if os.path.basename(arguments.db or "") == "memory.db" else "core"
    toolboxes.serve(arguments.server, context_of(arguments, "agent"), arguments.tools or usual)


def hook(arguments: Arguments) -> None:
    sys.argv[1:] = [*filter(None, [arguments.event]), "--host", arguments.host]
    runpy.run_path(shipped("bin", "cortex-hook"), run_name="__main__")


def add_commands(program: Program) -> None:
    serving = program.command(
        "serve", "run the MCP server on standard input and output", "cortex serve", serve
    )
    serving.takes_toolsets(
        "suite, observations, economy, decisions, cxlink, history, code, graph", default=None
    )
    serving.option("--prefs", metavar="FILE", help="instead of .cortex/prefs.toml")
    takes_roots(serving)
    serving.parser.set_defaults(server="cortex")
    serving = program.command(
        "graphify-serve", "an MCP server with the graph tools", "cortex graphify-serve", serve
    )
    serving.parser.set_defaults(server="graphify", tools="graph")
    for unused in ("--graph", "--graphify"):
        serving.option(unused, help="accepted; the graph comes from our own index")
    serving = program.command(
        "mcp:server", "an MCP server with the economy tools", "cortex mcp:server", serve
    )
    serving.parser.set_defaults(server="cortex", tools="economy")
    program.command(
        "call", "call one tool", """cortex call recall '{"topic": "prices"}' --json""", call
    ).takes_tool_call()
    hooking = program.command(
        "hook", "as cortex-hook, which starts faster", "cortex hook Stop < event.json", hook
    )
    hooking.option("event", nargs="?", help="default: the payload's")
    hooking.option("--host", default="", help="default: told from the payload")
