"""Reading and changing settings."""

import json
from pathlib import Path

from ...core import settings, workspace
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...install.edits import JsonFile, json_file
from ..context import Context

_SECRET_SETTINGS = ("embedding_key", "vector_key")


def _render_settings(data: Data, _room: int) -> str:
    shown = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in data["settings"].items()
    }
    return (
        "\n".join(f"{name} = {value}" for name, value in shown.items())
        if len(shown) > 1
        else "".join(shown.values())
    )


@operation(_render_settings, key=Param("Default: all"))
def get_setting(context: Context, key: str = "") -> Data:
    """Show the settings that are in effect."""
    names = [settings.named(key)] if key else settings.SETTINGS
    values = {name: settings.get(context.workspace, name) for name in names}
    return {
        "settings": {
            name: "(set)" if value and name in _SECRET_SETTINGS else value for name, value in values.items()
        }
    }


@operation(
    lambda data, _room: f"Set {data['key']} in {data['file']}",
    key=Param(required=True),
    value=Param(required=True),
    global_=Param("For all of your projects", "boolean"),
)
def set_setting(context: Context, key: str, value: str, global_: bool = False) -> Data:
    """Change a setting."""
    name = settings.named(key)
    parsed = settings.parsed(name, value, name)
    if settings.SETTINGS[name].user_only and not global_:
        raise Misuse(f"A workspace cannot set {name}, as a cloned one could abuse it: add --global.")
    context.knowledge.prepared_path(personal=global_)
    path = Path(workspace.user_folder() if global_ else context.knowledge.workspace.folder, "config.json")

    def put(document: JsonFile) -> None:
        as_written = next((each for each in document.get([], dict) if each.lower() == name), name)
        document.put([as_written], parsed)

    json_file(path, put).apply(
        within=None if global_ else Path(context.knowledge.workspace.root), dry_run=False
    )
    in_effect = settings.get(context.knowledge.workspace, name)
    notes = [] if in_effect == parsed else [f"CORTEX_{name.upper()} or the other config.json overrides it."]
    return {"key": name, "value": parsed, "file": str(path), "notes": notes}
