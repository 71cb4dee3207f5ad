"""Code as the guard sees it: tokens, with no parser and no comments."""

import re

from ..languages import suffix_of

_PROSE_SUFFIXES = frozenset({".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".org"})

_HASH_COMMENTS = frozenset(
    {".py", ".pyi", ".ipynb", ".rb", ".rake", ".sh", ".yml", ".yaml", ".toml", ".tf", ".txt"}
)
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){0,200}+'"""
_WITH_HASH = rf"""(?s:(\"\"\".*?(?:\"\"\"|\Z)))|{_STRING}|(#(?!\{{)[^\n]*)"""
_WITH_SLASHES = rf"""{_STRING}|((?<!:)//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|(?m:^[ \t]*+\*[ /][^\n]*))"""
_TOKEN = re.compile(r"\w+|::|->|\?\.|[^\w\s;]")
_SAME_AS = {"::": ".", "->": ".", "?.": ".", "'": '"'}


def is_prose(path: str) -> bool:
    return suffix_of(path) in _PROSE_SUFFIXES and not path.endswith(("CMakeLists.txt", "requirements.txt"))


def tokens(code: str) -> list[str]:
    """`a::b`, `a->b` and `a?.b` all read as `a.b`; quotes are alike, and semicolons are left out."""
    return [_SAME_AS.get(token, token) for token in _TOKEN.findall(code)]


def without_comments(code: str, path: str) -> str:
    pattern = _WITH_HASH if suffix_of(path) in _HASH_COMMENTS else _WITH_SLASHES
    return re.sub(pattern, lambda match: "" if match.lastindex else match[0], code)
