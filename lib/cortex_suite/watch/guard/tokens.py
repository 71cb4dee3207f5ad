"""Code as the guard sees it: tokens, with no parser and no comments."""

import re

from ...languages import suffix_of

_PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".org")
_BUILD_FILES = ("CMakeLists.txt", "requirements.txt")

# Every alternative starts with one literal character, which lets `re` skip quickly to the next of those.
_HASH = r"#(?![{\[])[^\n]*"
_SLASHES = r"//(?<!://)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\n[ \t]*+\*[ /][^\n]*"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"
_COMMENTS = {
    **dict.fromkeys((".py", ".pyi", ".ipynb", ".rb", ".rake", ".sh", ".ps1", ".txt"), _HASH),
    **dict.fromkeys((".yml", ".yaml", ".toml", ".ini", ".cfg", ".properties", ".env"), _HASH),
    **dict.fromkeys((".php", ".tf"), f"{_HASH}|{_SLASHES}"),
    **dict.fromkeys((".html", ".xml", ".vue", ".svelte"), f"{_MARKUP}|{_SLASHES}"),
    ".sql": rf"--[^\n]*|{_SLASHES}",
}
_STRINGS = r'''"""(?s:.*?)(?:"""|\Z)|`[^`]*+`|"(?:[^"\\\n]++|\\.)*+"?'''
_IN_APOSTROPHES = r"'(?<!\\')(?:[^'\\\n]|\\.){0,200}+'"
_CHARACTER = r"'\\?.'"  # in Rust, any other apostrophe starts a lifetime
_SQL_VERBS = ("SELECT ", "INSERT ", "UPDATE ", "DELETE ", "CREATE ", "ALTER ", "DROP ")
# A string's later lines are indented beyond any code, so that none of them ends the block that it is in.
_BREAK_IN_A_STRING = "\n" + " " * 40

_TOKEN = re.compile(r'\w+|"[^"\n]*"|::|->|\?\.|=>|</|/>|[=!<>+-]=|\.\.\.|[^\w\s$]')
_SAME_AS = {"::": ".", "->": ".", "?.": "."}


def is_prose(path: str) -> bool:
    return suffix_of(path) in _PROSE_SUFFIXES and not path.endswith(_BUILD_FILES)


def code_lines(text: str, path: str) -> list[str]:
    """The text's lines, without comments, and with each string in double quotes and on one line."""
    suffix = suffix_of(path)
    apostrophes = _CHARACTER if suffix == ".rs" else _IN_APOSTROPHES
    pattern = f"{_COMMENTS.get(suffix, _SLASHES)}|{_STRINGS}|{apostrophes}"
    return re.sub(pattern, _simplified, f"\n{text}").split("\n")[1:]


def _simplified(match: re.Match[str]) -> str:
    written = match[0]
    if written[0] not in "\"'`":  # a comment
        return "\n" * written.count("\n")
    content = written.strip(written[0]).replace('"', "'")
    if content.lstrip().startswith(_SQL_VERBS):
        return content.replace("\n", _BREAK_IN_A_STRING)
    has_holes = match.string.endswith(("f", "$"), 0, match.start()) or "${" in content or "#{" in content
    if not has_holes:
        return '"' + content.replace("\n", f'"{_BREAK_IN_A_STRING}"') + '"'
    return _BREAK_IN_A_STRING.join(f'"{line}"{_holes(line)}' for line in content.split("\n"))


def _holes(line: str) -> str:
    """The code that a string interpolates."""
    return "".join(f" + {piece.partition('}')[0]}" for piece in line.split("{")[1:])


def tokens(line: str) -> list[str]:
    """`a::b`, `a->b` and `a?.b` all read as `a.b`, but `a -> b` is a lambda. A string is one token."""
    return [_SAME_AS.get(token, token) for token in _TOKEN.findall(line.replace(" -> ", " => "))]


def words_of_string(token: str) -> list[str]:
    return tokens(token.strip('"'))
