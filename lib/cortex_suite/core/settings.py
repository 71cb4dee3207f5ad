"""Settings. The environment wins over the workspace's `config.json`, and that over the user's."""

import os
from typing import Any, NamedTuple

from . import jsonc, switches
from .budget import DEFAULT_CHARS
from .errors import Failure, Misuse
from .numbers import is_number
from .ranking import did_you_mean
from .workspace import Workspace, user_folder


class Setting(NamedTuple):
    default: bool | int | str | list[str]
    # A cloned repository brings its own config.json, which must not be able to widen what we read,
    # or to make us use the network.
    user_only: bool = False


SETTINGS = {
    "max_chars": Setting(DEFAULT_CHARS),
    "optimize_tokens": Setting(2000),
    "shrink": Setting(True),
    "capture": Setting(True),
    "decisions": Setting(True),
    "inotify": Setting(True),
    "trusted_folders": Setting([], user_only=True),
    "embedding_url": Setting("", user_only=True),
    "embedding_model": Setting("", user_only=True),
    "embedding_key": Setting("", user_only=True),
    "vector_provider": Setting("", user_only=True),
    "vector_url": Setting("", user_only=True),
    "vector_key": Setting("", user_only=True),
    "vector_collection": Setting("cortexa_memories", user_only=True),
    "vector_scope": Setting("project", user_only=True),
}


_OTHER_NAMES = {"realtime.tokenbudget": "optimize_tokens"}
_SWITCH_WORDS = dict.fromkeys(switches.OFF, False) | dict.fromkeys(switches.ON, True)


def named(given: str) -> str:
    name = _OTHER_NAMES.get(given.lower(), given.lower().replace("-", "_"))
    if name not in SETTINGS:
        raise Misuse(
            f"No setting `{given[:60]}`.{did_you_mean(name, SETTINGS)} There are: {', '.join(SETTINGS)}."
        )
    return name


def parsed(name: str, text: str, where: str) -> object:
    """A value from the environment or a command line."""
    default = SETTINGS[name].default
    if isinstance(default, bool):
        if text.lower() not in _SWITCH_WORDS:
            raise Failure(f"{where} must be on or off, not {text!r}.")
        return _SWITCH_WORDS[text.lower()]
    if isinstance(default, int):
        return _checked(int(text) if is_number(text) else text, SETTINGS[name], where)
    return text.split(os.pathsep) if isinstance(default, list) else text


def get(workspace: Workspace, name: str) -> Any:
    setting, variable = SETTINGS[name], f"CORTEX_{name.upper()}"
    if isinstance(setting.default, bool):
        return switches.is_on(workspace, name)
    if text := os.environ.get(variable):
        return parsed(name, text, variable)
    workspace_file = None if setting.user_only else workspace.file("config.json")
    for path in (workspace_file, os.path.join(user_folder(), "config.json")):
        if path and os.path.isfile(path):
            values = jsonc.read(path)
            if not isinstance(values, dict):
                raise Failure(f'{path} must hold an object, such as {{"max_chars": 8000}}.')
            for key, value in values.items():
                if key.lower() == name:
                    return _checked(value, setting, f"{key} in {path}")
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
