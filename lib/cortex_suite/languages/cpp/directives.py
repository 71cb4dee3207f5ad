"""The facts in directives: what a file includes, the macros that it defines, and what those call."""

from itertools import pairwise

from ..facts import UNKNOWN, Call, Facts, Import, Item
from ..text import MAX_VALUE, clip, digest
from .preprocessor import Directive
from .tokens import BUILT_IN_TYPES, Token, is_name, pair_brackets

_GUARD_TESTS: tuple[list[bytes], ...] = ([], [b"!", b"defined"], [b"!", b"defined", b"(", b")"])


def record(directives: list[Directive], facts: Facts) -> None:
    guard = _include_guard(directives)
    for directive in directives:
        if not directive.tokens or directive is guard:
            continue
        if directive.keyword in (b"include", b"include_next", b"import"):
            path = _spelled(directive.tokens)
            if path.startswith(('"', "<")):
                facts.imports.append(Import(path.strip('"'), "", "*", directive.line, None))
        elif directive.keyword == b"define" and is_name(directive.tokens[0].text):
            _define(directive, facts)


def _include_guard(directives: list[Directive]) -> Directive | None:
    """The `#define` with no value that answers the file's first test."""
    for test, define in pairwise(directives):
        if test.keyword.startswith(b"if"):
            if define.keyword != b"define" or not define.tokens:
                return None
            name, *value = (token.text for token in define.tokens)
            tested = [token.text for token in test.tokens]
            is_tested = name in tested and [text for text in tested if text != name] in _GUARD_TESTS
            is_flag = not value or (value == [b"1"] and name.rstrip(b"_").endswith((b"_H", b"_HPP")))
            return define if is_tested and is_flag and directives[-1].keyword == b"endif" else None
    return None


def _define(directive: Directive, facts: Facts) -> None:
    tokens = directive.tokens
    texts = [token.text for token in tokens]
    closers = pair_brackets(texts)
    takes_arguments = texts[1:2] == [b"("] and tokens[1].start == tokens[0].end
    body_start = closers.get(1, 0) + 1 if takes_arguments else 1
    value = "" if takes_arguments else clip(_spelled(tokens[body_start:]), MAX_VALUE)
    macro = Item(
        number=len(facts.items),
        parent=None,
        name=_spelled(tokens[:1]),
        kind="macro" if takes_arguments else "const",
        owner="",
        namespace="",
        line=directive.line,
        first_line=directive.line,
        last_line=directive.last_line,
        signature=f"#define {_spelled(tokens[:body_start])} {value}".rstrip(),
        digest=digest(b"".join(texts)),
    )
    facts.items.append(macro)
    parameters = set(texts[:body_start])
    for index in range(body_start, len(texts) - 1):
        before = texts[index - 1] if index > body_start else b""
        if (
            texts[index] not in parameters
            and index + 1 in closers
            and _is_call(before, *texts[index : index + 2])
        ):
            receiver = UNKNOWN if before in (b".", b"->", b"::") else ()
            arguments = (UNKNOWN,) * _count_arguments(texts, closers, index + 1)
            name, line = _spelled([tokens[index]]), directive.line_of(tokens[index])
            facts.calls.append(Call(name, line, macro.number, receiver, "call", arguments))


def _is_call(before: bytes, name: bytes, after: bytes) -> bool:
    """A macro's body need not parse by itself, so its calls are told by their neighbours."""
    is_declared = is_name(before) or before in BUILT_IN_TYPES or before in (b"*", b"~", b"##")
    return after == b"(" and is_name(name) and not name.startswith(b"__") and not is_declared


def _count_arguments(texts: list[bytes], closers: dict[int, int], opener: int) -> int:
    commas, index = 0, opener + 1
    while index < closers[opener]:
        commas += texts[index] == b","
        index = closers.get(index, index) + 1
    return commas + 1 if index > opener + 1 else 0


def _spelled(tokens: list[Token]) -> str:
    """Tokens on one line, with a space wherever the source had anything between them."""
    pieces = [token.text for token in tokens[:1]]
    pieces += [b" " * (earlier.end < later.start) + later.text for earlier, later in pairwise(tokens)]
    return b"".join(pieces).decode("utf-8", "replace")
