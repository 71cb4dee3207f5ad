"""What happened in an agent's session, in terms that no host owns."""

SESSION_START, EDIT, OUR_TOOL = "session_start", "edit", "our_tool"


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
        self.before = ""  # the edited file's text if the host sends it, else the part that was replaced
        self.after = ""
        self.arguments: dict[str, object] = {}  # of a call of one of our tools, about to be made
