"""Whose a file is and what it is for. Maintainers answer only for the code that they write and ship."""

import posixpath
import re
from collections.abc import Callable
from itertools import takewhile

from ...code.ignore import glob_matcher
from ...code.snapshot import Snapshot, is_test_path
from .patterns import any_of

OWN, TEST, EXAMPLE, GENERATED, VENDORED = "own", "test", "example", "generated", "vendored"


def _named(folders: str, *files: str) -> re.Pattern[str]:
    """A path with one of these folders anywhere in it, or one that matches a further pattern."""
    return any_of(rf"(?:^|/)(?:{'|'.join(folders.split())})/", *files, ignore_case=True)


_BY_PATH = {
    VENDORED: _named(
        r"_?vendor vendors vendored (?:third|3rd)[_-]?party node_modules bower_components \.yarn \.mvn",
        r"^(?:deps|extern|externals?|contrib)/",
        r"(?:^|/)(?:wwwroot|static|public|assets)/(?:[^/]++/){0,20}(?:libs?|plugins)/",
        r"(?:^|/)(?:jquery|bootstrap|angular|modernizr|lodash)(?:[.-][\w.-]+)?(?<!config)(?<!conf)\.js$",
    ),
    GENERATED: _named(
        "dist _*generated_* gen single_include",
        r"\.(?:pb|g|gen|generated|designer|bundle|d)\.\w+$|_(?:pb|gen|generated)\.\w+$",
        r"_pb2(?:_grpc)?\.py$|ModelSnapshot\.cs$",
    ),
    TEST: _named(
        r"[\w.-]*[._-]tests? tests?[_-]\w+ testing testutils? testhelpers? testsuite [\w.]+\.\w+Tests "
        r"\w*fixtures?_* _*mocks?_* cypress fuzz\w*",
        r"(?:^|[/._-])(?:tests?|testing|mocks?|ci)\.[\w.]{1,255}+$",
    ),
    EXAMPLE: _named(
        r"_?examples? samples? demos? (?:\w+-)?docs? docs_src bench(?:es|marks?)? tutorials? playground",
        r"\.(?:example|sample|template|dist|stories|bench)(?:\.\w+)?$|[_-](?:example|sample)(?:\.\w+)?$",
    ),
}
_MIGRATION = re.compile(
    r"(?i)(?:^|/)(?:(?>\w*?migrat)\w++|alembic|revisions/(?:\w+/)?versions|upgrades?"
    r"|seed\w*|populate|(?:fake|dummy)[_-]?(?:data|generator)[\w-]*)[/.]"
)
_JAVA_PACKAGE = re.compile(r"(?<=/java/).*/")  # com/example/ holds no examples
_LINGUIST = re.compile(r"(\S+)\s.*(?<![-!])\blinguist-(vendored|generated)(?:=true)?(?:\s|$)")
# Where libraries are copied in with no folder of their own, and how they introduce themselves there.
_BANNERS = (
    (
        re.compile(r"(?:^|/)(?:wwwroot|static|public|assets|webapp|js)/.*\.js$"),
        re.compile(r"(?i)/\*!|@license|@preserve|\bv\d+\.\d+\.\d+|\bMIT licen[sc]e|\(c\) |copyright"),
    ),
    (re.compile(r"\.(?:c|h|[ch]pp)$"), re.compile(r"(?i) - v\d+\.\d+|amalgamation|single[ -]header")),
)
_BANNER_LINES = 12
_NAMES_ITS_ORIGIN = re.compile(r"(?i)(?://|#|\*)\s*+(?:taken|copied|vendored) from:? <?https?://")
_GRANTS = ("Permission is hereby granted", "Redistribution and use in source")  # MIT and BSD
_NEARLY_ALL = 0.8  # a header on this share of the files is the project's own
_OPENING_LINE = re.compile(r"\s*(?://|#|/?\*|<\?php\s*$|$)")
_LICENCE = re.compile(r"(?:^|/)(?:(?>[A-Z-]*?LICEN[SC]E)[A-Z-]*+|COPYING)(?:\.md$|\.txt$|/|$)")
_MANIFEST = re.compile(
    r"(?:^|/)(?:(?:package|composer)\.json|go\.mod|(?:Cargo|pyproject)\.toml|setup\.py|pom\.xml"
    r"|build\.gradle(?:\.kts)?|[^/]+\.(?:csproj|gemspec))$"
)


class Roles:
    def __init__(self, snapshot: Snapshot, paths: list[str]) -> None:
        self._snapshot = snapshot
        self._copied_in = _folders_copied_in(paths, list(snapshot.files))
        self._borrowed = _files_copied_in(snapshot, paths)
        self._declared: list[tuple[str, Callable[[str], bool], str]] = []  # folder, glob and role
        for path in (each for each in paths if posixpath.basename(each) == ".gitattributes"):
            for marked in filter(None, map(_LINGUIST.match, snapshot.lines_at(path))):
                self._declared.append(
                    (path.removesuffix(".gitattributes"), glob_matcher(marked[1]), marked[2])
                )

    def of(self, path: str) -> str:
        if path.startswith(self._copied_in):
            return VENDORED
        for folder, matches, role in self._declared:
            if path.startswith(folder) and matches(path.removeprefix(folder)):
                return role
        plain_path = _JAVA_PACKAGE.sub("", path)
        for role, pattern in _BY_PATH.items():
            if pattern.search(plain_path) or (role == TEST and is_test_path(path)):
                return role
        indexed = self._snapshot.files.get(path)
        if indexed and indexed.is_generated:
            return GENERATED
        for place, banner in _BANNERS:
            if place.search(path) and any(map(banner.search, self._snapshot.lines_at(path)[:_BANNER_LINES])):
                return VENDORED
        return VENDORED if path in self._borrowed else OWN


def _files_copied_in(snapshot: Snapshot, paths: list[str]) -> set[str]:
    """Their opening comment names where they are from, or grants a licence other than the project's."""
    own_terms = " ".join(line for path in paths if _LICENCE.match(path) for line in snapshot.lines_at(path))
    foreign = [grant for grant in _GRANTS if own_terms and grant not in " ".join(own_terms.split())]
    found = set()
    for path in snapshot.files:
        opening = "\n".join(takewhile(_OPENING_LINE.match, snapshot.lines_at(path)))
        if _NAMES_ITS_ORIGIN.search(opening) or any(grant in opening for grant in foreign):
            found.add(path)
    return found if len(found) < _NEARLY_ALL * len(snapshot.files) else set()


def _folders_copied_in(paths: list[str], sources: list[str]) -> tuple[str, ...]:
    """A lesser folder with a licence of its own, unless it is one of the project's packages."""
    licensed = {path[: found.start()] for path in paths if (found := _LICENCE.search(path))}
    packages = {folder for folder in package_folders(paths) if not folder.startswith("lib/")}
    folders = (f"{folder}/" for folder in licensed - packages if folder)
    return tuple(
        each for each in folders if sum(path.startswith(each) for path in sources) < len(sources) / 2
    )


def package_folders(paths: list[str]) -> set[str]:
    return {posixpath.dirname(path) for path in paths if _MANIFEST.search(path)}


def is_named_as_a_test(path: str) -> bool:
    return bool(_BY_PATH[TEST].search(path)) or is_test_path(path)


def is_migration(path: str) -> bool:
    """Migrations and seeds run once, and nobody goes back to tidy them."""
    return bool(_MIGRATION.search(path))
