"""Decisions in commit messages, and the arc of a decision: the commits and edits that carried it out."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from ...code import history
from ...code.history import Commit
from ...core import git
from ...memory.entries import Entry, time_or_now
from ...memory.knowledge import Knowledge
from ...memory.store import Store
from . import candidates, recording, subjects
from .overhearing import ARC

_READ_UP_TO = "commits_read_up_to"  # a key of `state`
_RECENT, _SEARCHED, _FILES = 300, 1000, 12
_COMMITTED_WITHIN = timedelta(days=2)  # of an edit, for a commit of that file to be the one that holds it


@dataclass(frozen=True)
class Episode:
    at: str
    files: list[str]
    why: str  # it is bound to the decision
    commit: Commit | None = None


def take_in(knowledge: Knowledge) -> None:
    root = knowledge.workspace.root
    head = (git.run(root, "rev-parse", "--verify", "--quiet", "HEAD") or b"").decode().strip()
    for store in knowledge.stores("project"):
        if head and store.state(_READ_UP_TO) != head:
            found = [
                (candidate, _origin(commit))
                for commit in reversed(history.recent(root, _RECENT))
                for candidate in candidates.in_commit(commit.subject, commit.body)
            ]
            with store.writing():
                recording.record(store, found, "commit")
                store.set_state(_READ_UP_TO, head)


def _origin(commit: Commit) -> dict[str, object]:
    said = {
        "commit": commit.hash,
        "decided_by": commit.author,
        "reasoning": commit.body[: 2 * candidates.MOST_CHARS],
    }
    return said | {"at": time_or_now(commit.at), "touched": commit.files[:_FILES]}


def edited_for(store: Store, decision: Entry) -> dict[str, str]:
    """The files that were edited for it in its own session, each with when."""
    return dict(store.state(ARC + decision.uid, {}))


def number_of(decision: Entry) -> str:
    """As in ADR-7, or empty."""
    said = decision.content.fields
    name = str(said.get("document", "")).rpartition("/")[2] or str(said.get("number", ""))
    found = re.match(r"(?i)(?:ADR[_-]?)?0*(\d+)", name)
    return found[1] if found else ""


def arc(store: Store, decision: Entry, root: str) -> list[Episode]:
    """The earliest first. Time alone binds nothing: an episode names the decision, or touches its code."""
    said, edited = decision.content.fields, edited_for(store, decision)
    subject = subjects.of(decision.content.heading)
    places = {anchor.path for anchor in decision.head.anchors}
    document = str(said.get("document", ""))
    number = number_of(decision)
    # A document is older than its entry, so for one the whole history counts.
    since = (
        "" if document else (datetime.fromisoformat(decision.created_at) - timedelta(seconds=1)).isoformat()
    )

    def why(commit: Commit) -> str:
        message = f"{commit.subject}\n{commit.body}"
        if commit.hash == said.get("commit"):
            return "it states the decision"
        if number and re.search(rf"(?i)\bADR[ #-]*0*{number}\b", message):
            return "it cites the record"
        if any(
            timedelta(seconds=-1) <= _time(commit.at) - _time(edited[file]) <= _COMMITTED_WITHIN
            for file in edited.keys() & commit.files
        ):
            return "it holds an edit that was made for it"
        if commit.files == [document]:
            return ""
        if subjects.is_named_in(subject, message):
            return "its message names the subject"
        return (
            "it changes the code that the decision names"
            if places.intersection(commit.files) and subjects.shared(subject, message)
            else ""
        )

    episodes = [
        Episode(at, [file], "it names the subject, in the same session") for file, at in edited.items()
    ]
    for commit in history.recent(root, _SEARCHED, since):
        if reason := why(commit):
            episodes.append(Episode(time_or_now(commit.at), commit.files, reason, commit))
    return sorted(episodes, key=lambda each: each.at)


def _time(moment: str) -> datetime:
    return datetime.fromisoformat(time_or_now(moment))
