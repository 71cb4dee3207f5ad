"""All that there is to say about an agent host: its payloads, replies, transcripts and settings files."""

import json
import os
from collections.abc import Callable

from .event import SESSION_START, STOP, Event, Row
from .payload import Payload, nested_context, new_event, text
from .prompts import prompt_event

Readers = dict[str, Callable[[Payload], list[Row]]]  # by the `type` of a transcript's line


class Result:
    """A command's, which we may replace."""

    def __init__(self, whole: str, seen_chars: int) -> None:
        self.whole = whole
        self.seen_chars = seen_chars  # how much the model would be given without us


class Files:
    """A host's settings, in a workspace or for the user. A path is empty where it reads another host's."""

    def __init__(self, hooks: str, servers: str, *, is_used: bool) -> None:
        self.hooks = hooks
        self.servers = servers
        self.is_used = is_used  # then setup configures it without being asked


class Host:
    """The defaults suit one that follows Claude Code's lead, and has its settings in a folder of its name."""

    name: str  # its module's
    title: str
    tools: dict[str, str]  # those that read, edit or run a command, each with its kind of event

    # Its names for events.
    start = "SessionStart"
    prompt = "UserPromptSubmit"
    after_tool = "PostToolUse"
    stops: tuple[str, ...] = ("Stop", "SubagentStop", "PreCompact", "SessionEnd")
    other_tool_events: tuple[tuple[str, str], ...] = ()  # each with the one kind of tool that it counts for

    transcripts = ""  # a glob, from each of its user folders

    definitions = "usual.json"  # in hooks/
    hooks_file = "hooks.json"
    servers_file = "mcp.json"
    servers_key = "mcpServers"
    runs_hooks_at_top = True
    top_for_hooks = ""  # if not: the environment variable that names the top, if it sets one
    top_for_servers = ""  # its own word for the workspace, if it may start a server somewhere else

    @property
    def flag(self) -> str:
        """Its name as users type it."""
        return self.name.replace("_", "-")

    def event_of(self, payload: Payload, name: str) -> Event | None:
        if name == self.start:
            return new_event(SESSION_START, self.name, name, payload)
        if name == self.prompt:
            return prompt_event(self.name, name, payload)
        if name in self.stops:
            return self.stopped(new_event(STOP, self.name, name, payload), payload)
        kind = self.tools.get(text(payload, "tool_name"))
        if kind and (name == self.after_tool or (name, kind) in self.other_tool_events):
            return self.used_tool(new_event(kind, self.name, name, payload), payload)
        return None

    def stopped(self, event: Event, payload: Payload) -> Event | None:
        return event

    def used_tool(self, event: Event, payload: Payload) -> Event | None:
        """The event with its file, its changes or its command filled in. None if nothing came of the call."""
        raise NotImplementedError

    def reply(self, event: Event, context: str) -> str:
        """What puts the text before the model."""
        return json.dumps(nested_context(event, context))

    def replaceable(self, event: Event, payload: Payload) -> Result | None:
        """Of a command that has ended well. None if the host would call a replaced one blocked."""
        return None

    def replaced(self, event: Event, payload: Payload, shrunk: str, context: str) -> str:
        """The reply that gives the model `shrunk` instead, and any `context` beside it."""
        raise NotImplementedError

    def readers(self) -> Readers:
        """Every host's are tried on every transcript, so one that has another's format needs none."""
        return {}

    def subagents_of(self, transcript: str) -> list[str]:
        """The transcripts that belong to this one's conversation, and that `transcripts` does not match."""
        return []

    def folder_noted_for(self, transcript: str) -> str:
        """Where the conversation began, if its transcript does not say so."""
        return ""

    def user_folders(self) -> list[str]:
        """Where it keeps the user's own settings and transcripts. The first is the one that we write to."""
        return [in_home(f".{self.flag}")]

    @property
    def user_folder(self) -> str:
        return self.user_folders()[0]

    def files_in(self, root: str) -> Files:
        return self._files_at(os.path.join(root, f".{self.flag}"))

    def user_files(self) -> Files:
        return self._files_at(self.user_folder)

    def _files_at(self, folder: str) -> Files:
        hooks, servers = os.path.join(folder, self.hooks_file), os.path.join(folder, self.servers_file)
        return Files(hooks, servers, is_used=os.path.isdir(folder))


def in_home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)
