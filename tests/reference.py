"""Writes docs/tools.md and docs/commands.md from the registry and the parsers: python tests/reference.py"""

import argparse
import runpy
import sys
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PROGRAMS = ("cortex", "quartz-ctx", "boundaries")
TOOLS_INTRODUCTION = """\
# Tool reference

Generated from the registry by `python tests/reference.py`.

Each tool answers over MCP and as `PROGRAM call TOOL 'JSON'`. Each also takes `max_chars`, the budget of its
text, and `format: "json"` (`--json`) for its uncut data. cortex has all of quartz-ctx's tools too.
A tool that is not listed by default still answers to its name, also with `cortex_` before it;
an agent reaches it through `more`, and `serve --tools all` lists it. `*` marks what is required.
"""
COMMANDS_INTRODUCTION = """\
# Command reference

Generated from the command lines by `python tests/reference.py`.
`--help` explains each option, with an example.

Exit 0 is success, 1 a failure or a finding, and 2 misuse. Every cortex command also takes
`--repo DIR`, `--db FILE` and `--json` (or `--format json`). `cortex-hook` is [run by the host](hooks.md).

`--repo` chooses the workspace, and so the store. `--db` (or `CORTEX_DB`) does not: it names the database of
[a tool that you are moving from](moving.md), which is only read, and is imported whenever it has changed.
One of our own stores is left alone, with a note; `cortex import` merges it. A command also notes a missing
file, unless that is the usual `.cortex/memory.db`.
"""
EVERYWHERE = {"--help", "--version", "--repo", "--db", "--format", "--json"}


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def tools_page():
    from cortex_suite.core import workspace
    from cortex_suite.tools import context, toolboxes

    lines, shown = [TOOLS_INTRODUCTION], set()
    for program, make in {"quartz-ctx": toolboxes.quartz_ctx, "cortex": toolboxes.cortex}.items():
        toolbox = make(context.Context(workspace.find()))
        lines += [f"## {program}\n", "| Tool | Listed | Answers | Arguments |", "|---|---|---|---|"]
        tools = [*toolbox.operations.values(), toolbox.find("more")]
        tools, shown = [tool for tool in tools if tool.name not in shown], {tool.name for tool in tools}
        for tool in tools:
            arguments = "<br>".join(argument(name, param) for name, param in tool.params.items())
            lines.append(
                row(f"`{tool.name}`", "yes" if tool in toolbox.listed else "", tool.description, arguments)
            )
        lines.append("")
    return "\n".join(lines)


def argument(name, param):
    text = f"`{name}`\\*" if param.required else f"`{name}`"
    if param.choices or param.type != "string":
        text += f" ({', '.join(param.choices) or param.type})"
    return f"{text}: {param.about}" if param.about else text


@cache
def parser_of(program):
    return runpy.run_path(str(CHECKOUT / "bin" / program))["command_line"]().parser


def commands_under(parser):
    """The parsers of the commands that do something, each once, whatever its other names."""
    groups = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
    if parser.get_default("run"):
        yield parser
    for command in dict.fromkeys(each for group in groups for each in group.choices.values()):
        yield from commands_under(command)


def commands_page():
    lines = [COMMANDS_INTRODUCTION]
    for program in PROGRAMS:
        lines += [f"## {program}\n", "| Command | Does | Options |", "|---|---|---|"]
        for command in commands_under(parser_of(program)):
            shown = [each for each in command._actions if each.help != argparse.SUPPRESS]
            words = [operand(each) for each in shown if not each.option_strings]
            flags = [each.option_strings[-1] for each in shown if each.option_strings]
            options = " ".join(
                f"`{flag}`"
                for flag in flags
                if flag not in (EVERYWHERE if program == "cortex" else {"--help"})
            )
            lines.append(row(f"`{' '.join([command.prog, *words])}`", command.description, options))
        lines.append("")
    return "\n".join(lines)


def operand(action):
    name = (action.metavar or action.dest).upper()
    return {None: name, "?": f"[{name}]", "*": f"[{name}…]"}.get(action.nargs, f"{name}…")


PAGES = {CHECKOUT / "docs/tools.md": tools_page, CHECKOUT / "docs/commands.md": commands_page}

if __name__ == "__main__":
    sys.path.insert(0, str(CHECKOUT / "lib"))
    for path, text in PAGES.items():
        path.write_text(text(), "utf-8")
