"""A program's operations: which are listed, how one is called, and `more`, the way to the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from .errors import Misuse
from .operations import COMMON_PARAMS, Data, Operation, Param, python_arguments, to_json, to_text
from .ranking import did_you_mean

_PREFIX = "cortex_"  # as the observation memory spells its tools
_MORE = "more"
_DESCRIBED_AT_ONCE = 30


class Context(Protocol):
    """What a program's operations work on."""

    def max_chars(self) -> int: ...

    def in_worktree(self, folder: str) -> "Context": ...


class UnknownTool(Misuse):
    pass


class Toolbox:
    """It looks an operation up only when that is called or listed, so a lazy mapping imports little."""

    def __init__(
        self, context: Context, operations: Mapping[str, Operation], sets: Mapping[str, Sequence[str]]
    ) -> None:
        self.context = context
        self.operations = operations
        self.sets = {**sets, "all": list(operations)}
        self.choose("core")

    @cached_property
    def _more(self) -> Operation:
        return Operation(
            _MORE,
            "The unlisted tools. Alone it names them; `tool` describes one; with `arguments` it calls it.",
            {"tool": Param(), "arguments": Param(type="object")},
            self._describe,
            _render_descriptions,
            writes=any(each.writes for each in self.operations.values()),
        )

    def choose(self, set_names: str) -> None:
        """List the tools of these comma-separated sets. Unlisted ones still answer to their names."""
        names: list[str] = []
        for set_name in map(str.strip, set_names.split(",")):
            if set_name not in self.sets:
                raise Misuse(f"No toolset `{set_name}`: choose from {', '.join(self.sets)}.")
            names += self.sets[set_name]
        self._listed_names = list(dict.fromkeys(names))

    @property
    def listed(self) -> list[Operation]:
        return [*(replace(self.find(name), name=name) for name in self._listed_names), self._more]

    def for_a_command(self) -> "Toolbox":
        """No host has shown a list, so `more` names every tool."""
        self._listed_names = []
        return self

    def find(self, name: str) -> Operation:
        if name == _MORE:
            return self._more
        name = name.removeprefix(_PREFIX)
        if name not in self.operations:
            advice = did_you_mean(name, self.operations) or " `more` names them all."
            raise UnknownTool(f"No tool `{name[:80]}`.{advice}")
        return self.operations[name]

    def call(self, name: str, arguments: Mapping[str, object]) -> str:
        """The answer as text within its budget, or, with `format: "json"`, as uncut JSON."""
        operation = self.find(name)
        checked = operation.checked(arguments)
        common = {key: checked.pop(key) for key in COMMON_PARAMS if key in checked}
        if name == _MORE and checked.keys() == {"tool", "arguments"}:
            return self._call_for_more(checked["tool"], {**common, **checked["arguments"]})
        if "format" in operation.params and "format" in common:  # it has formats of its own too
            checked["format"] = common["format"]
        budget = common.get("max_chars") or operation.budget(checked) or self.context.max_chars()
        context = self.context.in_worktree(common["worktree"]) if "worktree" in common else self.context
        data = operation.run(context, **python_arguments(checked))
        return to_json(data) if common.get("format") == "json" else to_text(operation.render, data, budget)

    def _call_for_more(self, name: str, arguments: Data) -> str:
        operation = self.find(name)
        if operation.final_with and operation.checked(arguments).get(operation.final_with):
            raise Misuse(
                f"`{operation.final_with}` cannot be undone, so `more` does not pass it on. "
                f"The user can run: cortex call {operation.name} '{to_json(arguments)}'"
            )
        return self.call(name, arguments)

    def _describe(self, _context: Context, tool: str = "", arguments: Data | None = None) -> Data:
        if arguments and not tool:
            raise Misuse("`arguments` needs `tool`, the name of the tool to call.")
        listed = {self.find(each.name).name for each in self.listed}
        described = (
            [self.find(tool)] if tool else [e for e in self.operations.values() if e.name not in listed]
        )
        return {
            "tools": [
                {"name": each.name, "usage": each.usage(), "description": each.description}
                | ({"schema": each.schema(in_full=True)} if tool else {"set": self._set_of(each)})
                for each in described
            ]
        }

    def _set_of(self, operation: Operation) -> str:
        """The first that has it, which at worst is `all`."""
        spellings = {operation.name, _PREFIX + operation.name}
        return next(name for name, members in self.sets.items() if spellings.intersection(members))


def _render_descriptions(data: Data, _room: int) -> str:
    lines = []
    for tool in data["tools"]:
        lines.append(f"{tool['usage']}: {tool['description']}")
        for name, schema in tool.get("schema", {}).get("properties", {}).items():
            kind = "|".join(schema.get("enum", [schema["type"]]))
            lines.append(f"  {name} ({kind}) {schema.get('description', '')}".rstrip())
    if len(data["tools"]) > _DESCRIBED_AT_ONCE:
        by_set: dict[str, list[str]] = {}
        for tool in data["tools"]:
            by_set.setdefault(tool["set"], []).append(tool["name"])
        lines = [
            f"{'others' if name == 'all' else name}: {', '.join(tools)}" for name, tools in by_set.items()
        ]
        lines.append("more(tool) describes one.")
    common = 'Every tool also takes max_chars, and format: "json" for its uncut data.'
    return "\n".join([*(lines or ["Every tool is listed already."]), common])
