"""What happened in an agent's session, in terms that no host owns.

These are plain classes, because importing `dataclasses` would double a hook's start-up.
"""

SESSION_START = "session_start"
PROMPT = "prompt"
READ = "read"  # of a file
EDIT = "edit"
COMMAND = "command"  # that has ended, well or badly
STOP = "stop"  # a turn, a subagent or the session has ended, or the context is about to be compacted
OUR_TOOL = "our_tool"  # is about to be called


class Change:
    """What an edit does to one file."""

    def __init__(self, file: str, before: str, after: str, *, is_whole: bool = False) -> None:
        self.file = file  # absolute, or from the event's `cwd`
        self.before = before
        self.after = after
        self.is_whole = is_whole  # the two are the file's whole text, and not only the part that was replaced
        # Unless it is whole: each (old, new) on its own, in order. `before` and `after` join these.
        self.parts: list[tuple[str, str]] = []
        self.is_deleted = False  # or moved away. No host says what the file held.


class Event:
    def __init__(self, kind: str, host: str, name: str, session: str, agent: str, cwd: str) -> None:
        self.kind = kind
        self.host = host  # its module's name
        self.name = name  # the host's own name for it, which a reply must repeat
        self.session = session
        self.agent = agent  # empty in the main conversation
        self.cwd = cwd
        self.id = ""  # of the tool call, if the host gives one
        self.forgot = False  # the context was, or is about to be, compacted or cleared
        self.prompt = ""
        self.file = ""  # that was read
        self.changes: list[Change] = []
        self.is_pending = False  # the edit is yet to be made, and may be refused
        self.command = ""
        self.output = ""  # without what the host wraps it in
        self.exit_code: int | None = None
        self.is_unfinished = False  # still running, or interrupted: its output so far proves no success
        self.transcripts: list[str] = []  # at a stop: the conversation's, and those of its subagents
        self.last_message = ""  # at a stop: the agent's, which its transcript may not have yet
        self.arguments: dict[str, object] = {}  # of a call of one of our tools


# What a row of a transcript can hold.
SAID = "said"  # the agent's own words: no thinking, tool call, tool result or summary of a compaction
ASKED = "asked"  # the user's own words, without what the host wraps around them
PUSHED = "pushed"  # a hook's text, as proof that it reached the model
CALLED = "called"  # a tool call: `text` is the tool's name, then a space and its arguments as JSON
BILLED = "billed"  # one request to the model. Rows that share an `id` count once.


class Row:
    def __init__(self, kind: str, text: str = "", at: str = "", id: str = "") -> None:
        self.kind = kind
        self.text = text
        self.at = at  # RFC 3339, or empty
        self.id = id
        self.context_tokens = 0  # of a request: all that the model was given, cached or not
        self.output_tokens = 0
