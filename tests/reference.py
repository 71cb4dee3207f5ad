"""Writes docs/tools.md from the registry: python tests/reference.py"""

import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PAGE = CHECKOUT / "docs/tools.md"
INTRODUCTION = """\
# Tool reference

Generated from the registry by `python tests/reference.py`.

Each tool answers over MCP and as `PROGRAM call TOOL 'JSON'`. Each also takes `max_chars`, the budget of its
text, and `format: "json"` (`--json`) for its uncut data. cortex has all of quartz-ctx's tools too.
A tool that is not listed by default still answers to its name, also with `cortex_` before it;
an agent reaches it through `more`, and `serve --tools all` lists it. `*` marks what is required.
"""


def page():
    from cortex_suite.core import workspace
    from cortex_suite.tools import context, toolboxes

    lines, shown = [INTRODUCTION], set()
    for program, make in {"quartz-ctx": toolboxes.quartz_ctx, "cortex": toolboxes.cortex}.items():
        toolbox = make(context.Context(workspace.find()))
        lines += [f"## {program}\n", "| Tool | Listed | Answers | Arguments |", "|---|---|---|---|"]
        tools = [*toolbox.operations.values(), toolbox.find("more")]
        tools, shown = [tool for tool in tools if tool.name not in shown], {tool.name for tool in tools}
        for tool in tools:
            arguments = "<br>".join(argument(name, param) for name, param in tool.params.items())
            cells = [f"`{tool.name}`", "yes" if tool in toolbox.listed else "", tool.description, arguments]
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


def argument(name, param):
    kind = ", ".join(param.choices) or (param.type if param.type != "string" else "")
    return (
        f"`{name}`"
        + "\\*" * param.required
        + f" ({kind})" * bool(kind)
        + f": {param.about}" * bool(param.about)
    )


if __name__ == "__main__":
    sys.path.insert(0, str(CHECKOUT / "lib"))
    PAGE.write_text(page(), "utf-8")
