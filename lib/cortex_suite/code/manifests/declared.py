"""The packages that a manifest asks for, with or without a version, and the line of each.

Where the format has a parser it is used, since a keyword or a script's name can look just like a package.
"""

import re
import tomllib
from collections.abc import Iterator

from ...core import jsonc
from ...core.errors import Failure
from .formats import format_of
from .versions import COORDINATES, DEPENDENCIES, name_in, without_the_rest

_TABLES = ("require", "require-dev", "requires", "packages", "dev-packages", "dependency-groups")
_REQUIREMENT_LISTS = r"\b\w{0,30}?require\w{0,10}+\s*+=\s*+[\[{(](?:\"[^\"]*+\"|'[^']*+'|[^\"')=])*+"
# Beside the patterns that also find a version.
_WITH_NO_VERSION = {
    "requirements": (r"#egg=(?P<name>[\w.-]++)", r"^(?P<name>[\w.-]++)(?:\[[\w, -]*+\])? ?(?:@|[<>=!~]=? )"),
    "maven": (
        r"(?:<groupId>(?P<group>[^<]{1,200}+)</groupId>\s*+)?<artifactId>(?P<name>[^<]{1,200}+)</artifactId>",
    ),
    "gradle": (rf"[\"']{COORDINATES}[\"']",),
    "gradle catalog": (rf"\"{COORDINATES}\"",),
    "msbuild": (r"<(?:Package)?Reference\s[^<>]{0,200}?\bInclude=\"(?P<name>[\w.-]++)",),
    "cmake": (r"\b(?i:find_package|FetchContent_Declare|ExternalProject_Add)\s*+\(\s*+(?P<name>[\w.+-]++)",),
}
# What names a package without asking for it.
_NOT_ASKED_FOR = {
    "go": r"(?m)^.*// indirect[ \t\r]*+$|^(?:go|module|exclude|retract) [^(\n].*+",
    "maven": r"(?s)<exclusions>.*?(?:</exclusions>|\Z)",
    "gradle": r"(?m)^[ \t]*+exclude\b.*+",
}


def is_written_by_hand(path: str) -> bool:
    """A lock file also lists what our dependencies depend on, which is not for us to choose."""
    file_format = format_of(path)
    return file_format is not None and "lock" not in file_format and not path.endswith((".lock", ".lockfile"))


def declared_in(path: str, text: str) -> list[tuple[str, int]]:
    """Raises Failure for a manifest that cannot be parsed."""
    file_format = format_of(path) or ""
    if file_format in ("json manifest", "vcpkg"):
        return _with_lines(_names_in(jsonc.loads(text, path)), text)
    if file_format in ("cargo", "pyproject", "pipfile"):
        try:
            return _with_lines(_names_in(tomllib.loads(text)), text)
        except (ValueError, RecursionError) as error:
            raise Failure(f"{path} is not valid TOML: {error}.") from None
    if file_format in _NOT_ASKED_FOR:
        text = re.sub(_NOT_ASKED_FOR[file_format], lambda match: "\n" * match[0].count("\n"), text)
    text = without_the_rest(file_format, text)
    spans = [(0, len(text))]
    if file_format == "setup.py":
        spans = [match.span() for match in re.finditer(_REQUIREMENT_LISTS, text)]
    patterns = (*DEPENDENCIES[file_format], *_WITH_NO_VERSION.get(file_format, ()))
    matches = (
        match for each in patterns for span in spans for match in re.compile(each, re.M).finditer(text, *span)
    )
    return list(
        dict.fromkeys((name_in(each), text.count("\n", 0, each.start("name")) + 1) for each in matches)
    )


def _names_in(table: object) -> Iterator[str]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key.lower().endswith("dependencies") or (key in _TABLES and _lists_packages(key, value)):
            yield from _listed(value)
        else:
            yield from _names_in(value)


def _lists_packages(key: str, value: object) -> bool:
    return key != "packages" or isinstance(value, dict)  # a Pipfile's; a list of them is of our own folders


def _listed(packages: object) -> Iterator[str]:
    if isinstance(packages, list):
        names = (each.get("name", "") if isinstance(each, dict) else each for each in packages)
        yield from (match[0] for each in names if (match := re.match(r"[\w@][\w./-]*+", str(each))))
    for name, wish in packages.items() if isinstance(packages, dict) else ():
        if isinstance(wish, list) and all(isinstance(each, str) for each in wish):  # an extra, or a group
            yield from _listed(wish)
        elif isinstance(wish, str) and wish.startswith("npm:"):  # installed under another name
            yield from _listed([wish.removeprefix("npm:")])
        else:
            yield str(wish.get("package", name)) if isinstance(wish, dict) else name


def _with_lines(names: Iterator[str], text: str) -> list[tuple[str, int]]:
    """Parsers keep no lines. It is the first to have the name after a word that opens such a list."""
    lines = ["" if line.lstrip().startswith(("#", "//")) else line for line in text.split("\n")]
    start = next(
        (n for n, line in enumerate(lines) if re.search(r"(?i)dependenc|require\b|packages\]", line)), 0
    )
    numbers = [*range(start, len(lines)), *range(start)]

    def line_of(name: str) -> int:
        spelled = re.compile(rf"(?<![\w/@-]){re.escape(name)}(?![\w/-])")
        having = [n for n in numbers if name in lines[n] and spelled.search(lines[n])]
        as_a_key = (n for n in having if re.match(rf"\s*+\"?{re.escape(name)}\"?\s*+[=:.]|\[", lines[n]))
        return next(as_a_key, having[0] if having else 0) + 1

    return [(name, line_of(name)) for name in dict.fromkeys(names)]
