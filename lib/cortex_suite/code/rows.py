"""One file on disk to its rows in the index. This is the work that a cold index spreads over the cores."""

import os
import re
from _blake2 import blake2b  # what `hashlib` gives, after milliseconds of loading OpenSSL
from collections import defaultdict
from functools import lru_cache
from itertools import groupby

from ..core import words
from ..core.errors import Failure
from ..languages import language_of
from ..languages.facts import CANNOT_BE_READ, Facts, Item, Unreadable
from . import schema
from .schema import Parsed, Row

MAX_FILE_BYTES = 10 << 20
_MAX_ABOUT_CHARS = 600
_CACHED_NAMES = 1024
_GENERATED = rb"@generated|do not (?:edit|modify)|auto-?generated|(?:code|file) (?:is )?generated"
_MEMBER_KINDS = frozenset({"field", "variant", "impl", "namespace"})  # found through what holds them


def read_source(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if (size := os.fstat(file.fileno()).st_size) > MAX_FILE_BYTES:
                raise Unreadable(
                    f"too large ({size / 2**20:.0f} MiB; the limit is {MAX_FILE_BYTES >> 20} MiB)"
                )
            return file.read()
    except OSError as error:
        raise Unreadable(f"{CANNOT_BE_READ} ({error.strerror})") from None


def hash_of(content: bytes) -> bytes:
    return blake2b(content, digest_size=12).digest()


def crashed(root: str, path: str) -> Parsed:
    """Its hash is kept, so that the same content is not tried again in the server's own process."""
    try:
        return _skipped(path, "the parser crashed", hash_of(read_source(os.path.join(root, path))))
    except Unreadable as reason:
        return _skipped(path, str(reason), b"")


def _skipped(path: str, reason: str, content_hash: bytes) -> Parsed:
    return Parsed(path, content_hash, language_of(path) or "", reason, None, False, 0, {})


def parse_file(root: str, path: str) -> Parsed:
    try:
        from ..languages.extract import extract
    except ImportError as error:
        raise Failure(
            f"Reading code needs the package {error.name}: run install.sh, or pip install it."
        ) from None
    content_hash = b""
    try:
        content = read_source(os.path.join(root, path))
        content_hash = hash_of(content)
        facts = extract(path, content)
        rows = fact_rows(facts) | {"search": _search_rows(path, content, facts.items)}
    except Unreadable as reason:
        return _skipped(path, str(reason), content_hash)
    except Exception as error:  # one file that trips a rule of ours must not fail every answer
        return _skipped(path, f"a bug in our reader ({error!r}): please report it", content_hash)
    is_generated = bool(re.search(_GENERATED, content[:500].lower()))
    return Parsed(
        path, content_hash, facts.language, None, facts.error_line, is_generated, len(content), rows
    )


def fact_rows(facts: Facts) -> dict[str, list[Row]]:
    return {
        "items": [schema.item_row(item, _extended_type(item, facts.items)) for item in facts.items],
        "imports": [schema.import_row(*numbered) for numbered in enumerate(facts.imports)],
        "calls": schema.call_rows(facts.calls),
    }


def _extended_type(item: Item, items: list[Item]) -> str | None:
    if item.kind == "impl":
        return item.name
    is_inside_owner = item.parent is not None and items[item.parent].qualified == item.owner
    return None if is_inside_owner or not item.owner else item.owner.rpartition(".")[2]


def _search_rows(path: str, content: bytes, items: list[Item]) -> list[Row]:
    """Each line's words go to the innermost item around it, so a class does not repeat its methods."""
    lines = content.splitlines()
    searched = [item for item in items if item.kind not in _MEMBER_KINDS]
    holders = [schema.TOP_LEVEL] * (len(lines) + 1)
    for item in searched:
        holders[item.first_line - 1 : item.last_line] = [item.number] * (item.last_line - item.first_line + 1)
    bodies: defaultdict[int, list[bytes]] = defaultdict(list)
    start = 0
    for holder, run in groupby(holders):
        end = start + len(list(run))
        bodies[holder] += lines[start:end]
        start = end

    def body_of(number: int) -> str:
        return words.distinct_terms(b"\n".join(bodies[number]))

    place = _distinct_terms(path.rpartition(".")[0])
    rows: list[Row] = []
    for item in searched:
        about = _distinct_terms(f"{item.owner} {item.doc[:_MAX_ABOUT_CHARS]}")
        rows.append((item.number, _distinct_terms(item.name), about, body_of(item.number), place))
    return [*rows, (schema.TOP_LEVEL, "", "", body_of(schema.TOP_LEVEL), place)]


@lru_cache(_CACHED_NAMES)
def _distinct_terms(text: str) -> str:
    return words.distinct_terms(text.encode())
