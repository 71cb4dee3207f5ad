"""What is searched of an entry. A change to `search_fields` needs a migration that rebuilds its table."""

from collections.abc import Iterator

from ..core import words
from ..core.ranking import Field
from .entries import Content
from .kinds import KINDS

# The full-text table's columns, in order.
FIELDS = {"title": Field(2.0, 15), "body": Field(1.0, 40), "code": Field(1.5, 12), "tags": Field(2.0, 5)}
_RATINGS = ("importance", "confidence")


def search_fields(content: Content) -> list[str]:
    """The search terms for each of FIELDS."""
    return [" ".join(words.terms(text)) for text in _texts(content).values()]


def embedded_text(content: Content) -> str:
    """What an embedding model reads. The long body is last, since the end may be cut off."""
    texts = _texts(content)
    return "\n".join(texts[name] for name in ("title", "tags", "code", "body") if texts[name])


def _texts(content: Content) -> dict[str, str]:
    kind, own = KINDS[content.kind], dict(content.fields)
    # A turn is known by who spoke. Its key is a serial number, whose digits would match any date.
    label = own.pop("speaker", None) if content.kind == "turn" else content.key
    values = {
        "title": [content.title, own.pop(kind.titled_by, None)],
        "code": [own.pop(name, None) for name in kind.code_fields],
        "body": [content.body, *(value for name, value in own.items() if name not in _RATINGS)],
        "tags": [label, *content.tags],
    }
    return {name: " ".join(_leaves(values[name])) for name in FIELDS}


def _leaves(value: object) -> Iterator[str]:
    """The strings and numbers of a JSON value. The names of its fields are not what it says."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _leaves(each)
    elif value and not isinstance(value, bool):
        yield str(value)
