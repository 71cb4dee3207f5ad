"""One event in one workspace, and the pushes that it has earned so far."""

import os

from ..core import switches, workspace
from ..core.workspace import Workspace
from ..hosts.event import Event
from .activity import Activity
from .push import Push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from ..memory.knowledge import Knowledge

# How many pushes of each mechanism an agent gets, until its context is compacted.
CAPS = {
    "guard": 8,
    "anchor": 6,
    "failure": 4,
    "recurrence": 2,
    "breakage": 6,
    "contract": 6,
    "challenge": 4,
    "wall": 4,
    "marker": 4,
    "relay": 1,
    "nudge": 1,
}
# Kinds of happening.
PUSHED = "push"  # its subject is the mechanism
CAPTURED = "marker"  # its subject is what became of the marker
HAS_FAILED = "has_failed:"  # and a session, as the name of a mark
_STORE_PATIENCE_SECONDS = 1.0
_KEPT_CHARS = 160  # of a push's first line, by which a transcript proves that it arrived


class Visit:
    def __init__(self, place: Workspace, event: Event, payload: dict[str, object] | None = None) -> None:
        self.place = place
        self.event = event
        self.activity = Activity(place)
        self.payload = payload  # the host's own
        self.said: list[str] = []
        self.result: str | None = None  # what the model is to get instead of a command's output
        self.stores = [*([place.store_path] if place.is_set_up else []), workspace.personal_store_path()]
        self.may_record = (
            place.is_set_up and "CORTEX_DOCTOR" not in os.environ and switches.is_on(place, "capture")
        )

    def offer(self, mechanism: str, pushes: list[Push], at_most: int = 1) -> list[Push]:
        """Say the first of these that are news to this agent, within the mechanism's cap."""
        if not pushes:
            return []
        event, chosen = self.event, list[Push]()
        told = (
            [subject for by, subject, _ in self.activity.told(event) if by == mechanism]
            if event.session
            else []
        )
        for push in pushes:
            if len(chosen) >= at_most or len(told) >= CAPS[mechanism]:
                break
            if not any(map(push.is_covered_by, told)) and (
                not event.session or self.activity.tell(event, mechanism, push.subject, push.entry)
            ):
                told.append(push.subject)
                chosen.append(push)
                self.say(mechanism, push)
        return chosen

    def say(self, mechanism: str, push: Push) -> None:
        self.said.append(push.text)
        opening, event = push.text.partition("\n")[0][:_KEPT_CHARS], self.event
        self.record(
            PUSHED,
            mechanism,
            entry=push.entry,
            opening=opening,
            chars=len(push.text),
            call=event.id,
            is_pending=event.is_pending,
        )

    def record(self, kind: str, subject: str = "", /, **data: object) -> None:
        if self.may_record:
            self.activity.record(kind, self.event.session, subject, 0, **data)

    def relative(self, file: str) -> str:
        return self.place.relative(os.path.join(self.event.cwd, file))

    def has_store(self) -> bool:
        return self.place.is_set_up and os.path.exists(self.place.store_path)

    def knowledge(self) -> "AbstractContextManager[Knowledge]":
        """The whole of the store, which is slow to import and to be used seldom. Check `has_store` first."""
        from contextlib import closing

        from ..memory.knowledge import Knowledge

        return closing(Knowledge(self.place, wait=_STORE_PATIENCE_SECONDS))
