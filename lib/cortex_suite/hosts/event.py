"""What happened in an agent's session, in terms that no host owns."""

SESSION_START, EDIT = "session_start", "edit"


class Event:
    """A plain class, because importing `dataclasses` would double a hook's start-up."""

    def __init__(self, kind: str, name: str, session: str, agent: str, cwd: str) -> None:
        self.kind = kind
        self.name = name  # the host's own name for it, which a reply must repeat
        self.session = session
        self.agent = agent  # empty in the main conversation
        self.cwd = cwd
        self.forgot = False  # the context was compacted or cleared
        self.file = ""
        self.before = ""  # the text that an edit replaced
        self.after = ""
