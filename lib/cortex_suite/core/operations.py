"""An operation is declared once. MCP, `call`, subcommands and the tool reference all read that."""

import json
import keyword
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .budget import CHARS_PER_TOKEN, clip, fit
from .errors import Misuse
from .ranking import did_you_mean

Data = dict[str, Any]
Renderer = Callable[[Data, int], str]  # an operation's data, and the characters that it may spend

MIN_CHARS = 500
MAX_ARGUMENT_CHARS = 256 << 10  # as for an entry
_PYTHON_TYPES = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_EXPECTED = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list of strings",
    "object": "an object",
}


@dataclass(frozen=True)
class Param:
    about: str = ""
    type: str = "string"  # its JSON Schema type; an array holds strings
    required: bool = False
    choices: tuple[str, ...] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)  # other spellings of the choices
    minimum: int = 1
    maximum: int | None = None
    takes_number: bool = False  # a string that may be sent as a whole number
    takes_objects: bool = False  # an array whose members may be objects too
    any_length: bool = False  # a log or a file, or a text that the operation holds to a limit of its own
    listed: bool = True  # one that an agent seldom needs is accepted, but only `more` describes it

    def schema(self) -> Data:
        schema: Data = {"type": self.type}
        if self.type == "array":
            schema["items"] = {"type": "string"}
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.about:
            schema["description"] = self.about
        return schema

    def checked(self, name: str, given: object) -> object:
        if not self.any_length and (size := _length(given)) > MAX_ARGUMENT_CHARS:
            raise Misuse(
                f"`{name}` has {size:,} characters, over the limit of {MAX_ARGUMENT_CHARS:,}: shorten it."
            )
        value = self._unquoted(given)
        members = (str, dict) if self.takes_objects else str
        wrong_members = isinstance(value, list) and not all(isinstance(each, members) for each in value)
        if type(value) not in _PYTHON_TYPES[self.type] or wrong_members:
            raise Misuse(f"`{name}` must be {_EXPECTED[self.type]}, not {_shown(given)}.")
        if isinstance(value, list):
            value = [_whole_characters(each) if isinstance(each, str) else each for each in value]
        if isinstance(value, str):
            value = _whole_characters(value)
            if (
                self.choices
                and (value := self.synonyms.get(value.lower(), value.lower())) not in self.choices
            ):
                raise Misuse(f"`{name}` must be one of {', '.join(self.choices)}, not {_shown(given)}.")
        if isinstance(value, int | float) and self.type != "boolean":
            if self.maximum is not None and not self.minimum <= value <= self.maximum:
                raise Misuse(f"`{name}` must be from {self.minimum} to {self.maximum}, not {_shown(given)}.")
            if not self.minimum <= value < 2**63:
                bound = "below 2^63" if value >= 2**63 else f"{self.minimum} or more"
                raise Misuse(f"`{name}` must be {bound}, not {_shown(given)}.")
        return value

    def _unquoted(self, value: object) -> object:
        """Models often send a number, a flag or a list as a string."""
        if self.takes_number and type(value) is int:
            return str(value)
        if not isinstance(value, str) or self.type == "string":
            return value
        if self.type == "array" and not value.startswith("["):
            if self.takes_objects:  # its members are sentences, which have commas
                return [value]
            return [part.strip() for part in value.split(",") if part.strip()]
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value


def _length(value: object) -> int:
    """Of a text, or of the texts in a list."""
    return sum(len(each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _whole_characters(text: str) -> str:
    """JSON can spell half a surrogate pair."""
    return text.encode("utf-8", "replace").decode()


# Every operation takes these. They are left out of the listed schemas, which an agent pays for.
COMMON_PARAMS = {
    "format": Param("json gives the uncut data", choices=("text", "json")),
    "max_chars": Param("Budget of the text", "integer", minimum=MIN_CHARS),
    "worktree": Param("A folder in another worktree of this repository, to answer about that"),
}


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    params: Mapping[str, Param]
    run: Callable[..., Data]  # takes the server's context, then the arguments by name
    render: Renderer
    writes: bool = False
    default_chars: int | None = None
    # An argument that makes it impossible to undo. `more` refuses that, so that the host asks by its name.
    final_with: str | None = None

    def schema(self, *, in_full: bool = False) -> Data:
        schema: Data = {
            "type": "object",
            "properties": {n: p.schema() for n, p in self.params.items() if p.listed or in_full},
        }
        if required := [name for name, param in self.params.items() if param.required]:
            schema["required"] = required
        return schema

    def budget(self, arguments: Data) -> int | None:
        """In characters, if it has one of its own."""
        return arguments.get("token_budget", 0) * CHARS_PER_TOKEN or self.default_chars

    def usage(self) -> str:
        names = (
            name if param.required else f"{name}?" for name, param in self.params.items() if param.listed
        )
        return f"{self.name}({', '.join(names)})"

    def checked(self, arguments: Mapping[str, object]) -> Data:
        params = {**COMMON_PARAMS, **self.params}
        for name in arguments.keys() - params.keys():
            raise Misuse(
                f"Unknown argument `{clip(name, 60)}`.{did_you_mean(name, params)} Use {self.usage()}."
            )
        given = {name: value for name, value in arguments.items() if not _is_blank(value)}
        for name, param in params.items():
            if param.required and name not in given:
                raise Misuse(f"`{name}` is missing or empty. Use {self.usage()}.")
        return {name: params[name].checked(name, value) for name, value in given.items()}


def operation(
    render: Renderer,
    shared: Mapping[str, Param] | None = None,
    /,
    *,
    writes: bool = False,
    default_chars: int | None = None,
    final_with: str | None = None,
    **params: Param,
) -> Callable[[Callable[..., Data]], Operation]:
    """Make a function an operation. Its name and its docstring are what the agent is shown.

    `shared` are further parameters, which other operations have too.
    """

    def declare(run: Callable[..., Data]) -> Operation:
        description = " ".join((run.__doc__ or "").split())
        named = {name.removesuffix("_"): param for name, param in params.items()} | dict(shared or {})
        name = run.__name__.removesuffix("_")
        return Operation(name, description, named, run, render, writes, default_chars, final_with)

    return declare


def to_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def to_text(render: Renderer, data: Data, budget: int) -> str:
    """Render within the budget. The data's `notes`, which qualify the answer, are never what is cut."""
    notes = "".join(f"\n{note}" for note in data.get("notes", ()))
    notes = clip(notes, budget // 2)
    room = budget - len(notes)
    return (fit(render(data, room).split("\n"), room) + notes).lstrip("\n")


def python_arguments(arguments: Data) -> Data:
    return {name + "_" if keyword.iskeyword(name) else name: value for name, value in arguments.items()}


def operations_in(modules: Iterable[object]) -> list[Operation]:
    return [each for module in modules for each in vars(module).values() if isinstance(each, Operation)]


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _shown(value: object) -> str:
    return clip(json.dumps(value), 60)
