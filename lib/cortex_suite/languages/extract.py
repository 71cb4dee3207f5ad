"""The way in: one file's name and bytes to its facts, or to the reason why it has none."""

import codecs
import re
from importlib import import_module
from itertools import pairwise

from . import SUFFIXES, family_of, suffix_of
from .comments import is_licence
from .facts import BUILD_OUTPUT, CALLABLE_KINDS, UNKNOWN, Facts, Mention, Unreadable
from .mentions import WATCHED
from .text import clip

LONG_LINE = 5000
MAX_SIGNATURE = 600
_BUILT_NAME = r"(?a)[.-](?:min|([0-9a-f]{8,64})|([\w-]{8}))(?:\.chunk|\.bundle)?\.[cm]?js$"


def extract(path: str, content: bytes) -> Facts:
    """Raises Unreadable for build output, for what is not text, and for what defeats the parser."""
    suffix = suffix_of(path)
    language, module = SUFFIXES[suffix]
    if b"\0" in content[:1024]:
        raise Unreadable("not UTF-8 text (UTF-16 or binary): save it as UTF-8")
    source = _with_plain_line_ends(content.removeprefix(codecs.BOM_UTF8))
    if family_of(language) == "javascript":
        if _has_built_name(path):
            raise Unreadable(f"{BUILD_OUTPUT} (hashed or .min file name)")
        # One inlined image does not make a hand-written file a bundle.
        if 2 * sum(len(line) for line in source.split(b"\n") if len(line) > LONG_LINE) > len(content):
            raise Unreadable(f"{BUILD_OUTPUT} (mostly lines over {LONG_LINE:,} characters)")
    try:
        return _finish(import_module(f"{__package__}.{module}").read(source, suffix))
    except RecursionError:
        raise Unreadable("nested too deeply") from None


def mentions_in(path: str, content: bytes, word: str) -> list[Mention]:
    token = WATCHED.set(word.encode())
    try:
        return extract(path, content).mentions
    finally:
        WATCHED.reset(token)


def _with_plain_line_ends(source: bytes) -> bytes:
    if b"\r" in source:
        source = source.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return source if source.endswith(b"\n") else source + b"\n"


def _finish(facts: Facts) -> Facts:
    """Apply what holds in every language, once the rules have run."""
    top_line = min((item.first_line for item in facts.items), default=0)
    for item in facts.items:
        if item.first_line == top_line and item.doc and is_licence(item.doc):
            item.doc = ""
        item.signature = clip(item.signature, MAX_SIGNATURE)
        parent = None if item.parent is None else facts.items[item.parent]
        if parent and parent.kind in CALLABLE_KINDS and item.owner == parent.qualified:
            item.visibility = "local"
        if item.value[:1] == UNKNOWN:
            item.value = ()
    return facts


def _has_built_name(path: str) -> bool:
    match = re.search(_BUILT_NAME, path)
    if not match:
        return False
    hexadecimal, base64 = match.groups()
    if hexadecimal:
        return not hexadecimal.isdigit() and not hexadecimal.isalpha()  # a date or a word is no hash
    if base64:
        # A hash changes between capitals, small letters and digits far more often than a word does.
        classes = [(letter.isupper(), letter.islower()) for letter in base64 if letter.isalnum()]
        changes = sum(a != b for a, b in pairwise(classes))
        return changes >= (3 if base64.isupper() else 5)
    return True
