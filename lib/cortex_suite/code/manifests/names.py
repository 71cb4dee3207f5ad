"""Whether a text names a package, as people write packages' names."""

import re

_WORD = r"@?\w(?:[\w+-]|[./:](?=\w))*+"
_MAJOR_VERSION = r"[/.]v\d+$"  # of a Go module
# As the last part of a name, these are not what anybody calls the package.
_COMMON_WORDS = frozenset(
    {"api", "cli", "client", "common", "config", "core", "errors", "framework", "go", "log", "net", "sdk"}
    | {"server", "sync", "sys", "test", "text", "time", "tools", "types", "utils"}
)
_THE_MAIN_PACKAGE = ("core", "framework")  # `@angular/core` is Angular


def names_in(text: str) -> set[str]:
    """Whole names only: `serde_json` does not name serde, nor `@types/react` react. `Vue.js` is vue."""
    words = {plain(word) for word in re.findall(_WORD, text)}
    return words | {word.removesuffix("-js") for word in words if f"{word[:-3]}.js" in text.lower()}


def spellings(package: str) -> set[str]:
    """Its full name, and the part of it by which it goes in its ecosystem."""
    *owners, last = re.split("[/:]", re.sub(_MAJOR_VERSION, "", package.lower()))
    names = {package}
    if not owners:
        return {plain(package)}
    is_go_or_maven = "." in owners[0] or ":" in package
    if is_go_or_maven:
        names |= {last, last.removeprefix("go-").removesuffix("-go"), f"{owners[-1]}/{last}"} - _COMMON_WORDS
    elif last in _THE_MAIN_PACKAGE:
        names.add(owners[0])
    elif owners[0].lstrip("@").startswith(last):  # guzzlehttp/guzzle, but not @sentry/react
        names.add(last)
    return set(map(plain, names))


def plain(name: str) -> str:
    """No registry lets two packages differ only in case, and few only in their separators."""
    return re.sub(r"[-_.]+", "-", re.sub(_MAJOR_VERSION, "", name.lower().lstrip("@")))
