"""Whose a file is and what it is for. Maintainers answer only for the code that they write and ship."""

import posixpath
import re
from collections.abc import Callable

from ...code.ignore import glob_matcher
from ...code.snapshot import Snapshot, is_test_path

OWN, TEST, EXAMPLE, GENERATED, VENDORED = "own", "test", "example", "generated", "vendored"

_BY_PATH = {
    VENDORED: re.compile(
        r"(?i)(?:^|/)(?:_?vendor(?:s|ed)?|(?:third|3rd)[_-]?party|node_modules|bower_components|\.yarn|\.mvn)/"
        r"|^(?:deps|extern(?:als?)?|contrib)/|(?:^|/)(?:wwwroot|static|public|assets)/(?:.+/)?(?:libs?|plugins)/"
        r"|(?:^|/)(?:jquery|bootstrap|angular|modernizr|lodash)(?:[.-][\w.-]+)?(?<!config)(?<!conf)\.js$"
    ),
    GENERATED: re.compile(
        r"(?i)(?:^|/)(?:dist|_*generated_*|gen|single_include)/|_pb2(?:_grpc)?\.py$|ModelSnapshot\.cs$"
        r"|[._](?:pb|g|gen|generated|designer|bundle|d)\.\w+$"
    ),
    TEST: re.compile(
        r"(?i)(?:^|/)(?:[\w.-]*[._-]tests?|tests?[_-]\w+|testing|test(?:utils?|helpers?|suite)|\w*fixtures?_*"
        r"|_*mocks?_*|cypress|fuzz\w*|[\w.]+\.\w+Tests)/|(?:^|[/._-])(?:tests?|testing|mocks?|ci)\.[\w.]+$"
    ),
    EXAMPLE: re.compile(
        r"(?i)(?:^|/)(?:_?examples?|samples?|demos?|docs?|docs_src|bench(?:es|marks?)?|tutorials?|playground)/"
        r"|[._-](?:example|sample|template|dist|stories|bench)(?:\.\w+)?$"
    ),
}
_MIGRATION = re.compile(r"(?i)(?:^|/)(?:\w*migrat\w+|alembic|seed\w*|fake_?data|upgrades?)[/.]")
_JAVA_PACKAGE = re.compile(r"(?<=/java/).*/")  # com/example/ holds no examples
_LINGUIST = re.compile(r"(\S+)\s.*(?<![-!])\blinguist-(vendored|generated)(?:=true)?(?:\s|$)")
# How a library that was copied in for the browser introduces itself.
_LIBRARY_BANNER = re.compile(
    r"/\*!|@license|@preserve|\bv\d+\.\d+\.\d+|(?i:\bMIT licen[sc]e|\(c\) |copyright)"
)
_ASSET = re.compile(r"(?:^|/)(?:wwwroot|static|public|assets|webapp|js)/.*\.js$")
_BANNER_LINES = 12


class Roles:
    def __init__(self, snapshot: Snapshot, paths: list[str]) -> None:
        self._snapshot = snapshot
        self._declared: list[tuple[str, Callable[[str], bool], str]] = []  # folder, glob and role
        for path in (each for each in paths if posixpath.basename(each) == ".gitattributes"):
            for marked in filter(None, map(_LINGUIST.match, snapshot.lines_at(path))):
                self._declared.append(
                    (path.removesuffix(".gitattributes"), glob_matcher(marked[1]), marked[2])
                )

    def of(self, path: str) -> str:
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
        if _ASSET.search(path) and any(
            map(_LIBRARY_BANNER.search, self._snapshot.lines_at(path)[:_BANNER_LINES])
        ):
            return VENDORED
        return OWN


def is_migration(path: str) -> bool:
    """Migrations and seeds run once, and nobody goes back to tidy them."""
    return bool(_MIGRATION.search(path))
