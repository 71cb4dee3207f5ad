"""Text to search terms, the same way for code, for knowledge and for queries.

Terms are stored in full-text tables: a change to what they are needs a store migration that rebuilds them.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

# Kana, the Han blocks and Hangul: written without spaces, or with particles glued on.
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Compiled at its first use: the ranges take milliseconds, and a hook may not need it.
_WORD = rf"[{_CJK}]+|\b[cC](?:\+\+|#)|[^\W{_CJK}]+"
_ASCII_WORD = r"\b[cC](?:\+\+|#)|\w+"
_PART = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_SPELLED_OUT = {"c++": "cpp", "c#": "csharp"}
_ONLY_WORD_BYTES = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else ord(" ") for b in range(256))
_VOWELS = frozenset("aeiouy")
_SHORTEST_ROOTS = {"ment": 5, "ion": 5, "er": 4, "or": 5, "ly": 5, "e": 3}  # that may lose each ending
_ENDINGS = tuple(_SHORTEST_ROOTS)
_CACHED_WORDS = 1 << 16
_CACHED_PARTS = 1 << 13

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can
    could did do does doing for from had has have having he her here him his how i if in into is it its just
    me more most my no nor not of on once only or other our out over own s same she should so some such t
    than that the their them then there these they this those through to too under until up us very was we
    were what when where which while who whom why will with would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Words and identifiers, as they are spelled."""
    return re.findall(_ASCII_WORD if text.isascii() else _WORD, text)


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of_word(word)]


def distinct_terms(content: bytes) -> str:
    """The terms of UTF-8 text, each once. Splitting bytes is several times faster than `words`."""
    pieces = dict.fromkeys(content.translate(_ONLY_WORD_BYTES).split())
    return " ".join(dict.fromkeys(chain.from_iterable(map(_terms_of_piece, pieces))))


class _TermsByPiece(dict[bytes, tuple[str, ...]]):
    """Asked for every word of a project, where `lru_cache` would take twice the time and memory."""

    def __missing__(self, piece: bytes) -> tuple[str, ...]:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        text = piece.decode("utf-8", "replace")
        found = self[piece] = _stems_of(text) if text.isascii() else tuple(terms(text))
        return found


_terms_of_piece = _TermsByPiece().__getitem__


def query_terms(query: str) -> list[str]:
    """The distinct terms worth searching for. Stop words count only when there is nothing else."""
    found = words(query)
    telling = [word for word in found if word.lower() not in STOP_WORDS] or found
    return list(dict.fromkeys(term for word in telling for term in terms_of_word(word)))


@lru_cache(_CACHED_WORDS)
def terms_of_word(word: str) -> tuple[str, ...]:
    """The stems of an identifier's parts, and the whole: `bulk_create` and `BulkCreate` are alike."""
    if not word.isascii():
        if is_cjk(word):
            return tuple(word[i : i + 2] for i in range(max(1, len(word) - 1)))
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    return _stems_of(_SPELLED_OUT.get(word.lower(), word))


def _stems_of(identifier: str) -> tuple[str, ...]:
    pieces = parts(identifier)
    stems = tuple(map(_stem_of_part, pieces))
    return (*stems, stem("".join(pieces))) if len(pieces) > 1 else stems


def is_cjk(word: str) -> bool:
    return re.match(f"[{_CJK}]", word) is not None


def parts(identifier: str) -> list[str]:
    if identifier.islower() and identifier.isascii() and identifier.replace("_", "").isalpha():
        return identifier.replace("_", " ").split()  # most are like this, and the pattern is far slower
    return list(map(str.casefold, _PART.findall(identifier)))


def stem(word: str) -> str:
    """A light English stemmer: `validate`, `validators` and `validation` meet, and little else does."""
    if len(word) <= 3:
        return word[:-1] + "i" if word[1:] in ("ry", "ly") else word
    if word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith("eed"):
        root = word.removesuffix("ed" if word.endswith("ed") else "ing")
        if len(root) >= 3 and _VOWELS.intersection(root):
            is_doubled = root[-1] == root[-2] and root[-1] not in "lsz" and len(root) > 3
            word = root[:-1] if is_doubled else root
    if word.endswith(_ENDINGS):
        for ending, shortest_root in _SHORTEST_ROOTS.items():
            if word.endswith(ending) and len(word) - len(ending) >= shortest_root:
                word = word.removesuffix(ending)
    return word[:-1] + "i" if word.endswith("y") and word[-2] not in _VOWELS else word


_stem_of_part = lru_cache(_CACHED_PARTS)(stem)  # parts recur far more often than whole identifiers


def any_of(search_terms: list[str]) -> str:
    """An FTS5 query for rows with any of these terms. Quoted, they are never read as syntax."""
    return " OR ".join('"' + term.replace('"', '""') + '"' for term in search_terms)
