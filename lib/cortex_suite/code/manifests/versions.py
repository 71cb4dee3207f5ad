"""The versions that a manifest or a lock file names.

They are read by pattern rather than parsed, so that a part of a file, or one that is half edited, reads too.
Every pattern starts at a mark or a word's start, and its repeats are possessive or bounded: time is linear.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

Versions = dict[str, set[str]]  # by package. A lock file can hold several of one.

_NAME = r"(?P<name>[\w@][\w@./-]{0,200}+)"
_VERSION = r"(?P<version>[^\s\"'<>,()]{1,100}+)"
_QUOTED = r"[\"'](?P<version>[^\"'\n]{0,100}+)[\"']"
_RANGE = r"(?P<version>[~^<>=v ]{0,4}+[\d*][^\"'\n]{0,100}+)"
_INDENT = r"^[ \t]*+"
_IS = r"[ \t]*+=[ \t]*+"

_TOML_KEY = rf"{_INDENT}\"?{_NAME}\"?{_IS}"
_TOML_PLAIN = rf"{_TOML_KEY}[\"']{_RANGE}[\"']"
_TOML_INLINE = rf"{_TOML_KEY}\[?\{{[^}}]{{0,300}}?\b(?:version|tag|rev){_IS}{_QUOTED}"
_TOML_TABLE = rf"dependencies\.{_NAME}\](?:\n(?!\[).*+){{0,12}}?\n(?:version|tag|rev){_IS}{_QUOTED}"
_TOML_DEPENDENCIES = (_TOML_PLAIN, _TOML_INLINE, _TOML_TABLE)

_BOUND = r"[<>=!~]=?=?[ ]?\d[\w.*+!-]{0,50}+"
_REQUIREMENT = (
    rf"(?P<name>[A-Za-z][\w.-]{{0,200}}+)(?:\[[\w, -]{{0,200}}+\])?[ ]?\(?"
    rf"(?P<version>(?!=[ \d])(?:{_BOUND}(?:,[ ]?)?){{0,6}}+)"
)
_LISTED_REQUIREMENT = rf"{_INDENT}{_REQUIREMENT}(?=[ \t]*+(?:[;#\\]|--|$))"
_QUOTED_REQUIREMENT = rf"[\"']{_REQUIREMENT}\)?[ ]?[;\"']"
_GIT_REQUIREMENT = rf"(?:^|[\"']){_NAME} ?@ ?git\+\S{{1,300}}@(?P<version>[\w.-]++)"

_JSON_OBJECT = rf"\"(?:[^\"\n]{{0,300}}node_modules/)?{_NAME}\": ?\{{[^{{}}]{{0,20000}}?"
_XML_PROPERTY = r"<(?P<name>[\w.-]{1,100}+)>(?P<version>\d[^<\s]{0,100}+)</"
_MSBUILD_ITEM = rf"<(?i:\w{{0,20}}?Package\w{{0,20}}+)\s[^<>]{{0,200}}?\b(?:Include|Update|id)=\"{_NAME}\""
COORDINATES = r"(?P<group>[\w.-]{1,200}+):(?P<name>[\w.-]{1,200}+)"
_GRADLE_VARIABLE = (
    r"(?<![\w.-])(?:ext\.|set\([\"']|extra\[\")?(?P<name>[\w.-]{1,100}+)(?:\"\])?"
    r"(?:[\"'],|[ ]?[=:])[ ]?[\"']?(?P<version>\d[\w.+-]{0,100}+)"
)
_CATALOG_VERSION = rf"[^}}\n]{{0,200}}?\bversion(?:\.ref)?{_IS}(?:\{{ ?\w++{_IS})?{_QUOTED}"
_CMAKE_CALL = r"\b(?i:FetchContent_Declare|ExternalProject_Add|CPMAddPackage)\(\s*+(?:NAME\s++)?" + _NAME

# Format -> patterns with the groups `name` and `version`, and for Maven's coordinates `group`.
DEPENDENCIES = {
    "cargo": _TOML_DEPENDENCIES,
    "pipfile": _TOML_DEPENDENCIES,
    "pyproject": (*_TOML_DEPENDENCIES, _QUOTED_REQUIREMENT, _GIT_REQUIREMENT),
    "requirements": (_LISTED_REQUIREMENT, _GIT_REQUIREMENT),
    "setup.py": (_QUOTED_REQUIREMENT,),
    "setup.cfg": (_LISTED_REQUIREMENT, rf"_requires?{_IS}{_REQUIREMENT}"),
    "toml lock": (rf"^name = \"{_NAME}\"\nversion = {_QUOTED}",),
    "json manifest": (rf"\"{_NAME}\"\s*+:\s*+\"(?:npm:@?[\w./-]{{1,200}}+@)?{_RANGE}\"",),
    "json lock": (rf"{_JSON_OBJECT}\"version\": ?{_QUOTED}",),
    "nuget lock": (rf"{_JSON_OBJECT}\"resolved\": ?{_QUOTED}",),
    "composer lock": (rf"\"name\": ?\"{_NAME}\",\s*+\"version\": ?{_QUOTED}",),
    "yarn lock": (rf"^\"?(?P<name>@?[\w./-]++)@.*+\n  version:? \"?{_VERSION}",),
    "pnpm lock": (r"^  ['\"]?/?(?P<name>(?:@[\w.-]++/)?[\w.-]++)[@/](?P<version>\d[\w.+-]*+)",),
    "pnpm catalog": (rf"^[ ]++['\"]?{_NAME}['\"]?: ['\"]?{_RANGE}",),
    "go": (
        rf"(?:{_INDENT}(?:require )?|=> )(?P<name>[\w./-]{{1,200}}?)(?:/v\d++)?"
        r" (?P<version>v\d\S*+)(?! =>)",
        r"^(?P<name>go) (?P<version>\d\S*+)",
    ),
    "maven": (
        r"(?:<(?:dependency|plugin|parent|extension|path)>|\A)\s*+"
        r"(?:<groupId>(?P<group>[^<]{1,200}+)</groupId>\s*+)?<artifactId>(?P<name>[^<]{1,200}+)</artifactId>"
        r"(?:\s*+<(?:groupId|scope|type|classifier|optional)>[^<]*+</\w++>){0,5}+"
        r"\s*+<version>(?P<version>[^<]{1,100}+)<",
    ),
    "gradle": (
        rf"(?:^|[\"']){COORDINATES}:(?P<version>[^\s\"':@=]{{1,100}}+)",
        rf"\bgroup ?[:=] ?[\"'](?P<group>[\w.-]++)[\"'], ?name ?[:=] ?[\"']{_NAME}[\"'],"
        rf" ?version ?[:=] ?{_QUOTED}",
        rf"\b(?:id|kotlin)[ (][\"']{_NAME}[\"']\)? version[ (]{_QUOTED}",
    ),
    "gradle catalog": (
        rf"\"{COORDINATES}:{_VERSION}\"",
        rf"\bmodule{_IS}\"{COORDINATES}\"{_CATALOG_VERSION}",
        rf"\bgroup{_IS}\"(?P<group>[\w.-]++)\", ?name{_IS}\"{_NAME}\"{_CATALOG_VERSION}",
        rf"\bid{_IS}\"{_NAME}\"{_CATALOG_VERSION}",
        _TOML_PLAIN,
    ),
    "msbuild": (
        rf"{_MSBUILD_ITEM}[^<>]{{0,200}}?\b(?:[Vv]ersion|VersionOverride)={_QUOTED}",
        rf"{_MSBUILD_ITEM}[^<>/]{{0,200}}+>\s*+<Version>(?P<version>[^<]{{1,100}}+)<",
    ),
    "conan": (r"(?:^|[\"'])(?P<name>[\w.+-]{1,100}+)/(?P<version>\[[^\]\n]{1,100}+\]|(?:\d|cci)[\w.+-]*+)",),
    "vcpkg": (rf"(?<!\A)\{{\s*+\"name\": ?\"{_NAME}\"[^{{}}]{{0,500}}?\"version[\w>=-]*+\": ?{_QUOTED}",),
    "cmake": (
        rf"{_CMAKE_CALL}[^()]{{0,600}}?\b(?:GIT_TAG|VERSION)\s++\"?{_VERSION}",
        rf"{_CMAKE_CALL}[^()]{{0,600}}?\bURL\s++\S{{0,300}}?(?P<version>\d{{1,8}}+(?:[._]\d++)++|\$\{{\w++\}})",
        r"\"gh:[\w.-]++/(?P<name>[\w.-]++)[@#](?P<version>[\w.-]++)\"",
        rf"\bfind_package\({_NAME}[ ]++(?P<version>\d[\d.]*+)",
    ),
    "gemfile": (
        rf"(?:{_INDENT}gem|\.add_\w{{0,20}}dependency)[ (]++[\"']{_NAME}[\"']"
        r"(?P<version>(?:,[ ]*+\[?(?:(?:tag|ref): )?[\"'][^\"'\n]{1,100}+[\"']){0,4}+)",
    ),
    "gem lock": (rf"^    {_NAME} \((?P<version>\d[\w.]*+)",),
}
# Format -> the pattern of a variable that a version can be given by.
_VARIABLES = {
    "maven": _XML_PROPERTY,
    "msbuild": _XML_PROPERTY,
    "gradle": _GRADLE_VARIABLE,
    "gradle catalog": _TOML_PLAIN,
    "cmake": rf"\b(?i:set)\({_NAME}\s++\"?{_VERSION}",
}
# A parent's or a plugin's setting, such as `jackson.version`, may be used in no dependency of this file.
_NAMED_FOR_THEIR_PACKAGE = ("maven", "gradle")
_VERSION_AFFIX = r"(?i)^versions?[._-]|[._-]?version$"
_COMMENTS = {"maven": r"<!--(?s:.*?)(?:-->|\Z)", "msbuild": r"<!--(?s:.*?)(?:-->|\Z)"}
_COMMENT_LINE = r"^[ \t]*+(?:#|//).*+"
# A table of these says nothing of dependencies, though its values can look like versions.
_OTHER_TOML_TABLE = (
    r"^\[(?![^\]\n]*(?:dependenc|packages|requires|patch|project|build-system|uv|envs)).*+(?:\n(?!\[).*+)*+"
)
_WITH_OTHER_TABLES = ("cargo", "pyproject", "pipfile")
_NOT_PACKAGES = frozenset(
    {"", "version", "edition", "rust-version", "resolver", "rev", "tag", "port", "name"}
)


def versions_in(file_format: str, text: str) -> Versions:
    text = without_the_rest(file_format, text.replace("\r\n", "\n"))
    variables = dict(_found(_VARIABLES[file_format], text)) if file_format in _VARIABLES else {}
    versions: Versions = defaultdict(set)
    used = set()
    for pattern in DEPENDENCIES[file_format]:
        for name, version in _found(pattern, text):
            variable = version.strip("${}()")
            used.add(variable)
            versions[name.removesuffix(".version")].add(variables.get(variable, version))
    for variable, version in variables.items() if file_format in _NAMED_FOR_THEIR_PACKAGE else ():
        if variable not in used and (name := re.sub(_VERSION_AFFIX, "", variable)) != variable:
            versions[name].add(version)
    return {name: found for name, found in versions.items() if name not in _NOT_PACKAGES}


def without_the_rest(file_format: str, text: str) -> str:
    """Comments and other tables are blanked out, so every line keeps its number."""
    others = [_OTHER_TOML_TABLE] if file_format in _WITH_OTHER_TABLES else []
    for pattern in (_COMMENTS.get(file_format, _COMMENT_LINE), *others):
        text = re.sub(pattern, lambda match: "\n" * match[0].count("\n"), text, flags=re.MULTILINE)
    return text


def name_in(match: re.Match[str]) -> str:
    return ":".join(filter(None, (match.groupdict().get("group"), match["name"])))


def _found(pattern: str, text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(pattern, text, re.MULTILINE):
        yield name_in(match), re.sub(r"[\s\"']", "", match["version"]).strip(",").removeprefix("==")
