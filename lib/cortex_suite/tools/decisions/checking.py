"""Verdicts on the contracts of entries or documents, and `cortex check`'s report of them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...code import contracts
from ...code.contracts.verdict import CANNOT_PROVE, HELD, VIOLATED, Verdict
from ...core.budget import counted, fit
from ...core.errors import Misuse
from ...core.operations import Data
from ...memory.contract_lookup import texts_in
from ...memory.entries import Entry
from ...memory.kinds import DECIDING_KINDS, OVERHEARD
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ...reports.findings import End, Finding, Rule, read_baseline
from ..context import Context
from ..memory.serving import one_line

if TYPE_CHECKING:
    from ...code.catalog import Catalog

BROKEN = Rule("contract_broken", "A contract is broken")
UNPROVEN = Rule("contract_unproven", "A contract cannot be proved")

_VIOLATIONS_SHOWN = 10
_SHORT_HASH = 10
_LINE_CHARS = 200
_NO_DOCUMENT = ".cortex"  # where a finding stands that has no place in the code, nor a document


@dataclass(frozen=True)
class _Stated:
    """A contract, and who states it."""

    text: str
    governs: list[str]
    title: str
    id: int | None
    document: str | None


def listed(entry: Entry, field: str) -> list[str]:
    """Its `contracts` or its `governs`."""
    return texts_in(entry.content.fields.get(field))


def verdicts(context: Context, entries: list[Entry]) -> list[Data]:
    """A row for each contract of each entry."""
    rows: list[Data] = _report(context, _stated_by(entries))["contracts"]
    return rows


def of_the_store(context: Context) -> Data:
    from ...memory.governance import documents, inventory

    def answer(knowledge: Knowledge) -> Data:
        listed, root = inventory.load(knowledge), knowledge.workspace.root
        if problems := inventory.notes_on(listed):  # what such a document newly forbids would go unchecked
            raise Misuse(problems[0])
        found = documents.read_all(root, ["."]) if listed else []
        return {
            "stated": _stated_by(knowledge.entries(Where(DECIDING_KINDS))),
            "ungoverned": sorted({each.path for each in found if each.contracts} - listed.keys()),
        }

    read = context.from_knowledge(answer)
    if not read["stated"]:
        raise Misuse(
            "No decision or rule has a contract. To check documents, name them: cortex check docs/adr"
        )
    report = _report(context, read["stated"])
    unchecked = [f"Not checked, until `cortex govern` accepts it: {path}" for path in read["ungoverned"]]
    return report | {"notes": [*read["notes"], *unchecked, *report["notes"]]}


def of_documents(context: Context, paths: list[str]) -> Data:
    """No store is opened, so this works in a fresh clone."""
    from ...memory.governance import documents

    context = context.at_the_root()  # scopes start there, even in a subfolder
    found = documents.read_all(context.workspace.root, paths)
    if refused := next((each for each in found if each.refusal), None):
        raise Misuse(f"{refused.path}: {refused.refusal}")
    stated = [
        _Stated(text, each.governs, each.title, None, each.path) for each in found for text in each.contracts
    ]
    if not stated:
        raise Misuse(
            f"No contract is in force in {counted(len(found), 'document')}: an accepted one lists them under "
            "`contracts:` in its front matter. A folder gives only the files that git tracks."
        )
    return _report(context, stated)


def _stated_by(entries: list[Entry]) -> list[_Stated]:
    return [
        _Stated(
            text, listed(each, "governs"), each.content.heading, each.id, each.content.fields.get("document")
        )
        for each in entries
        if each.head.source not in OVERHEARD
        for text in listed(each, "contracts")
    ]


def _report(context: Context, stated: list[_Stated]) -> Data:
    def row(catalog: "Catalog", each: _Stated) -> Data:
        try:
            verdict = contracts.check(context.graph_of(catalog), contracts.parse(each.text, each.governs))
        except Misuse as error:  # an import or a teammate's file has brought it in unchecked
            verdict = Verdict(CANNOT_PROVE, reason=str(error))
        source = {"id": each.id, "title": each.title, "document": each.document, "governs": each.governs}
        return {"contract": each.text, **source, **verdict.as_data()}

    if not stated:
        return {"contracts": [], "notes": []}
    return context.from_code(lambda catalog: {"contracts": [row(catalog, each) for each in stated]})


def verdict_lines(row: Data, limit: int | None = _VIOLATIONS_SHOWN) -> list[str]:
    lines = [f"{row['status']}: {_one_line(row['contract'])}"]
    shown = row["violations"][:limit]
    lines += [f"  {_violation_line(each)}" for each in shown]
    if rest := len(row["violations"]) - len(shown):
        lines.append(f"  … {rest:,} more: `cortex check` lists them all.")
    if row["status"] == HELD:
        lines.append(f"  Checked: {row['checked']}")
    elif row["reason"]:
        lines.append(f"  {'There may be more: ' if shown else ''}{row['reason']}")
    return lines


def _violation_line(violation: Data) -> str:
    place = f"{violation['file']}:{violation['line']}: " if violation["file"] else ""
    line = f"{place}{violation['text'] or violation['what']}"
    if not violation["commit"]:
        return line
    return (
        f"{line}  ({violation['commit'][:_SHORT_HASH]} {violation['date']} {_one_line(violation['subject'])})"
    )


def _one_line(text: str) -> str:
    return one_line(text, _LINE_CHARS)


def findings_in(data: Data) -> list[Finding]:
    """Those of a report, less what its baseline accepts."""
    accepted = set(data.get("accepted", ()))
    found = (each for row in data["contracts"] for each in _findings_of(row))
    return [each for each in found if each.key not in accepted]


def _findings_of(row: Data) -> list[Finding]:
    """One for each violation, in their order, and then one if something could not be proved."""
    home = (row["document"] or _NO_DOCUMENT).partition("#")[0]
    stated = End(_one_line(row["title"]), home, 1) if row["document"] else None
    ends = (
        End(
            f"{each['what']}, against `{row['contract']}`",
            each["file"] or home,
            each["line"] or 1,
            each["item"] or None,
        )
        for each in row["violations"]
    )
    found, seen = [], Counter[str]()
    for end in ends:
        finding = Finding(BROKEN, end, stated, "decided in")
        seen[finding.key] += 1
        if seen[finding.key] > 1:  # a baseline that accepts one must not accept the next
            finding = replace(finding, end=replace(end, what=f"{end.what} ({seen[finding.key]})"))
        found.append(finding)
    unproven = Finding(UNPROVEN, End(f"`{row['contract']}`", home, 1), End(row["reason"], home, 1), "because")
    return [*found, unproven] if row["reason"] else found


def with_baseline(data: Data, path: str) -> Data:
    accepted, present = read_baseline(path), {each.key for each in findings_in(data)}
    note = f"{path} accepts {counted(len(accepted & present), 'finding')}."
    if gone := accepted - present:
        note += f" It lists {len(gone):,} more, now gone: --write-baseline drops them."
    return data | {"accepted": sorted(accepted & present), "notes": [*data["notes"], note]}


def render(data: Data, room: int) -> str:
    rows, accepted = data["contracts"], set(data.get("accepted", ()))
    statuses = Counter(row["status"] for row in rows)
    tally = ", ".join(f"{statuses[each]} {each}" for each in (VIOLATED, CANNOT_PROVE, HELD) if statuses[each])
    by_source: dict[str, list[str]] = {}
    for row in rows:
        pairs = zip(row["violations"], _findings_of(row), strict=False)
        news = [violation for violation, finding in pairs if finding.key not in accepted]
        lines = verdict_lines(row | {"violations": news}, None)
        if old := len(row["violations"]) - len(news):
            lines.append(f"  {old:,} in the baseline")
        name = f"#{row['id']}" if row["id"] else row["document"]
        by_source.setdefault(f"{name} {_one_line(row['title'])}", []).extend(lines)
    blocks = (line for name, lines in by_source.items() for line in (name, *(f"  {each}" for each in lines)))
    return fit([f"{counted(len(rows), 'contract')}: {tally}", *blocks], room)
