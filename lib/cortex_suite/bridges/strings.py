"""What is known of a string: constants, templates, concatenation and format strings, folded."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ..core.numbers import is_number
from . import syntax
from .expressions import MAX_ALTERNATIVES, Call, Expr
from .halves import HOLE

_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-zA-Z]")
_BRACE_FIELD = re.compile(r"\{([^{}:!]*+)[^{}]*+\}")
_FORMATS = {
    **dict.fromkeys(["Sprintf", "sprintf", "formatted"], _PERCENT_FIELD),
    **dict.fromkeys(["Format", "format"], _BRACE_FIELD),
}
_JOIN_WITH_SLASHES = frozenset({"urljoin", "JoinPath", "Join", "urlJoin", "joinURL", "join_url", "join"})
# They give their first argument back, as far as its path goes.
_CONVERSIONS = frozenset(
    {
        "resolve",
        "decodeURI",
        "string",
        "TrimRight",
        "TrimSuffix",
        "fromHttpUrl",
        "fromUriString",
        "fromPath",
        "str",
        "String",
        "URI",
        "Uri",
        "URL",
        "create",
        "parse",
        "Parse",
        "from",
        "encodeURI",
        "rtrim",
        "trim",
    }
)
_TRIMS = frozenset(
    {
        "String",
        "trim_end_matches",
        "toUriString",
        "toUri",
        "queryParam",
        "queryParams",
        "build",
        "buildAndExpand",
        "encode",
        "toString",
        "ToString",
        "to_s",
        "trim",
        "strip",
        "rstrip",
        "TrimEnd",
        "chomp",
        "replace",
        "href",
        "request_uri",
        "path",
    }
)
# They take a setting's name, and then its default.
_SETTING = re.compile(r"(?i)get_?env\w*|env|env(?:iron)?\.(?:get|fetch|str)|getProperty|p?flag\.String")
_MAX_TERMS = 64


@dataclass(frozen=True)
class Text:
    """Pieces of literal text and holes, each with the expression that it came from."""

    pieces: tuple[tuple[str, Expr], ...] = ()

    @property
    def value(self) -> str:
        return "".join(text for text, _ in self.pieces)

    def __add__(self, other: Text) -> Text:
        return Text((self.pieces + other.pieces)[:_MAX_TERMS])


def texts(expr: Expr | None) -> list[Text]:
    """One for each branch of a conditional. Of a setting and its default, the default."""
    found = list(
        {each.value: each for value in (expr.values() if expr else ()) for each in _of_value(value)}.values()
    )
    if not any(each.value.strip(HOLE) for each in found):
        return [each for each in found if each.value][:1] or found
    return [each for each in found if each.value.strip(HOLE) or not each.value][:MAX_ALTERNATIVES]


def literals(expr: Expr | None) -> list[str]:
    """The values that are known in full, of a string or of a list of strings."""
    found = (each.value for element in (expr.elements() if expr else ()) for each in texts(element))
    return [each for each in found if HOLE not in each]


def literal(expr: Expr | None) -> str | None:
    return next(iter(literals(expr)), None)


def _of_value(value: Expr) -> list[Text]:
    node = value.node
    if node.type in syntax.SYMBOLS:
        return [_piece(syntax.bare(node), value)]
    if node.type in syntax.STRINGS:
        return _of_string(value)
    if node.type in syntax.OPERATIONS:
        return _of_operation(value)
    if node.type == "macro_invocation" and value.written.startswith("format!"):
        return _of_format_macro(value)
    return (_of_call(value.call) if value.call else None) or [_piece(HOLE, value)]


def _of_string(value: Expr) -> list[Text]:
    if value.node.type == "verbatim_string_literal":
        return [_piece(value.written[2:-1], value)]
    terms = []
    for part in syntax.parts(value.node):
        if part.type in syntax.STRING_TEXT:
            terms.append([_piece(syntax.text(part), value)])
        elif part.type in syntax.INTERPOLATIONS:
            inner = [each for each in syntax.parts(part) if each.type != "interpolation_brace"]
            terms.append(texts(value.at(inner[0])) if inner else [])
        elif not part.type.endswith(("_start", "_end", "_quote", "_delimiter")):
            terms.append(texts(value.at(part)))
    return _product(terms)


def _of_operation(value: Expr) -> list[Text]:
    operator, sides = syntax.text(syntax.field(value.node, "operator")), syntax.parts(value.node)
    if operator == "%" and len(sides) == 2:
        return _filled(value.at(sides[0]), _PERCENT_FIELD, value.at(sides[1]).elements(), {})
    if operator not in ("+", ".", "+=", ".="):
        return [_piece(HOLE, value)]
    while len(sides) < _MAX_TERMS and sides[0].type == value.node.type:
        if syntax.text(syntax.field(sides[0], "operator")) != operator:
            break
        sides[:1] = syntax.parts(sides[0])
    return _product([texts(value.at(each)) for each in sides])


def _of_call(call: Call) -> list[Text] | None:
    name, receiver, given = call.name, call.receiver, call.arguments
    if len(given) > 1 and _reads_a_setting(call):
        return [each for each in texts(given[1]) if each.value]
    if name in _FORMATS:
        is_method = receiver is not None and any(each.value.strip(HOLE) for each in texts(receiver))
        template, *rest = ([receiver] if is_method and receiver else []) + given or [call.expr]
        fields = _PERCENT_FIELD if call.expr.source.family in ("java", "ruby") else _FORMATS[name]
        return _filled(template, fields, rest, call.named) if template is not call.expr else None
    if name == "JoinPath" and receiver and receiver.written != "url":  # Go's method, not its function
        return _with_slashes([receiver, *given])
    if (name in _JOIN_WITH_SLASHES or name == "Uri") and len(given) > 1:
        return _with_slashes(given)
    if name == "nameof" and given:
        return [_piece(given[0].written.rpartition(".")[2], call.expr)]
    if name == "join" and receiver and len(given) == 1 and call.expr.source.family == "rust":
        return _product([texts(receiver), texts(given[0])])
    if name in ("concat", "path") and receiver and given:
        return _product([texts(each) for each in (receiver, *given)])
    if (name in _CONVERSIONS or call.expr.node.type == "implicit_object_creation_expression") and given:
        is_relative_to = name == "URL" and len(given) == 2
        return _product([[_piece(HOLE, given[1])], texts(given[0])]) if is_relative_to else texts(given[0])
    return texts(receiver) if name in _TRIMS and receiver else None


def _reads_a_setting(call: Call) -> bool:
    owner = call.receiver.written.rpartition(".")[2] if call.receiver else ""
    return bool(_SETTING.fullmatch(call.name) or _SETTING.fullmatch(f"{owner}.{call.name}"))


def _with_slashes(given: list[Expr]) -> list[Text]:
    """One slash between each two: a second one after an unknown base would read as a host."""
    terms = [texts(given[0])]
    for each in given[1:]:
        terms.append(
            [text if text.value.startswith("/") else _piece("/", each) + text for text in texts(each)]
        )
    return _product(terms)


def _of_format_macro(value: Expr) -> list[Text]:
    """A macro's arguments are only tokens: a lone name among them can still be followed."""
    arguments: list[list[Expr]] = [[]]
    for token in value.node.named_children[-1].children[1:-1]:
        if token.type == ",":
            arguments.append([])
        else:
            arguments[-1].append(value.at(token))
    unknown = value.at(value.node.children[-1])
    template, *rest = (_of_tokens(each) or unknown for each in arguments)
    captured = {
        name: found[0] for name in _BRACE_FIELD.findall(template.written) if (found := value.visible(name))
    }
    return _filled(template, _BRACE_FIELD, rest, captured)


def _of_tokens(tokens: list[Expr]) -> Expr | None:
    tokens = [each for each in tokens if each.written != "&"]
    if len(tokens) == 1:
        return tokens[0]
    is_a_path = bool(tokens) and all(each.written == "::" for each in tokens[1::2])
    chain = tuple(each.written for each in tokens[::2])
    found = tokens[0].project.definitions(tokens[0].source, tokens[0].place.line, chain) if is_a_path else []
    return next(iter(tokens[0].defined(found)), None) if found else None


def _filled(template: Expr, fields: re.Pattern[str], given: list[Expr], named: dict[str, Expr]) -> list[Text]:
    found = []
    for each in texts(template):
        spelled = each.pieces[0][1] if each.pieces else template
        terms, end = [], 0
        for position, match in enumerate(fields.finditer(each.value)):
            key = match[1] if match.groups() else ""
            position = int(key) if is_number(key) else len(given) if key else position
            filler = named.get(key) or (given[position] if position < len(given) else None)
            terms += [
                [_piece(each.value[end : match.start()], spelled)],
                texts(filler) or [_piece(HOLE, spelled)],
            ]
            end = match.end()
        found += _product([*terms, [_piece(each.value[end:], spelled)]])
    return found


def _product(terms: list[list[Text]]) -> list[Text]:
    found = [Text()]
    for alternatives in filter(None, terms):
        found = [left + right for left in found for right in alternatives][:MAX_ALTERNATIVES]
    return found


def _piece(text: str, origin: Expr) -> Text:
    return Text(((text, replace(origin, steps=0)),) if text else ())
