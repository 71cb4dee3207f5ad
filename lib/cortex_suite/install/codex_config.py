"""Our servers in Codex's config.toml.

They are found by their tables and not kept between marker lines, because Codex adds its own tables to the
end of the file, ahead of a last comment.
"""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from ..core.errors import Failure
from ..hosts import codex
from .server_settings import SERVERS, Servers, is_our_server, starts_as

KEY = codex.HOST.servers_key


def parsed(path: Path, text: str) -> dict[str, Any]:
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not valid TOML ({error}): correct it there.") from None
    if not isinstance(settings.setdefault(KEY, {}), dict):
        raise Failure(f"`{KEY}` in {path} must be a table: correct it.")
    return settings


def with_servers(path: Path, text: str, servers: Servers, *, force: bool) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    for name, server in servers.items():
        present = parsed(path, text)[KEY].get(name)
        if is_our_server(name, present) and starts_as(present, server):
            continue
        if present is not None and not is_our_server(name, present) and not force:
            raise Failure(f"{path} has another server named {name}: rename it, or pass --force.")
        settings = [f"{key} = {json.dumps(server[key], ensure_ascii=False)}" for key in ("command", "args")]
        # Of a server of ours, the user's `env` table stays.
        rest = _without(path, text, name, with_subtables=not is_our_server(name, present))
        text = rest + (newline if rest else "") + newline.join([f"[{KEY}.{name}]", *settings, ""])
        try:
            tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            raise Failure(f"{path} has `{KEY}` as an inline table: make it ordinary ones by hand.") from None
    return text


def without_servers(path: Path, text: str) -> str:
    for name in reversed(SERVERS):
        if is_our_server(name, parsed(path, text)[KEY].get(name)):
            text = _without(path, text, name, with_subtables=True)
    return text if text.strip() else ""


def _without(path: Path, text: str, name: str, *, with_subtables: bool) -> str:
    """A table goes with the line break before it. The comments after it belong to the next."""
    subtable = r"(?:\.[^\]\n]+)?" if with_subtables else ""
    head = rf"""^\[{KEY}\.["']?{name}["']?{subtable}\].*\n"""
    body = r"(?:(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*+[^\[\s#].*\n?)*+"
    shorter = re.sub(rf"(?:\r?\n)?{head}{body}", "", text, flags=re.MULTILINE)
    before, after = parsed(path, text), parsed(path, shorter)
    before[KEY].pop(name, None)
    if "command" in after[KEY].pop(name, {}) or after != before:
        raise Failure(f"{path} spells its server {name} in a way that we cannot edit: take it out by hand.")
    return shorter
