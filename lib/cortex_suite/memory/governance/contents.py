"""A document as an entry."""

from ..entries import Content
from .classes import ADR
from .documents import Document

_STATUSES = {"superseded": "superseded", "deprecated": "retracted", "rejected": "retracted"}
_MAX_TITLE_CHARS = 200
_MAX_PART_CHARS = 8_000
_MAX_BODY_CHARS = 32_000


def content_of(document: Document, contracts: list[str]) -> Content:
    is_record = document.type == ADR
    parts = document.parts if is_record else {}
    body = "\n\n".join(filter(None, [document.guidance, document.rest if parts else document.text]))
    return Content.of(
        {
            "kind": "decision" if is_record else "rule",
            "key": document.name,
            "status": _STATUSES.get(document.status, "active"),
            "title": document.title[:_MAX_TITLE_CHARS] or document.name,
            "body": _cut(body, _MAX_BODY_CHARS, document),
            "document": document.path,
            "document_type": document.type,
            "standing": document.status,
            "contracts": contracts,
            "governs": document.governs,
            "is_ban": (document.is_ban and document.is_in_force) or None,
        }
        | {name: _cut(text, _MAX_PART_CHARS, document) for name, text in parts.items()}
    )


def _cut(text: str, limit: int, document: Document) -> str:
    if len(text) <= limit:
        return text
    # At a line's end, if there is one: half a secret would not be known for one, and masked.
    kept = text[:limit].rpartition("\n")[0] or text[:limit].rpartition(" ")[0]
    return f"{kept}\n[Cut here. The rest is in {document.path}.]"
