"""Collects the library's regular expressions, each with the most costly method that it is used with."""

import ast
import importlib
import re
import warnings
from collections import defaultdict
from contextlib import suppress

from projects import CHECKOUT

_LIBRARY = CHECKOUT / "lib"
# By rising cost: those that try one place, the first place that matches, and every place.
_METHODS = ("match", "fullmatch", "search", "findall")
_ALIASES = dict.fromkeys(("finditer", "sub", "subn", "split"), "findall") | {each: each for each in _METHODS}
_LOOKS_LIKE_ONE = re.compile(r"\\[wdsSb][*+]|[\].)][*+]")
_USES_ONE = re.compile(r"\nimport re\n|\.(?:findall|finditer|fullmatch|match|sub)\(")
# How the strings of a table are used, where the code does not show it. The first row that fits decides.
_TABLES = {
    "code/ignore.py": None,  # parts of a glob's pattern, which has a test of its own
    "memory/backups.py": None,  # a glob
    "reports/analysis/roles.py": None,  # lists of names, which are checked as compiled
    "install/codex_config.py": "match",
    "watch/dependencies/move.py": "match",
    "code/contracts/prose.py": "match",
    "memory/importers/suite.py": "fullmatch",
    "watch/guard/functions.py": "match",
    "watch/outputs/": "match",
    "watch/shrinking/": "match",
    "": "findall",
}


class _Word(str):
    """Stands for whatever is only known at run time, such as the name that a pattern is built around."""

    def __getattr__(self, _):
        return self


class _Scope(dict):
    def __missing__(self, name):
        return __builtins__.get(name, _Word("name"))


def collected():
    """Rows of a place, a pattern and a method."""
    sources = {path: path.read_text("utf-8") for path in sorted(_LIBRARY.rglob("*.py"))}
    places, loose, uses = {}, {}, defaultdict(set)
    for path, source in sources.items():
        if _USES_ONE.search(source):
            nodes, module = list(ast.walk(ast.parse(source))), _imported(path)
            for node in nodes:
                if isinstance(node, ast.Constant | ast.JoinedStr) and isinstance(
                    text := _text(node, module), str
                ):
                    loose.setdefault(text, f"{_name(path)}:{node.lineno}")
            for line, pattern, method in _calls(nodes, module):
                places.setdefault(pattern, f"{_name(path)}:{line}")
                uses[pattern].update([method] if method else [])
    for path, source in sources.items():
        for name in re.findall(r"(?m)^(_?[A-Z_]++)(?::| =)", source):
            for each in _leaves(getattr(_imported(path), name, None)):
                is_compiled = isinstance(each, re.Pattern)
                (places if is_compiled else loose).setdefault(each, f"{_name(path)}:{name}")
    loose = {
        text: place for text, place in loose.items() if _LOOKS_LIKE_ONE.search(text) and "\n" not in text
    }
    wholes = "\0".join([*loose, *(each.pattern for each in places if isinstance(each.pattern, str))])
    for text, place in loose.items():
        method = next(method for start, method in _TABLES.items() if place.startswith(start))
        if method and wholes.count(text) == 1:  # else it is a part of another
            with suppress(re.error), warnings.catch_warnings(action="ignore"):
                places.setdefault(pattern := re.compile(text, re.MULTILINE), place)
                uses[pattern].add(method)
    return [
        (place, each, max(uses[each] or ["findall"], key=_METHODS.index)) for each, place in places.items()
    ]


def _text(node, module):
    return node.value if isinstance(node, ast.Constant) else _value(node, module)


def _calls(nodes, module):
    for node in nodes:
        pattern = method = None
        if isinstance(node, ast.Call) and getattr(getattr(node.func, "value", None), "id", "") == "re":
            method = _ALIASES.get(node.func.attr)
            pattern = (method or node.func.attr == "compile") and _compiled(node, module)
        elif isinstance(node, ast.Attribute) and (method := _ALIASES.get(node.attr)):
            pattern = _value(node.value, module)
        if isinstance(pattern, re.Pattern):
            yield node.lineno, pattern, method


def _name(path):
    return path.relative_to(_LIBRARY / "cortex_suite").as_posix()


def _imported(path):
    return importlib.import_module(
        ".".join(path.relative_to(_LIBRARY).with_suffix("").parts).removesuffix(".__init__")
    )


def _value(node, module):
    """Of an expression that calls nothing but what builds strings."""
    calls = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
    if all(getattr(each, "attr", "") in ("escape", "join", "format", "values", "compile") for each in calls):
        with suppress(TypeError, ValueError, NameError, AttributeError, LookupError):
            return eval(compile(ast.Expression(node), "", "eval"), vars(module).copy(), _Scope(vars(module)))
    return None


def _compiled(call, module):
    source = _value(call.args[0], module)
    flags = [_value(each, module) for each in (*call.args[1:], *(each.value for each in call.keywords))]
    if type(source) not in (str, bytes):
        return None
    return re.compile(source, sum(each for each in flags if isinstance(each, re.RegexFlag)))


def _leaves(value, depth=5):
    """The patterns and strings in a table."""
    if isinstance(value, str | re.Pattern):
        yield value
    elif depth and not isinstance(value, type):
        parts = ()
        if isinstance(value, dict):
            parts = (*value, *value.values())
        elif isinstance(value, list | tuple | set | frozenset):
            parts = value
        elif type(value).__module__.startswith("cortex_suite"):
            parts = [
                getattr(value, name, None)
                for name in getattr(value, "__dict__", None) or getattr(value, "__slots__", ())
            ]
        for each in parts:
            yield from _leaves(each, depth - 1)
