"""What earlier runs left: the history of scores, and the baseline that a run is compared with."""

import json
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ...code.location import index_path
from ...core import jsonc
from ...core.errors import Failure
from ...core.operations import Data, to_json
from ...core.workspace import Workspace
from .survey import Scope

MAX_RUNS = 500
_HISTORY = "analysis-history.log"  # `.cortex/.gitignore` covers logs
_BASELINE = "analysis-baseline.json"
_RUN_FIELDS = {"time": str, "score": float, "grade": str, "findings": int}
_IDENTITY = (
    "ruleId",
    "filePath",
    "subject",
)  # no line and no count, so a finding stays itself as code shifts
_KEPT = (*_IDENTITY, "category", "title", "related")


def history(workspace: Workspace) -> list[Data]:
    """Oldest first. A damaged line costs only its own run."""
    path, runs = _path(workspace, _HISTORY), []
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError, RecursionError):
            run = json.loads(line)
            if isinstance(run, dict) and all(
                isinstance(run.get(name), kind) for name, kind in _RUN_FIELDS.items()
            ):
                runs.append(run)
    return runs[-MAX_RUNS:]


def add_to_history(workspace: Workspace, report: Data, time: str) -> None:
    run = {
        "time": time,
        "score": report["score"],
        "grade": report["grade"],
        "findings": len(report["findings"]),
    }
    run["categories"] = {each["name"]: each["score"] for each in report["categories"]}
    runs = [*history(workspace), run][-MAX_RUNS:]
    _replace(_path(workspace, _HISTORY), "".join(to_json(each) + "\n" for each in runs))


def save_baseline(workspace: Workspace, report: Data) -> str:
    """Sorted, and a finding to a line, so that a review sees what is newly accepted."""
    lines = sorted(to_json({name: each[name] for name in _KEPT}) for each in report["findings"])
    path, listed = _path(workspace, _BASELINE), ",\n".join(lines)
    _replace(path, f'{{"score":{to_json(report["score"])},"findings":[\n{listed}\n]}}\n')
    return str(path)


def compared(workspace: Workspace, report: Data, scope: Scope, *, is_whole: bool) -> Data:
    """A finding that was not looked for, or that is muted now, does not count as fixed."""
    baseline = _read_baseline(workspace)
    before = [
        each
        for each in baseline["findings"]
        if scope.covers(each["category"], [each["filePath"], *each["related"]])
        and not scope.muting.mutes(each["ruleId"], each["filePath"] or "")
    ]
    new = _beyond(report["findings"], before)
    has_both_scores = is_whole and None not in (report["score"], baseline["score"])
    return {
        "new": new,
        "fixed": _beyond(before, report["findings"]),
        "unchanged": len(report["findings"]) - len(new),
        "scoreChange": round(report["score"] - baseline["score"], 1) if has_both_scores else None,
    }


def _beyond(findings: list[Data], others: list[Data]) -> list[Data]:
    """The findings that the others lack. A function can have several alike, so they are counted."""
    unmatched, found = Counter(map(_identity, others)), []
    for each in findings:
        unmatched[_identity(each)] -= 1
        if unmatched[_identity(each)] < 0:
            found.append(each)
    return found


def _identity(finding: Data) -> tuple[str, ...]:
    return tuple(finding[name] for name in _IDENTITY)


def _read_baseline(workspace: Workspace) -> Data:
    path = _path(workspace, _BASELINE)
    if not path.is_file():
        raise Failure("There is no baseline to compare with: make one with `cortex analyze --save-baseline`.")
    match jsonc.read(path):
        case {"score": float() | int() | None, "findings": list(findings)} as baseline if all(
            map(_is_kept, findings)
        ):
            return dict(baseline)
    raise Failure(f"{path} is no baseline: make it anew with `cortex analyze --save-baseline`.")


def _is_kept(finding: object) -> bool:
    match finding:
        case {
            "ruleId": str(),
            "filePath": str() | None,
            "subject": str(),
            "category": str(),
            "title": str(),
            "related": list(related),
        }:
            return all(isinstance(each, str) for each in related)
    return False


def _path(workspace: Workspace, name: str) -> Path:
    """Beside the index: in `.cortex/` where there is one, else in the user's cache."""
    path = Path(index_path(workspace)).with_name(name)
    if path.is_symlink():
        raise Failure(f"{path} is a link, which could lead anywhere: delete it.")
    return path


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    with partial.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
    partial.replace(path)
