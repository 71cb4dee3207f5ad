"""The moves that a package manager reports, or that its command asked for and its output confirms."""

import re
from collections import defaultdict
from itertools import pairwise

from ...code.manifests.names import plain
from .move import Move, between

_OUTPUT_CHARS = 1 << 20  # from the end, where the summary is
_COMMAND_CHARS = 4000

_NAME = r"(?P<name>@?\w[\w./-]{0,200}+)"
_BEFORE = r"(?P<before>[v^~]?\d[\w.+!-]{0,80}+)"
_AFTER = r"(?P<after>[v^~]?\d[\w.+!-]{0,80}+)"
_NOTE = r"(?: \([^()\n]{0,200}+\))?"
_WHEEL_NAME = r"(?P<name>[\w.-]{1,100})-"

# How a manager is run -> the patterns of its output. A move can take a line for each of its two versions.
# An empty `before` is for a manager that does not say what it replaced.
_REPORTS = {
    r"cargo": (
        rf"^ *+(?:Updating|Upgrading|Downgrading) {_NAME} {_BEFORE}{_NOTE} -> {_AFTER}",
        rf"^ *+Removing {_NAME} {_BEFORE}",
        rf"^ *+Adding {_NAME} {_AFTER}(?! to )",
    ),
    r"pip[\d.]*|pip-sync|pipenv|uv|poetry|pdm": (
        rf"^ *+Uninstalling {_WHEEL_NAME}{_BEFORE}:",
        rf"(?<= ){_WHEEL_NAME}{_AFTER}(?= |$)",  # in `Successfully installed`
        rf"^ - {_NAME}=={_BEFORE}",
        rf"^ \+ {_NAME}=={_AFTER}",
        rf"\b(?:Updated?|Updating|Downgrading) {_NAME} \(?{_BEFORE} -> {_AFTER}",
    ),
    r"pnpm": (rf"^- {_NAME} {_BEFORE}", rf"^\+ {_NAME} {_AFTER}"),
    r"npm": (rf"^change {_NAME} {_BEFORE} => {_AFTER}",),
    r"yarn": (
        rf"^[├└]─ (?P<before>){_NAME}@{_AFTER}",
        rf"YN0085: . - {_NAME}@npm:{_BEFORE}",
        rf"YN0085: . \+ {_NAME}@npm:{_AFTER}",
    ),
    r"go": (rf"^go(?: get)?: (?:upgraded|downgraded) {_NAME} {_BEFORE} => {_AFTER}",),
    r"dotnet": (rf"PackageReference for package '{_NAME}' version '{_AFTER}' (?P<before>)updated in",),
    r"bundler?": (rf"^(?:Installing|Using|Fetching) {_NAME} {_AFTER}{_NOTE} \(was {_BEFORE}\)",),
    r"composer(?:\.phar)?": (
        rf"^ *+- (?:Upgrading|Updating|Downgrading) {_NAME} \({_BEFORE}(?: \w++)? => {_AFTER}",
    ),
}
# npm says only how many packages it changed, so which they are is known only if the command names them.
_NPM_REQUEST = r"\bnpm (?:install|i|add|update|up|upgrade) ([^\n;&|>]*+)"
_NPM_CHANGED = r"\bchanged \d++ package"
_NPM_PACKAGE = r"(?P<name>(?:@[\w.-]++/)?\w[\w.-]*+)(?:@(?:(?P<after>[~^]?\d.*+)|\w++))?"
_NPM_TAKES_A_VALUE = ("-w", "--workspace", "--prefix", "--registry", "--tag", "--omit")
_CHANGES_NO_DEPENDENCY = r"--dry-run|--check\b|--global\b| -g\b"


def moved(command: str, output: str) -> list[Move]:
    command = command[:_COMMAND_CHARS]
    if re.search(_CHANGES_NO_DEPENDENCY, command):
        return []
    output = re.sub(r"\x1b\[[\d;]*+m|\r", "", output[-_OUTPUT_CHARS:])
    return _reported(command, output) or _asked_of_npm(command, output)


def _reported(command: str, output: str) -> list[Move]:
    managers = (each for each in _REPORTS if re.search(rf"(?<![\w.-])(?:{each})(?:\.exe)?[\"']? ", command))
    sides: dict[str, dict[str, set[str]]] = {"before": defaultdict(set), "after": defaultdict(set)}
    names: dict[str, str] = {}  # pip can spell one package in two ways
    for pattern in (pattern for manager in managers for pattern in _REPORTS[manager]):
        for match in re.finditer(pattern, output, re.MULTILINE):
            name = names.setdefault(plain(match["name"]), match["name"])
            for side in sides.keys() & match.groupdict().keys():
                sides[side][name].add(match[side])
    return between(sides["before"], sides["after"])


def _asked_of_npm(command: str, output: str) -> list[Move]:
    if not re.search(_NPM_CHANGED, output):
        return []
    words = " ".join(re.findall(_NPM_REQUEST, command)).split()
    named = (word for previous, word in pairwise(["", *words]) if previous not in _NPM_TAKES_A_VALUE)
    packages = (re.fullmatch(_NPM_PACKAGE, word.strip("\"'")) for word in named if not word.isdigit())
    return [Move(each["name"], "", each["after"] or "") for each in packages if each]
