"""Commands that record each kind of entry."""

import os
import shlex
import subprocess
from pathlib import Path

from ..core.commands import Arguments, Program
from ..core.errors import Failure, Misuse
from ..memory import prefs
from ..tools.memory import record, session, shelves, walls
from ..tools.observations import sessions
from .shared import context_of, offer, show

_PATTERN_CATEGORIES = ("procedure", "constraint", "policy", "fact")


def add(arguments: Arguments) -> None:
    given = {name: getattr(arguments, name) for name in (*arguments.fields, "kind", "key", "tags")}
    for name in arguments.fields[: arguments.required]:
        if not given[name].strip():
            raise Misuse(f"--{name} is empty.")
    if given.get("uses"):
        given["uses"] = [name.strip() for name in given["uses"].split(",") if name.strip()]
    given |= {name: getattr(arguments, name, None) for name in ("contracts", "governs")}
    if given.get("resolves"):
        given["resolves"] = [given["resolves"]]
    show(
        arguments, record.save(context_of(arguments), given, personal=arguments.personal), record.render_saved
    )


def edit_prefs(arguments: Arguments) -> None:
    path = Path(context_of(arguments).knowledge.prepared_path()).with_name(prefs.FILE)
    if path.is_symlink():
        raise Failure(f"{path} is a link, which could lead anywhere: replace it with a file.")
    editor = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    if not editor:
        print(f"Edit {path}, or set EDITOR to have it opened.")
        return
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), str(path)], check=False)
    except (ValueError, OSError) as error:
        raise Failure(f"The editor `{editor}` does not start ({error}): correct VISUAL or EDITOR.") from None


def kind_commands(
    program: Program,
    name: str,
    kind: str,
    fields: dict[str, str],
    example: str,
    required: int = 3,
    verb: str = "add",
) -> Program:
    """The commands that every kind has. The first of its fields are required."""
    example = f"cortex {name} {verb} {example}"
    group = program.command(name, f"record, list or withdraw {kind}s", example)
    adding = group.command(verb, f"record a {kind}", example, add)
    adding.parser.set_defaults(kind=kind, fields=list(fields), required=required)
    for position, (field, about) in enumerate(fields.items()):
        if field == "category":
            adding.option("--kind", dest=field, type=str.lower, choices=_PATTERN_CATEGORIES, help=about)
        else:
            adding.option(f"--{field}", required=position < required, help=about)
    if kind in ("decision", "rule"):
        adding.option(
            "--contract",
            dest="contracts",
            action="append",
            metavar="TEXT",
            help="such as: no import requests",
        )
        adding.option(
            "--governs", action="append", metavar="SELECTOR", help="their scope, such as path:src/**"
        )
    adding.option("--tags", help="separated by commas")
    adding.option("--key", help="a stable name; using it again updates the entry")
    adding.flag("--personal", "keep it for you, in every project")
    offer(group, "list", shelves.listed, kinds=(kind,))
    offer(group, "retired", shelves.retired, kinds=(kind,))
    offer(group, "remove id", record.retract, "12", kind=kind)
    offer(group, "supersede id", record.supersede, "12 --by 15", kind=kind)
    return group


def add_commands(program: Program) -> None:
    offer(program, "remember title", record.remember, '"Staging is reset on Sundays"')
    fields = {
        "description": "what goes wrong, with the names involved",
        "wrong": "the mistaken code",
        "correct": "what to write instead",
        "resolves": "the signature of a failure that it explains",
    }
    example = '--description "charge takes pence" --wrong "charge(total)" --correct "charge(total.pence)"'
    kind_commands(program, "anti-pattern", "trap", fields, example)

    fields = {
        "name": "a short name",
        "intent": "what it achieves",
        "body": "how it is done",
        "uses": "the items that it uses, separated by commas",
        "category": "a constraint or a policy is served first",
    }
    example = '--name retry-put --intent "Survive 503s" --body "Back off twice."'
    patterns = kind_commands(program, "pattern", "pattern", fields, example)
    offer(patterns, "revert id", shelves.revert_pattern, "12")
    offer(patterns, "health", shelves.pattern_health)

    fields = {"topic": "what it is about", "body": "what there is to know"}
    kind_commands(program, "annotate", "note", fields, '--topic staging --body "Reset on Sundays."', 2)
    fields = {"title": "the rule, in a sentence", "body": "its reason"}
    kind_commands(program, "rule", "rule", fields, '--title "Never edit a released migration"', 1)
    fields = {"title": "the preference, in a sentence", "body": "its reason"}
    preferences = kind_commands(program, "prefs", "preference", fields, '--title "Name every index"', 1)
    offer(preferences, "show", shelves.listed, kinds=("preference",))
    preferences.command("edit", "open .cortex/prefs.toml in your editor", "cortex prefs edit", edit_prefs)
    offer(
        program,
        "correction",
        shelves.correction,
        '--attempted "cached the token" --reason "it expires" --fix "fetch it"',
    )

    fields = {"title": "a short name", "context": "what made it necessary", "decision": "what was decided"}
    fields |= {"reasoning": "why", "alternatives": "what else was considered", "consequences": "what follows"}
    example = '--title "One queue" --context "Jobs raced." --decision "Serialise them."'
    records = kind_commands(program, "adr", "decision", fields, example, verb="new")
    offer(records, "show number", shelves.show_adr, "3")
    offer(records, "renumber id", shelves.renumber_adr, "12")
    offer(records, "deprecate number", shelves.deprecate_adr, "3 --superseded-by 5")

    limits = program.command("walls", "record and review limits", "cortex walls list")
    offer(limits, "list hint", walls.get_walls, id=None)
    offer(limits, "show id", shelves.show_wall, "12")
    example = '"Uploads stop at 8 MB" --provenance platform --evidence "measured: 413 @ ci @ 2026-05"'
    offer(limits, "add claim", walls.record_wall, example)
    offer(
        limits,
        "update id",
        walls.update_wall,
        '12 --status moved --evidence "measured: 20 MB passed @ ci @ 2026-06"',
    )
    offer(limits, "import file", shelves.import_walls, "walls.json")

    checkpoints = program.command("checkpoint", "save or show where work stands", "cortex checkpoint show")
    offer(
        checkpoints,
        "set objective",
        session.set_checkpoint,
        '"Move to pence" --next-action "Convert refunds"',
    )
    offer(checkpoints, "show", session.get_checkpoint, scope="any")
    talks = program.command("session", "record or show sessions", "cortex session list")
    offer(talks, "start id", sessions.session_start, "monday")
    offer(talks, "prompt content", sessions.save_prompt, '"Move to pence"')
    offer(talks, "summary content", sessions.session_summary, '"Refunds are left."')
    offer(talks, "end id", sessions.session_end, "monday")
    offer(talks, "list", sessions.context_)
