"""The user's part in skills: seeing the drafts, and publishing one to the hosts."""

import json
import re
from pathlib import Path

from ...core.budget import clip
from ...core.errors import Failure, Misuse
from ...core.operations import Data, Param, operation
from ...install.edits import Edit
from ...memory import importance
from ...memory.curation import skills
from ...memory.entries import Entry, new_uid
from ...memory.knowledge import Knowledge, restate
from ...memory.store import Where
from ..context import Context
from ..memory.serving import entry_data, entry_line

_SKILLS = Where(("skill",), statuses=("staged", "active"))
_NAME = Param("Its name or id", required=True)
_PLACES = (".claude/skills/{}/SKILL.md", ".github/prompts/{}.prompt.md")
_NAME_CHARS = 64  # the hosts' limit


def _named(knowledge: Knowledge, name: str) -> Entry:
    found = [
        each for each in knowledge.entries(_SKILLS, "project") if name in (each.content.heading, str(each.id))
    ]
    if not found:
        raise Misuse(f"There is no skill `{clip(name, 60)}`: `cortex skill-status` shows them.")
    return found[-1]


def _render_status(data: Data, _room: int) -> str:
    return (
        "\n".join(f"{entry_line(e)}: {e['state']}, served {e['uses']:,}" for e in data["skills"])
        or "There are no skills."
    )


@operation(_render_status)
def skill_status(context: Context) -> Data:
    """Show the skills that are drafts, on trial or approved."""

    def answer(knowledge: Knowledge) -> Data:
        rows = [
            entry_data(each)
            | {
                "state": each.content.fields.get("standing", "draft"),
                "uses": importance.accesses(store, each.id).count,
            }
            for store in knowledge.stores("project")
            for each in store.entries(_SKILLS)
        ]
        return {"skills": rows}

    return context.from_knowledge(answer)


def _render_triage(data: Data, _room: int) -> str:
    would = " (not done)" if data["dry_run"] else ""
    return (
        "\n".join(f"{entry_line(each)}: {each['why']}{would}" for each in data["skills"])
        or "No skill is due to move."
    )


@operation(_render_triage, dry_run=Param("Only say what would change", "boolean"))
def triage(context: Context, dry_run: bool = False) -> Data:
    """Put concrete drafts on trial, reject those with placeholders, and let unused ones lapse."""

    def answer(knowledge: Knowledge) -> Data:
        rows, change = [], new_uid()
        for store in knowledge.stores("project"):
            with store.trying() if dry_run else knowledge.writing(store):
                for entry, why, changes in skills.due_changes(store):
                    rows.append(
                        entry_data(restate(store, entry, context.source, why, change, **changes))
                        | {"why": why}
                    )
        return {"skills": rows, "dry_run": dry_run}

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: f"Published {entry_line(data['entry'])} to {' and '.join(data['files'])}",
    name=_NAME,
    force=Param("Despite a placeholder, or a file of that name", "boolean"),
)
def skill_approve(context: Context, name: str, force: bool = False) -> Data:
    """Publish a skill to the hosts' skill folders."""

    def answer(knowledge: Knowledge) -> Data:
        skill, root = _named(knowledge, name), Path(knowledge.workspace.root)
        if (placeholder := skills.placeholder_in(skill.content)) and not force:
            raise Failure(f"It has the placeholder {placeholder}: complete it, or pass --force.")
        slug = (
            "-".join(re.findall(r"[a-z0-9]+", skill.content.heading.lower()))[:_NAME_CHARS]
            or f"skill-{skill.id}"
        )
        text, files = _skill_text(skill, slug), [place.format(slug) for place in _PLACES]
        edits = [Edit(root / file, lambda _old: text) for file in files]
        for edit in edits:
            if edit.apply(within=root, dry_run=True) == "updated" and not force:
                raise Failure(f"{edit.path} exists: pass --force to replace it.")
        for edit in edits:
            edit.apply(within=root, dry_run=False)
        approved = knowledge.update(
            skill.id, {"status": "active", "standing": skills.APPROVED}, context.source, "approved"
        )
        return {"entry": entry_data(approved.entry), "files": files}

    return context.from_knowledge(answer)


def _skill_text(skill: Entry, slug: str) -> str:
    said = skill.content.fields
    description = json.dumps(
        said.get("trigger") or skill.content.heading, ensure_ascii=False
    )  # which is YAML too
    parts = [
        f"---\nname: {slug}\ndescription: {description}\n---",
        said.get("procedure") or skill.content.body,
    ]
    if said.get("when_not_to_use"):
        parts.append(f"Not for: {said['when_not_to_use']}")
    return "\n\n".join(parts) + "\n"


@operation(lambda data, _room: f"Rejected {entry_line(data['entry'])}", name=_NAME)
def skill_reject(context: Context, name: str) -> Data:
    """Turn a skill down."""
    return context.from_knowledge(
        lambda knowledge: {
            "entry": entry_data(
                knowledge.set_status(_named(knowledge, name).id, "retracted", context.source, "rejected")
            )
        }
    )
