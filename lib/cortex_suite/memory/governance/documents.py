"""A file as governance: its class, whether it holds, what replaced it, and its contracts."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ...code import contracts
from ...core.errors import Misuse
from . import classes, finding, front_matter, outline, records, status
from .classes import ADR, AGENT_RULE, NOT_GOVERNANCE, STANDING_RULE
from .front_matter import FrontMatter
from .inventory import Assertion
from .records import Record

_NOT_TEXT = "It is not UTF-8 text: save it as UTF-8."
_MAX_BYTES = 1 << 20
_GLOB_KEYS = ("globs", "applyto", "paths")  # Cursor's and Windsurf's, Copilot's, Claude Code's
_YES, _NO = ("true", "yes"), ("false", "no")
_BARE_NAME = re.compile(r"[^\s,]+")


@dataclass(frozen=True)
class Document:
    """A file, or one record of a log such as DECISIONS.md."""

    path: str
    title: str = ""
    type: str = NOT_GOVERNANCE
    reason: str = ""  # for its type
    status: str = status.UNKNOWN
    row: str = ""  # which record of a log it is
    number: str = ""
    text: str = ""
    parts: dict[str, str] = field(default_factory=dict)  # such as context and decision
    rest: str = ""  # of the text, beside its parts
    supersedes: list[str] = field(default_factory=list)  # after `linked`, each is a document's `name`
    superseded_by: list[str] = field(default_factory=list)
    stated_contracts: list[str] = field(default_factory=list)
    governs: list[str] = field(default_factory=list)
    is_ban: bool = False
    guidance: str = ""
    refusal: str = ""  # why it cannot be governed as it stands

    @property
    def name(self) -> str:
        return f"{self.path}#{self.row}" if self.row else self.path

    @property
    def is_in_force(self) -> bool:
        return self.type != NOT_GOVERNANCE and self.status == status.ACCEPTED and not self.refusal

    @property
    def contracts(self) -> list[str]:
        return self.stated_contracts if self.is_in_force else []

    def proposed_contracts(self) -> list[str]:
        """What its prose plainly asks for. Its context and its alternatives tell of what was not chosen."""
        prose = self.parts.get("decision", self.text) if self.type == ADR else self.text
        found = contracts.proposed_in(prose) if self.is_in_force else []
        return [each for each in found if each not in self.stated_contracts]


def read_all(root: str, paths: Iterable[str], exclude: Iterable[str] = ()) -> list[Document]:
    """Of files, folders and globs, which are absolute or start at the root."""
    root = os.path.realpath(root)
    return linked([each for path in finding.find(root, paths, exclude) for each in read(root, path)])


def read(root: str, path: str, assertions: dict[str, Assertion] | None = None) -> list[Document]:
    try:
        file = Path(root, finding.located(root, path))
        if file.stat().st_size > _MAX_BYTES:
            raise Misuse(f"It is over {_MAX_BYTES >> 20} MB: split it.")
        text = file.read_text("utf-8-sig")
        if "\0" in text:
            raise Misuse(_NOT_TEXT)
    except UnicodeDecodeError:
        return [Document(path, reason="it cannot be read", refusal=_NOT_TEXT)]
    except (Misuse, OSError) as error:
        return [Document(path, reason="it cannot be read", refusal=str(error))]
    return parse(path, text, assertions or {})


def parse(path: str, text: str, assertions: dict[str, Assertion]) -> list[Document]:
    front, body = front_matter.split(text)
    sections = outline.sections_of(outline.visible(body), has_fences=not path.lower().endswith(".rst"))
    record = _whole_record(path, sections, front)
    if why := classes.why_template(path, record):
        refusal = (
            f"It is a template ({why}): govern the records that were made from it." if assertions else ""
        )
        return [Document(path, record.title, reason=f"a template: {why}", refusal=refusal)]
    of_the_file = assertions.get("")
    is_log = classes.is_log(path) and (not of_the_file or of_the_file.type in ("", ADR))
    if logged := records.log_of(sections) if is_log else []:
        whole = Document(path, record.title, STANDING_RULE, "what a log says of itself", status.ACCEPTED)
        whole = _asserted(_with_front_matter(whole, front), of_the_file and replace(of_the_file, type=""))
        rows = [replace(each, governs=whole.governs, is_ban=whole.is_ban) for each in _rows(path, logged)]
        found = [_asserted(each, assertions.get(each.row)) for each in rows]
        found += [whole] if whole.stated_contracts or whole.guidance else []
    else:
        whole = _document(path, record, *classes.classify(path, record, front))
        found = [_asserted(_with_front_matter(whole, front), of_the_file)]
    if front_matter.is_unclosed(text) and whole.type != NOT_GOVERNANCE:
        return [replace(whole, refusal="Its front matter does not end: add a line `---`.")]
    return [_checked(each) for each in found]


def linked(documents: list[Document]) -> list[Document]:
    """With references resolved among these. A record that an accepted one supersedes is superseded."""
    pairs: dict[tuple[str, str], None] = {}  # the newer and the older
    for each in documents:
        if each.status in (status.ACCEPTED, status.SUPERSEDED):
            pairs |= {(each.name, older): None for older in _resolved(each, each.supersedes, documents)}
        pairs |= {(newer, each.name): None for newer in _resolved(each, each.superseded_by, documents)}
    found = []
    for each in documents:
        successors = [newer for newer, older in pairs if older == each.name]
        is_replaced = successors and each.status not in status.WITHDRAWN
        found.append(
            replace(
                each,
                status=status.SUPERSEDED if is_replaced else each.status,
                supersedes=[older for newer, older in pairs if newer == each.name],
                superseded_by=successors,
            )
        )
    return found


def _resolved(source: Document, references: list[str], documents: list[Document]) -> list[str]:
    """A number means the record of that number in the same log or folder, if there is just one."""
    folder, names = posixpath.dirname(source.path), []
    for reference in references:
        others = [each for each in documents if each.type == ADR and each is not source]
        if reference.isdecimal():
            named = [each for each in others if each.number == reference]
            near = [each for each in named if _shelf(each) == _shelf(source)]
        else:
            named = [
                each for each in others if posixpath.basename(each.path) == posixpath.basename(reference)
            ]
            near = [
                each for each in named if each.path == posixpath.normpath(posixpath.join(folder, reference))
            ]
            near = near or named
        if len(near) == 1:
            names.append(near[0].name)
    return names


def _shelf(document: Document) -> str:
    """Where its numbers are unique. Some teams file records in a subfolder for each status."""
    folder = PurePosixPath(document.path).parent
    if document.row:
        return document.path
    return str(folder.parent if status.named(folder.name) else folder)


def _whole_record(path: str, sections: list[outline.Section], front: FrontMatter) -> Record:
    file = PurePosixPath(path)
    headings = [
        outline.plain(each.heading) for each in sections[1:2] if each.level == 1 or "title" not in front
    ]
    title = next(iter([*headings, *front.get("title", ()), *front.get("description", ())]), file.name)
    record = records.record_of(title, sections, front)
    if headings and not outline.text_of(sections[:1]):
        record.text = outline.text_of(sections[1:])
    record.number = records.number_in(file.stem) or record.number
    return record


def _document(path: str, record: Record, kind: str, reason: str, row: str = "") -> Document:
    return Document(
        path,
        record.title,
        kind,
        reason,
        _status(path, record, kind, is_row=bool(row)),
        row=row,
        number=record.number,
        text=record.text,
        parts=record.parts,
        rest=record.rest,
        supersedes=record.supersedes,
        superseded_by=record.superseded_by,
    )


def _status(path: str, record: Record, kind: str, *, is_row: bool) -> str:
    if kind == AGENT_RULE:
        return status.ACCEPTED  # the agent reads it, whatever it says
    by_folder = status.named(PurePosixPath(path).parent.name)
    if by_folder in status.WITHDRAWN and record.status not in status.WITHDRAWN:
        return by_folder
    if stated := record.status or by_folder:
        return stated
    needs_none = kind == STANDING_RULE or ((record.is_madr or is_row) and not record.status_text)
    return status.ACCEPTED if needs_none else status.UNKNOWN


def _rows(path: str, logged: list[Record]) -> list[Document]:
    """Each is known by its number or its title, so that a row added above it changes nothing."""
    found, seen = [], Counter[str]()
    for record in logged:
        row = record.number or "-".join(re.findall(r"\w+", record.title.lower())[:8]) or "untitled"
        seen[row] += 1
        row += f"-{seen[row]}" if seen[row] > 1 else ""
        found.append(_document(path, record, ADR, "a record in a decision log", row))
    return found


def _with_front_matter(document: Document, front: FrontMatter) -> Document:
    bans = [each for each in (*front.get("ban", ()), *front.get("policy", ())) if each.lower() not in _NO]
    stated = [*front.get("contracts", ()), *front.get("contract", ())]
    for ban in bans:
        names = front_matter.members(ban)
        if not all(map(_BARE_NAME.fullmatch, names)):
            stated.append(ban)
        elif ban.lower() not in _YES:
            stated += [f"no import {name}" for name in names]
    governs = [each for value in front.get("governs", ()) for each in front_matter.members(value)]
    if document.type == AGENT_RULE and not governs and front.get("alwaysapply") != ["true"]:
        values = (value for key in _GLOB_KEYS for value in front.get(key, ()))
        governs = [f"path:{glob}" for value in values for glob in front_matter.members(value)]
    return replace(document, stated_contracts=stated, governs=governs, is_ban=bool(bans))


def _asserted(document: Document, assertion: Assertion | None) -> Document:
    """The user's word makes up for a missing status, but does not overrule one that the document states."""
    if not assertion:
        return document
    kind = assertion.type or (STANDING_RULE if document.type == NOT_GOVERNANCE else document.type)
    return replace(
        document,
        type=kind,
        reason=document.reason if kind == document.type else "asserted",
        status=status.ACCEPTED if document.status == status.UNKNOWN else document.status,
        stated_contracts=list(dict.fromkeys([*document.stated_contracts, *assertion.contracts])),
        governs=assertion.scope or document.governs,
        is_ban=document.is_ban or assertion.is_ban,
        guidance=assertion.guidance,
    )


def _checked(document: Document) -> Document:
    """What a withdrawn record asked for no longer matters."""
    if document.type != NOT_GOVERNANCE and document.status not in status.WITHDRAWN:
        try:
            contracts.Scope(document.governs)
            for text in document.stated_contracts:
                contracts.parse(text, document.governs)
        except Misuse as error:
            return replace(document, refusal=str(error))
    return document
