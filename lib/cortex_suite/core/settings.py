"""Settings. The environment wins over the workspace's `config.json`, and that over the user's."""

import os
from dataclasses import dataclass
from typing import Any

from . import jsonc
from .budget import DEFAULT_CHARS
from .errors import Failure
from .workspace import Workspace, user_folder


@dataclass(frozen=True)
class Setting:
    default: int | str | list[str]
    # A cloned repository brings its own config.json, which must not be able to widen what we read,
    # or to make us use the network.
    user_only: bool = False


SETTINGS = {
    "max_chars": Setting(DEFAULT_CHARS),
    "trusted_folders": Setting([], user_only=True),
    "embedding_url": Setting("", user_only=True),
    "embedding_model": Setting("", user_only=True),
    "embedding_key": Setting("", user_only=True),
}


def get(workspace: Workspace, name: str) -> Any:
    setting = SETTINGS[name]
    variable = f"CORTEX_{name.upper()}"
    if text := os.environ.get(variable):
        if isinstance(setting.default, list):
            return text.split(os.pathsep)
        if isinstance(setting.default, str):
            return text
        return _checked(int(text) if text.isdecimal() else text, setting, variable)
    workspace_file = None if setting.user_only else workspace.file("config.json")
    for path in (workspace_file, os.path.join(user_folder(), "config.json")):
        if path and os.path.isfile(path):
            values = jsonc.read(path)
            if not isinstance(values, dict):
                raise Failure(f'{path} must hold an object, such as {{"max_chars": 8000}}.')
            if name in values:
                return _checked(values[name], setting, f"{name} in {path}")
    return setting.default


def _checked(value: object, setting: Setting, where: str) -> object:
    if isinstance(setting.default, list):
        if not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
            raise Failure(f"{where} must be a list of strings, not {value!r}.")
    elif isinstance(setting.default, str):
        if not isinstance(value, str):
            raise Failure(f"{where} must be a string, in quotes.")
    elif type(value) is not int or value <= 0:
        raise Failure(f"{where} must be a positive whole number, not {value!r}.")
    return value
