"""Cortex Suite from Python: the same operations that the servers and the commands offer."""

import json
import os
from typing import Any, Self

from .core import workspace
from .core.budget import estimate_tokens
from .core.errors import Failure, Misuse
from .tools import toolboxes
from .tools.context import Context
from .watch import shrinking

__all__ = ["Cortex", "Failure", "Misuse", "estimate_tokens", "shrink"]


class Cortex:
    """The workspace around a folder. Use one from one thread."""

    def __init__(self, folder: str = ".") -> None:
        self._context = Context(workspace.find(os.path.expanduser(folder)))
        self._context.source = "program"
        self._toolbox = toolboxes.cortex(self._context)

    def tools(self) -> list[str]:
        return list(self._toolbox.operations)

    def call(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        """A tool's uncut data. An argument that is a keyword of Python takes a `_`, as in `from_`."""
        return dict(json.loads(self.text(tool, **arguments | {"format": "json"})))

    def text(self, tool: str, /, **arguments: object) -> str:
        """A tool's answer as an agent gets it."""
        return self._toolbox.call(tool, {name.removesuffix("_"): value for name, value in arguments.items()})

    def close(self) -> None:
        self._context.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def shrink(command: str, output: str, exit_code: int | None = None) -> str:
    """A command's output, shrunk by its type if it is long. Nothing is stored."""
    return (shrinking.may_shrink(command) and shrinking.shrink(command, output, exit_code)) or output
