"""Vue and Svelte components: their `<script>` blocks, read at the lines where they stand."""

import re
from collections.abc import Iterator

from . import javascript, mentions
from .facts import UNKNOWN, Facts, Item, Mention
from .javascript.modules import DEFAULT
from .text import digest

_COMMENT_OR_SCRIPT = re.compile(rb"<!--|(?:^|(?<=>))[ \t]*+<script(?=[\s>])", re.MULTILINE)
# A quoted value may hold a `>`, as in Vue's generic="T extends List<U>".
_REST_OF_TAG = re.compile(rb"""(?:[^>"']|"[^"]*+"|'[^']*+')*+>""")
_DIALECT = re.compile(rb"""\s(?:lang|type)=["']?([\w/+-]++)""")
# The markup's code: what is in braces, the value of a directive, and a component's tag.
_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)"
    rb"""|(?P<code>\{[^{}]*+\}|(?<=\s)(?:v-|[:@#])[^\s="]*+=(?P<quote>")[^"]*+"|<[A-Z][\w.]*+)""",
    re.DOTALL,
)
# In rising order of what the grammar accepts. Any other dialect is data, or a language that we lack.
_SUFFIXES = {
    **dict.fromkeys([b"js", b"jsx", b"javascript", b"module", b"text/javascript", b"text/babel"], ".js"),
    **dict.fromkeys([b"ts", b"typescript", b"text/typescript"], ".ts"),
    b"tsx": ".tsx",
}


def read(source: bytes, _suffix: str) -> Facts:
    """The blocks share their top-level names, so they are read as one file with the markup left out."""
    pieces, suffixes, position = [], [".js"], 0
    for start, end, suffix in _scripts(source):
        pieces += [b"\n" * source.count(b"\n", position, start) or b" ", source[start:end]]
        suffixes.append(suffix)
        position = end
    widest = max(suffixes, key=list(_SUFFIXES.values()).index)
    facts = javascript.read(b"".join(pieces) + b"\n", widest, is_component=True)
    if not _has_default_export(facts):
        facts.items.append(_component(len(facts.items), source))
    if word := mentions.WATCHED.get():
        facts.mentions += _mentions_in_markup(source, word, _top_level_names(facts))
    return facts


def _top_level_names(facts: Facts) -> set[str]:
    return {each.alias for each in facts.imports} | {each.name for each in facts.items if each.parent is None}


def _mentions_in_markup(source: bytes, word: bytes, known: set[str]) -> Iterator[Mention]:
    """A template is not parsed, but to leave its uses out would make a rename look finished."""
    line, counted_to = 1, 0
    for stretch in _MARKUP.finditer(source):
        start = max(stretch.start(), stretch.end("quote"))  # past a directive's own name
        for match in mentions.whole(word).finditer(source, start, stretch.end()) if stretch["code"] else ():
            line, counted_to = line + source.count(b"\n", counted_to, match.start()), match.start()
            is_quoted = source.endswith(b"'", start, match.start())
            chain = mentions.ending_at(source, match.start(), word.decode())
            # Any other name is a loop's variable, a prop, or a member of the component.
            yield Mention(
                line, "string" if is_quoted else "expression", chain if chain[0] in known else UNKNOWN
            )


def _has_default_export(facts: Facts) -> bool:
    is_defined = any(item.qualified == DEFAULT for item in facts.items)
    return is_defined or any(each.exported and each.alias == DEFAULT for each in facts.imports)


def _component(number: int, source: bytes) -> Item:
    """What importing the file gives: the compiler makes a default export of all of it."""
    return Item(
        number=number,
        parent=None,
        name=DEFAULT,
        kind="class",
        owner="",
        namespace="",
        line=1,
        first_line=1,
        last_line=source.count(b"\n"),
        signature="export default",
        digest=digest(source),
    )


def _scripts(source: bytes) -> Iterator[tuple[int, int, str]]:
    """Where the code of each block starts and ends, and the suffix of a file that would hold it."""
    position = 0
    while opener := _COMMENT_OR_SCRIPT.search(source, position):
        if opener[0] == b"<!--":
            position = _end_of(source, b"-->", opener.end())
            continue
        tag = _REST_OF_TAG.match(source, opener.end())
        if tag is None:
            return
        position = tag.end() if tag[0].endswith(b"/>") else _end_of(source, b"</script", tag.end())
        dialect = _DIALECT.search(tag[0])
        if suffix := _SUFFIXES.get(dialect[1] if dialect else b"js"):
            yield tag.end(), position, suffix


def _end_of(source: bytes, closer: bytes, start: int) -> int:
    """What is never closed runs to the end of the file."""
    found = source.find(closer, start)
    return found if found >= 0 else len(source)
