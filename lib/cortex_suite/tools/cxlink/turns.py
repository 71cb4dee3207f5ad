"""Chats become turns, each once. A session is read again only when its files have changed."""

import os
from collections import Counter
from dataclasses import dataclass, field

from ...core.budget import clip
from ...hosts import chats
from ...hosts.event import ASKED, Row
from ...memory import backups
from ...memory.entries import Content, Revision, derived_uid, new_uid, time_or_now
from ...memory.knowledge import Knowledge, restate
from ...memory.secrets import masked
from ...memory.store import Store, Where

SOURCE = "ingest"
_READ = "chat:"  # and a digest, as a key of `state`: the times and sizes of a session's files when read
_TURN_CHARS = 32_000  # a longer one is a pasted log
_TURNS_AT_ONCE = 200  # in one transaction, so that no other writer waits long
_CAUSE_CHARS = 120


@dataclass
class ChatIntake:
    """One run, which is one change. Its public fields count what it did."""

    knowledge: Knowledge
    label: str
    files: int = 0
    read: int = 0
    stored: int = 0
    replaced: int = 0
    waiting: int = 0  # sessions
    errors: list[str] = field(default_factory=list)
    _change: str = field(default_factory=new_uid)

    def take(self, files: list[str], limit: int, *, skip_unchanged: bool) -> None:
        """The newest `limit` of the sessions that need reading."""
        store, sessions = self.knowledge.store(), chats.by_session(files)
        stamps = {session: list(map(_stamp, paths)) for session, paths in sessions.items()}
        keys = {each: _READ + derived_uid(self.label.lower(), store.branch, each) for each in sessions}
        due = [each for each in sessions if not skip_unchanged or store.state(keys[each]) != stamps[each]]
        due.sort(key=lambda session: max(stamps[session]))
        self.files, self.waiting = sum(map(len, sessions.values())), max(0, len(due) - limit)
        for session in due[self.waiting :]:
            try:
                turns = self._turns(session, sessions[session])
            except (OSError, ValueError, RecursionError) as error:
                cause = clip(str(error), _CAUSE_CHARS)
                self.errors.append(f"{sessions[session][0]}: it could not be read ({cause})")
                continue
            self._add(store, turns)
            with store.writing():
                self._retire_unfinished(store, session, turns)
                store.set_state(keys[session], stamps[session])
        if self.stored or self.replaced:  # once a run: a copy costs as much as thousands of turns
            backups.keep_daily(store)

    def _turns(self, session: str, paths: list[str]) -> dict[str, Revision]:
        """By the uid that each has whenever it is read."""
        turns, repeats = {}, Counter[str]()
        for path in paths:
            for row in (each for each in chats.turns_in(path) if each.text.strip()):
                content = self._content(row, session, path)
                # A resumed conversation copies its earlier rows into a new session.
                place = [row.id, row.at] if row.id and row.at else session
                said = derived_uid(self.label.lower(), place, row.kind, content.body)
                repeats[said] += 1
                turns[derived_uid(said, repeats[said])] = Revision(
                    content, change=self._change, source=SOURCE, written_at=time_or_now(row.at)
                )
        return turns

    def _content(self, row: Row, session: str, path: str) -> Content:
        body = row.text.strip()
        if len(body) > _TURN_CHARS:
            body = clip(masked(body), _TURN_CHARS)  # in that order, or half a secret could stay
        filing = {"project": self.label, "session": session, "transcript": os.path.basename(path)}
        speaker = "user" if row.kind == ASKED else "assistant"
        return Content.of({"kind": "turn", "speaker": speaker, "body": body} | filing)

    def _add(self, store: Store, turns: dict[str, Revision]) -> None:
        """One that was archived or deleted since stays so."""
        uids = list(turns)
        self.read += len(uids)
        for start in range(0, len(uids), _TURNS_AT_ONCE):
            with store.writing():
                for uid in uids[start : start + _TURNS_AT_ONCE]:
                    if not (store.with_uid(uid) or store.is_deleted(uid)):
                        store.put(uid, turns[uid])
                        self.stored += 1

    def _retire_unfinished(self, store: Store, session: str, turns: dict[str, Revision]) -> None:
        """Inside a write. An answer that an earlier run read while it was being written has grown since."""
        for entry in store.entries(Where(("turn",), (self.label,), sessions=(session,), sources=(SOURCE,))):
            has_grown = entry.uid not in turns and any(
                each.content.body.startswith(entry.content.body) for each in turns.values()
            )
            if has_grown:
                restate(store, entry, SOURCE, "read before it was finished", self._change, status="archived")
                self.replaced += 1


def _stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:  # reading it will say why
        return [0, 0]
    return [status.st_mtime_ns, status.st_size]
