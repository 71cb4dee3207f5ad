"""What a check has found, for people and for CI: SARIF, GitHub annotations, and a baseline."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .. import __version__
from ..code.titles import title_of
from ..core import jsonc
from ..core.errors import Misuse
from ..core.operations import Data
from ..core.workspace import refuse_strangers_link

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


@dataclass(frozen=True)
class Rule:
    id: str
    about: str
    fails: bool = True  # if not, its findings are notes


@dataclass(frozen=True)
class End:
    """A place that a finding is about."""

    what: str
    file: str
    line: int
    item: str | None = None

    def __str__(self) -> str:
        item = f" {title_of(self.file, self.item)}" if self.item else ""
        return f"{self.what}  {self.file}:{self.line}{item}"


@dataclass(frozen=True)
class Finding:
    rule: Rule
    end: End
    other: End | None = None
    relation: str = ""  # what the other end is to this one

    @property
    def key(self) -> str:
        """It has no line number, so that an accepted finding stays accepted when code moves."""
        return " | ".join([self.rule.id, self.end.file, self.end.item or "", self.end.what])

    @property
    def detail(self) -> str:
        return str(self.end) + f"; {self.relation}: {self.other}" * bool(self.other)

    @property
    def message(self) -> str:
        return f"{self.rule.about}: {self.detail}"

    def as_data(self) -> Data:
        other = {"relation": self.relation, **vars(self.other)} if self.other else None
        return {"rule": self.rule.id, "level": _level(self.rule), **vars(self.end), "other": other}


def read_baseline(path: str) -> set[str]:
    """The keys of the accepted findings."""
    if not Path(path).is_file():
        raise Misuse(f"There is no baseline {path}: make it with --write-baseline.")
    content = jsonc.read(path)
    keys = content.get("accepted") if isinstance(content, dict) else None
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise Misuse(f'{path} is no baseline: it lacks the list "accepted".')
    return set(keys)


def write_baseline(path: str, findings: Sequence[Finding]) -> None:
    """Sorted, and a finding to a line, so that a review sees what is newly accepted."""
    refuse_strangers_link(path)
    if Path(path).exists():
        read_baseline(path)  # a slip of the hand must not overwrite some other file
    text = json.dumps({"accepted": sorted({each.key for each in findings})}, ensure_ascii=False, indent=2)
    Path(path).write_text(text + "\n", "utf-8", newline="\n")


def sarif(tool: str, findings: Sequence[Finding], notes: Sequence[str] = ()) -> Data:
    """A SARIF 2.1.0 log."""
    rules = [
        {"id": rule.id, "shortDescription": {"text": rule.about}}
        for rule in dict.fromkeys(each.rule for each in findings)
    ]
    notifications = [{"level": "note", "message": _sarif_message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": tool, "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_sarif_result(each) for each in findings],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding) -> Data:
    return {
        "ruleId": finding.rule.id,
        "level": _level(finding.rule),
        "message": _sarif_message(finding.message),
        "locations": [_sarif_location(finding.end)],
        "relatedLocations": [_sarif_location(finding.other)] if finding.other else [],
        "partialFingerprints": {"baselineKey/v1": finding.key},
    }


def _sarif_location(end: End) -> Data:
    physical = {"artifactLocation": {"uri": quote(end.file)}, "region": {"startLine": end.line}}
    logical = [{"fullyQualifiedName": end.item}] if end.item else []
    return {"physicalLocation": physical, "logicalLocations": logical, "message": _sarif_message(end.what)}


def _sarif_message(text: str) -> Data:
    """Single braces would be read as a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def annotations(findings: Sequence[Finding], notes: Sequence[str] = ()) -> list[str]:
    """GitHub Actions' workflow commands."""
    lines = []
    for each in findings:
        where = {"file": each.end.file, "line": str(each.end.line), "title": each.rule.about}
        lines.append(_command("error" if each.rule.fails else "notice", each.message, where))
    return lines + [_command("notice", note, {}) for note in notes]


def _command(name: str, message: str, properties: Mapping[str, str]) -> str:
    listed = ",".join(
        f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {listed}".rstrip() + f"::{_escaped(message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _level(rule: Rule) -> str:
    return "error" if rule.fails else "note"
