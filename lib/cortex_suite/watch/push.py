"""Something that a hook could tell the agent."""

from ..core.budget import clip

SURER = "!"


class Push:
    def __init__(self, subject: str, text: str, entry: int | None = None) -> None:
        # An agent hears of a subject once, until its context is compacted. A subject covers those that it
        # extends with `!`: after `trap!`, `trap` is no news, but not the other way round.
        self.subject = subject
        self.text = text  # starts with "[cortex] "
        self.entry = entry  # the one that it delivers

    def is_covered_by(self, told: str) -> bool:
        return told.startswith(self.subject) and not told.removeprefix(self.subject).strip(SURER)


def quoted(text: str, limit: int) -> str:
    """Text that is not ours, marked so that no line of it can pass for one of ours."""
    return "\n".join(f"> {line}" for line in clip(text, limit).splitlines())
