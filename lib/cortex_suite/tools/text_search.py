"""grep, with each match placed in its enclosing item."""

import posixpath
import re
import warnings
from itertools import groupby
from subprocess import TimeoutExpired

from ..code import grep
from ..code.catalog import Catalog
from ..code.ignore import glob_matcher
from ..code.rows import MAX_FILE_BYTES
from ..code.snapshot import is_test_path
from ..core.budget import clip, counted, fit
from ..core.errors import Failure, Misuse
from ..core.operations import Data, Param, operation
from ..languages.facts import BUILD_OUTPUT
from .context import Context
from .describe import ORIGIN

_LINE_CHARS = 160
_CROWD, _SHOWN_OF_A_CROWD = 10, 3
_DATA_SUFFIXES = (".json", ".yml", ".yaml", ".po", ".properties", ".resx", ".xlf", ".csv", ".snap")
_FLAG = Param(type="boolean")


def _around_match(line: str, expression: re.Pattern[str] | None) -> str:
    """A long line is cut around what matched."""
    match = expression.search(line[:2000]) if expression and len(line) > _LINE_CHARS else None
    start = max(0, match.start() - _LINE_CHARS // 3) if match else 0
    return "…" * bool(start) + clip(line[start:].strip(), _LINE_CHARS)


def _kind_of(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), "*" + posixpath.splitext(path)[1])


def _folded(counts: dict[str, int]) -> list[dict[str, int]]:
    """Translations and fixtures come by the folderful, and the first few show what the others say."""
    by_kind: dict[str, list[str]] = {}
    for path in counts:
        by_kind.setdefault(_kind_of(path), []).append(path)
    crowds = (paths for paths in by_kind.values() if len(paths) >= _CROWD)
    return [{path: counts[path] for path in paths[_SHOWN_OF_A_CROWD:]} for paths in crowds]


def _render_matches(data: Data, room: int) -> str:
    files, matches = data["files"], data["matches"]
    total = sum(each["count"] for each in files)
    lines = [f"{counted(total, 'match', 'matches')} in {len(files):,} of {counted(data['searched'], 'file')}"]
    if data["output"] != "lines":
        lines += [
            each["file"] + f" {each['count']}" * (data["output"] == "count")
            for each in files[: data["limit"]]
        ]
        lines += [f"… {len(files) - data['limit']:,} more: raise limit."] * (len(files) > data["limit"])
        return fit(lines, room, "files", "narrow with path or glob")
    folded = {path: count for alike in data["folded"] for path, count in alike.items()}
    matches = [match for match in matches if match["file"] not in folded]
    for path, in_file in groupby(matches, key=lambda match: match["file"]):
        lines.append(path)
        for item, group in groupby(in_file, key=lambda match: match["item"]):
            found = list(group)
            shown = found[:1] if data["collapse"] else found
            texts = {number: f"{number}- {text}" for match in shown for number, text in match["context"]}
            texts |= {match["line"]: f"{match['line']}: {match['text']}" for match in shown}
            rows = [texts[number] for number in sorted(texts)]
            rows[-1] += f"  (+{len(found) - 1})" * (len(found) > len(shown))
            label = f"[{item}] " * bool(item)
            lines += (
                [f" {label}{rows[0]}"]
                if len(rows) == 1
                else [f" {label}".rstrip(), *(f"  {row}" for row in rows)]
            )
    for alike in data["folded"]:
        count, kind = counted(sum(alike.values()), "match", "matches"), _kind_of(next(iter(alike)))
        lines.append(f"{count} in {len(alike):,} more of {kind}: path or glob shows them.")
    rest = total - len(matches) - sum(folded.values())
    lines += [f"… {rest:,} more: raise limit, or narrow with path or glob."] * (rest > 0)
    return fit(list(filter(None, lines)), room, "lines", "narrow with path or glob")


@operation(
    _render_matches,
    pattern=Param("A regular expression", required=True),
    path=Param(),
    glob=Param(),
    ignore_case=_FLAG,
    word=_FLAG,
    fixed=_FLAG,
    context=Param(type="integer", minimum=0),
    output=Param(choices=("lines", "files", "count")),
    limit=Param(type="integer"),
    collapse=Param("One line an item", "boolean", listed=False),
    origin=Param(ORIGIN.about, listed=False),
)
def search_code(
    workspace: Context,
    pattern: str,
    path: str | None = None,
    glob: str = "*",
    ignore_case: bool = False,
    word: bool = False,
    fixed: bool = False,
    context: int = 0,
    output: str = "lines",
    limit: int = 80,
    collapse: bool = False,
    origin: str | None = None,
) -> Data:
    """grep over all files that are not ignored, grouped by enclosing item, tests last."""
    source = re.escape(pattern) if fixed else pattern
    source, flags = rf"(?<!\w)(?:{source})(?!\w)" if word else source, re.IGNORECASE * ignore_case
    try:
        with warnings.catch_warnings(action="error"):  # such as for `[[:space:]]`, which Python misreads
            expression = re.compile(source, flags)
    except (re.error, Warning, RecursionError, OverflowError) as error:
        raise Misuse(
            f"The pattern is no Python regular expression ({error}): escape it, or pass fixed: true."
        ) from None

    def answer(catalog: Catalog) -> Data:
        snapshot, where, is_wanted = (
            catalog.snapshot,
            catalog.filter(origin=origin, path=path),
            glob_matcher(glob),
        )
        roots = [root for root in snapshot.roots if where.admits_root(root)]
        paths = [
            each for each in workspace.index.all_paths(roots) if where.admits_path(each) and is_wanted(each)
        ]
        paths = [each for each in paths if not snapshot.skipped.get(each, "").startswith(BUILD_OUTPUT)]
        paths.sort(key=lambda each: (each not in snapshot.files, is_test_path(each), each))
        try:
            found = grep.matching_lines(snapshot.workspace.root, paths, source, flags, MAX_FILE_BYTES)
        except TimeoutExpired:
            raise Failure(
                f"The search took over {grep.SECONDS} s: simplify the pattern, or narrow the path."
            ) from None

        matches: list[Data] = []
        for name, numbers in found.items():
            numbers = numbers[: limit - len(matches)] if output == "lines" else []
            file, lines = snapshot.files.get(name), snapshot.lines_at(name) if numbers else []
            for number in (each for each in numbers if each <= len(lines)):
                item = catalog.at_line(file, number) if file else None
                item = None if item and not item.owner and item.first_line == item.last_line else item
                near = range(max(1, number - context), min(len(lines), number + context) + 1)
                matches.append(
                    {"file": name, "line": number, "item": item.title if item else None}
                    | {"text": _around_match(lines[number - 1], expression)}
                    | {"context": [(n, _around_match(lines[n - 1], None)) for n in near if n != number]}
                )
        files = [{"file": name, "count": len(numbers)} for name, numbers in found.items()]
        in_data = {name: len(numbers) for name, numbers in found.items() if name.endswith(_DATA_SUFFIXES)}
        folded = _folded(in_data) if path is None and glob == "*" else []
        layout = {"output": output, "limit": limit, "collapse": collapse, "folded": folded}
        is_grep_syntax = not (found or fixed) and re.search(r"\\[|<>]", pattern)
        notes = ["Patterns are Python's: write `|` and `\\b`, not `\\|` and `\\<`."] if is_grep_syntax else []
        notes += catalog.unread_source() if found else catalog.blind_spots()
        return {"matches": matches, "files": files, "searched": len(paths), "notes": notes} | layout

    return workspace.from_code(answer)
