"""What an edit may have taken away, going by its text. Every edit passes here, and few get further."""

import re
from collections import Counter

from ...core.lines import gone_and_new
from ...hosts.event import Change

_LONGEST_LINE = 400  # what a line defines stands at its start, and this bounds every pattern's time
_COMMENT_MARKS = ("//", "/*", "* ", "# ")
_NAME = r"\b([^\W\d][\w$]*+)"
_INDENT = r"^[ \t]*+"
_NO_STATEMENT = r"(?!(?:return|new|throw|else|await|yield|case|if|for|while|switch|using|delete|do)\b)"
# Words that make a type, then a name and its parameters. A call has no word before it, but a statement's.
_TYPED_FUNCTION = (
    rf"{_INDENT}{_NO_STATEMENT}(?=[\w<@])[^=(\n]*?[\w>\]?*&][ *&]++(?:\w++::)*+{_NAME}(?:<[\w, ]*+>)? ?\("
)

# Family -> the forms of a line that defines a name.
_DEFINITIONS = {
    "python": (rf"{_INDENT}(?:async def|def|class) {_NAME}", rf"^{_NAME}(?::[^=\n]*+| ?)="),
    "javascript": (
        rf"\b(?:function\*?|class|interface|enum|type|namespace) \*?{_NAME}",
        rf"^(?:export )?(?:const|let|var) {_NAME}",
        rf"{_INDENT}{_NO_STATEMENT}(?:[a-z]++ )*+{_NAME}\??(?:<[^(\n]*+)?\((?:.*\)(?::.*| \{{.*))?$",
        rf"{_NAME} ?[:=] (?:async )?(?:function|\(.*=>|\w++ =>|\($)",
    ),
    "go": (
        rf"^(?:func (?:\([^()\n]*+\) )?|type |var |const ){_NAME}",
        r"^\t([A-Z]\w*+)(?:\(| [^=:\n]*+= )",  # in an interface, or in a block of constants
    ),
    "rust": (rf"\b(?:fn|struct|enum|trait|union|type|const(?! fn)|static|macro_rules!) {_NAME}",),
    "java": (rf"\b(?:class|interface|enum|record) {_NAME}", rf"\bstatic [^=(\n]* {_NAME} =", _TYPED_FUNCTION),
    "csharp": (
        rf"\b(?:class|interface|enum|struct|record(?! struct| class)) {_NAME}",
        rf"\bconst \S++ {_NAME}",
        _TYPED_FUNCTION,
    ),
    "cpp": (
        rf"\b(?:class|struct|union|enum(?: class)?) (?:[A-Z_]++ )?{_NAME}(?= *+(?:[{{:]|final|$))",
        rf"^(?:#define|using|\}}) {_NAME}",
        rf"^(?:\w++::)*+{_NAME}\(",  # with its type on the line above
        _TYPED_FUNCTION,
    ),
    "ruby": (
        rf"{_INDENT}(?:(?:\w++ )?def (?:self\.)?|(?:class|module) (?:\w++::)*+)(\w++[?!=]?)",
        rf"{_INDENT}([A-Z]\w*+) =",
    ),
    "php": (rf"\b(?:function|class|interface|trait|enum|const) &?{_NAME}",),
}
# A JavaScript definition can stay while its export goes.
_EXPORTS = (
    rf"{_INDENT}export (default)\b",
    rf"{_INDENT}export (?:(?:async|abstract|declare) )*+\w++\*? {_NAME}",
    rf"\bexports\.{_NAME} =",
)
# Family -> a word that a list of exports has, and the pattern of such a list, which can span lines.
_EXPORT_LISTS = {
    "javascript": ("export", r"\bexport(?:s =| type| default)? \{([^{}]*+)"),
    "python": ("import", r"^from \S++ import (\([^()]*+|.*+)"),
    "rust": ("use ", rf"{_INDENT}pub\S*+ use ([^;]*+)"),
}
_LISTED_NAME = r"(?<![\w$])([\w$]++)(?! as |::)"
_LINE_OF_A_LIST = r"^[\w$:, \t]++$"

_VERB = r"get|post|put|patch|delete|head|options|any|all"
_PATH_ALONE = r"^r?[\"']\^?/[^ ]*[\"'],$"  # the first argument, on a line of its own
_ROUTER = r"r|[\w.]*?(?i:app|route|server|fastify)\w*+"  # a client's `api.get("/a")` looks much the same
# Family -> the forms of a line, less its indent, that gives a route its path, its prefix or its verb.
_ROUTES = {
    "python": (
        rf"^@[\w.]*?\b(?:{_VERB}|\w*route|action|api_view)\(",
        r"\b(?:re_path|path|url|register)\(r?[\"']|^r?[\"']\S*/\$?[\"'],$",
        r"add_(?:url_rule|\w*route|resource)\(|(?:\b|url_)prefix=|\bmethods=|\b(?:Route|[Mm]ount)\(",
        _PATH_ALONE,
    ),
    "javascript": (
        rf"^(?:{_ROUTER})?\.(?:{_VERB}|route|use|prefix|basePath)(?:<.*>)?\((?:[\"'`]/|$)",
        rf"\.(?:{_VERB})\([\"'`]/.*, (?:async )?(?:function|\(.*=>)",
        rf"^@(?i:{_VERB}|controller)\(|\bprefix: [\"']/|setGlobalPrefix",
        r"^export (?:async function|function|const) (?:GET|POST|PUT|PATCH|DELETE)\b",
        _PATH_ALONE,
    ),
    "go": (rf"\.(?i:{_VERB}|handle|handlefunc|group|route|mount|pathprefix)\(\"(?:/|[A-Z]++ /|[^\"]*+\",)",),
    "rust": (rf"#\[(?:{_VERB}|route)\(|\b(?:route|nest|scope|resource|mount)\((?:\"|web::|$)", _PATH_ALONE),
    "java": (r"^@(?:\w+Mapping|Path|GET|POST|PUT|PATCH|DELETE)\b",),
    "csharp": (r"\[(?:Http[A-Z]\w++|Route)\b|\bMap(?:Get|Post|Put|Patch|Delete|Group|Methods)\(",),
    "cpp": (r"\bCROW_\w*ROUTE\(|(?:\.|->)(?:Get|Post|Put|Patch|Delete)\(R?\"\(?/|\.methods\(",),
    "ruby": (rf"^(?:{_VERB}|match|resources?|namespace|scope)[ (]++[\"':]",),
    "php": (r"\bRoute(?:::\w++)?\(|->prefix\(",),
}
# Family -> texts of which such a line has one. They spare most edits the compiling of a pattern.
_STARTS_OF_A_PATH = ('"/', "'/", "`/")
_MARKS_OF_A_ROUTE = {
    "python": (*_STARTS_OF_A_PATH, '/"', "/'", "/$", "@", "path(", "url", "register(", "prefix=", "methods="),
    "javascript": (*_STARTS_OF_A_PATH, "@", "GlobalPrefix", "GET", "POST", "PUT", "PATCH", "DELETE"),
    "go": ('("',),
    "rust": ('"/', "#[", "route(", "nest(", "scope(", "resource("),
    "java": ("@",),
    "csharp": ("[Http", "[Route", "Map"),
    "cpp": ('"/', '"(/', ".methods("),
    "ruby": (*_VERB.split("|"), "match", "resource", "namespace", "scope"),
    "php": ("Route", "prefix("),
}
_WHAT_MAKES_A_ROUTE = rf"\"[^\"]*+\"|'[^']*+'|`[^`]*+`|(?i:{_VERB})|:\w++"


class Edit:
    """The lines that went and came, wherever they stand: one that only moved is neither."""

    def __init__(self, path: str, family: str, change: Change) -> None:
        self.path = path  # from the workspace's root
        self.family = family
        self.before, self.after, self.is_whole = change.before, change.after, change.is_whole
        self.removed, self.added = map(_joined, gone_and_new(self.before, self.after))

    def lost_names(self) -> list[str]:
        """Those that fewer lines define, or export, than did."""
        if not self.removed or self.family not in _DEFINITIONS:
            return []
        lost = self._fewer(_DEFINITIONS[self.family]) + self._unlisted()
        if self.family == "javascript" and "export" in self.removed:
            lost += self._fewer(_EXPORTS)
        return list(lost)

    def _fewer(self, forms: tuple[str, ...]) -> Counter[str]:
        """A function that became a method is gone too, so what is indented is counted apart."""
        lost: Counter[str] = Counter()
        for removed, added in zip(_by_indent(self.removed), _by_indent(self.added), strict=True):
            lost += _names(forms, removed) - _names(forms, added)
        return lost

    def _unlisted(self) -> Counter[str]:
        is_a_plain_module = self.family == "python" and not self.path.endswith("__init__.py")
        if self.family not in _EXPORT_LISTS or is_a_plain_module:
            return Counter()
        word, pattern = _EXPORT_LISTS[self.family]
        if word not in self.removed and not re.search(_LINE_OF_A_LIST, self.removed, re.MULTILINE):
            return Counter()
        old, new = (",".join(re.findall(pattern, text, re.MULTILINE)) for text in (self.before, self.after))
        return _names((_LISTED_NAME,), old) - _names((_LISTED_NAME,), new)

    def may_lose_a_route(self) -> bool:
        has_a_mark = any(mark in self.removed for mark in _MARKS_OF_A_ROUTE.get(self.family, ()))
        return has_a_mark and bool(self._routes_in(self.removed) - self._routes_in(self.added))

    def _routes_in(self, text: str) -> Counter[tuple[str, ...]]:
        pattern = re.compile("|".join(_ROUTES[self.family]))
        lines = filter(pattern.search, map(str.strip, text.splitlines()))
        return Counter(tuple(re.findall(_WHAT_MAKES_A_ROUTE, line)) for line in lines)


def defines(family: str, text: str, name: str) -> bool:
    lines = _joined(Counter(line for line in text.splitlines() if name in line))
    return family in _DEFINITIONS and name in _names(_DEFINITIONS[family], lines)


def _joined(lines: Counter[str]) -> str:
    """Without comments, since a definition that is commented out is gone."""
    code = (
        line for line in lines.elements() if line.strip() and not line.lstrip().startswith(_COMMENT_MARKS)
    )
    return "\n".join(line[:_LONGEST_LINE] for line in code)


def _by_indent(text: str) -> tuple[str, str]:
    lines = text.splitlines()
    indented = [line for line in lines if line[:1].isspace()]
    return "\n".join(line for line in lines if not line[:1].isspace()), "\n".join(indented)


def _names(forms: tuple[str, ...], text: str) -> Counter[str]:
    """Each form has one group, which is the name."""
    matches = re.finditer("|".join(forms), text, re.MULTILINE)
    return Counter(match[match.lastindex or 0] for match in matches)
