"""Plans: the steps of a task, each with what it will cost to read, and checks that can fail."""

import subprocess
from collections.abc import Iterator
from datetime import datetime

from ...code import history
from ...code.catalog import Catalog
from ...core.budget import counted, estimate_tokens, fit
from ...core.errors import Failure, Misuse
from ...core.operations import Data, Param, operation, to_text
from ...memory import work
from ...memory.entries import Content, Entry, derived_uid
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ...watch.economy import pruning
from .. import changes, describe, impact, packet, text_search
from ..context import Context
from ..memory.serving import ID, entry_data, entry_line, one_line

_CONSENTED = "consented_checks"  # a key of `state`, which no import or sync carries
_ALL_DONE = "every step is done"
_DEPENDANTS = 8
_CHECK_SECONDS = 1800
_FAILURE_CHARS = 2000


# Making one


def _step(action: str, target: str, text: str) -> Data:
    return {"action": action, "target": target, "tokens": estimate_tokens(text), "done": False}


def _search_steps(context: Context, searches: list[str]) -> Iterator[Data]:
    for pattern in searches:
        found = text_search.search_code.run(context, pattern, fixed=True, ignore_case=True)
        yield _step("search", pattern, to_text(text_search.search_code.render, found, context.max_chars()))


def _subjects(context: Context, task: str, files: list[str], limit: int) -> list[Data]:
    """The files that were named, whole; else the items that the task is most about, one from each file."""
    if any("\0" in file for file in files):
        raise Misuse("`files` holds a NUL character, which no path can: take it out.")
    if files:
        return [{"file": context.workspace.relative(file), "qualified": ""} for file in files]
    by_file: Data = {}
    for item in packet.get_api_context.run(context, task)["items"]:
        by_file.setdefault(item["file"], item | ({"qualified": ""} if item["kind"] == "file" else {}))
    return list(by_file.values())[:limit]


def _read_steps(catalog: Catalog, subjects: list[Data]) -> Data:
    steps = []
    for subject in subjects:
        path = subject["file"]
        if path.startswith("../") or path == "..":
            raise Misuse(f"{path} is outside the workspace.")
        lines = catalog.snapshot.lines_at(path)
        if subject["qualified"]:
            start, end = subject["line"], subject["end_line"]
            steps.append(
                _step(
                    "read", f"{path}:{start}-{end} {subject['qualified']}", "\n".join(lines[start - 1 : end])
                )
            )
        else:
            steps.append(_step("read" if catalog.snapshot.exists(path) else "create", path, "\n".join(lines)))
    return {"steps": steps}


def _impact_steps(context: Context, subjects: list[Data]) -> list[Data]:
    """What depends on the subjects, at the cost of the answer that shows it, and their tests."""
    steps, tests = [], list[str]()
    for subject in subjects:
        name = ":".join(filter(None, [subject["file"], subject["qualified"]]))
        found = impact.simulate_change.run(context, name)
        users = sorted(
            {row["file"] for row in found.get("dependants", ()) if not row["possible"]} - {subject["file"]}
        )
        if users:
            answer = to_text(impact.simulate_change.render, found, context.max_chars())
            steps.append(
                _step("review", f"what depends on {name}: {describe.some(users, _DEPENDANTS)}", answer)
            )
        tests += [
            *found.get("tests_by_name", ()),
            *(row["file"] for row in found.get("tests", ()) if not row["possible"]),
        ]
    return steps + (
        [_step("test", describe.some(list(dict.fromkeys(tests)), _DEPENDANTS), "")] if tests else []
    )


def plan_data(plan: Entry) -> Data:
    steps = work.steps_of(plan)
    return entry_data(plan) | {
        "standing": work.standing_of(plan),
        "steps": steps,
        "maxFileReads": sum(step.get("action") == "read" for step in steps),
        "tokenBudget": sum(step["tokens"] for step in steps if isinstance(step.get("tokens"), int)),
    }


def _plan_line(plan: Data) -> str:
    count = sum(bool(step.get("done")) for step in plan["steps"])
    done = f"{count} of {counted(len(plan['steps']), 'step')} done"
    return f"{entry_line(plan)} ({plan['standing']}, {done}, about {plan['tokenBudget']:,} tokens to read)"


def _render_plan(data: Data, room: int) -> str:
    lines = [_plan_line(data)]
    for number, step in enumerate(data["steps"], start=1):
        cost = f" ({step['tokens']} tokens)" if step.get("tokens") else ""
        said = one_line(f"{step.get('action')} {step.get('target')}{cost}", 400)
        lines.append(f"{number}. [{'x' if step.get('done') else ' '}] {said}")
    return fit(
        [*lines, *(f"check: {one_line(str(check))}" for check in data.get("checks", ()))], room, "steps"
    )


@operation(
    _render_plan,
    writes=True,
    task=Param(required=True),
    files=Param("Those to change. Default: what the task is most about", "array"),
    searches=Param("Texts to look for first", "array"),
    max_reads=Param(type="integer"),
)
def plan(
    context: Context,
    task: str,
    files: list[str] | None = None,
    searches: list[str] | None = None,
    max_reads: int = 5,
    checks: list[str] | None = None,  # no parameter of the tool: only the user may name a command
) -> Data:
    """Lay out what to read for a task, what depends on that, and what each step will cost."""
    subjects = _subjects(context, task, files or [], max_reads)
    steps = [
        *_search_steps(context, searches or []),
        *context.from_code(lambda code: _read_steps(code, subjects))["steps"],
    ]
    steps += [_step("edit", task, ""), *_impact_steps(context, subjects)]
    said = {"kind": "plan", "title": task, "status": "ready", "steps": steps, "checks": checks}

    def answer(knowledge: Knowledge) -> Data:
        content = Content.of(said | {"files": [each["file"] for each in subjects]})
        if content.fields.get("checks", []) != (checks or []):
            raise Misuse("A check holds what looks like a secret, and so cannot be stored: use a variable.")
        saved = knowledge.save(content, context.source).entry
        with knowledge.writing(store := knowledge.store()):
            store.set_state(
                _CONSENTED, sorted({*store.state(_CONSENTED, ()), *map(derived_uid, checks or ())})
            )
        return plan_data(saved)

    return context.from_knowledge(answer)


# Carrying it out


@operation(lambda data, room: fit([*map(_plan_line, data["plans"])], room, "plans") or "There are no plans.")
def list_plans(context: Context) -> Data:
    """The plans, the newest first."""
    return context.from_knowledge(
        lambda knowledge: {"plans": [plan_data(e) for e in knowledge.entries(Where(("plan",)))[::-1]]}
    )


def _render_started(data: Data, room: int) -> str:
    advice = f"As you finish steps: cortex plan done {data['id']} STEP…, and then cortex verify {data['id']}"
    return f"{_render_plan(data, room - len(advice) - 1)}\n{advice}"


@operation(_render_started, writes=True, id=ID)
def start_plan(context: Context, id: int) -> Data:
    """Start on a plan, which then joins the brief of every session."""
    return context.from_knowledge(
        lambda knowledge: plan_data(
            knowledge.update(id, {"standing": "executing"}, context.source, kind="plan").entry
        )
    )


@operation(
    lambda data, _room: _plan_line(data),
    writes=True,
    id=ID,
    steps=Param("Their numbers, or all", "array", required=True),
)
def complete_steps(context: Context, id: int, steps: list[str]) -> Data:
    """Mark steps of a plan as done."""

    def answer(knowledge: Knowledge) -> Data:
        def with_them_done(_plan: Content) -> Data:
            known = {
                str(number): step
                for number, step in enumerate(work.steps_of(knowledge.entry(id)[1]), start=1)
            }
            for unknown in set(steps) - {*known, "all"}:
                raise Misuse(f"Plan {id} has no step {one_line(unknown, 20)}: it has {len(known)}.")
            marked = [
                step | {"done": True} if {number, "all"} & set(steps) else step
                for number, step in known.items()
            ]
            return {"standing": "executing", "steps": marked}

        return plan_data(knowledge.update(id, with_them_done, context.source, kind="plan").entry)

    return context.from_knowledge(answer)


def _result_line(result: Data) -> str:
    if result["passed"]:
        return f"ok: {result['check']}"
    if result["check"] == _ALL_DONE:
        return f"FAILED: {result['detail'].strip()}"
    return f"FAILED: {result['check']}{result['detail']}"


def _render_verdict(data: Data, _room: int) -> str:
    return "\n".join([*map(_result_line, data["results"]), f"Plan {data['id']} {data['standing']}."])


@operation(_render_verdict, id=ID)
def verify(context: Context, id: int, checks: list[str] | None = None) -> Data:
    """Check that a plan's steps are done, that its change broke no caller, and that its commands pass."""

    def read(knowledge: Knowledge) -> Data:
        store, found = knowledge.entry(id, "plan")
        return plan_data(found) | {"consented": store.state(_CONSENTED, [])}

    planned = context.from_knowledge(read)
    undone = [str(number) for number, step in enumerate(planned["steps"], start=1) if not step.get("done")]
    results = [
        _result(_ALL_DONE, _left_to_do(id, undone)),
        *_code_results(context, planned),
    ]
    for command in dict.fromkeys([*map(str, planned.get("checks", ())), *(checks or ())]):
        is_ours = derived_uid(command) in planned["consented"] or command in (checks or ())
        unknown = "not run, as it came from elsewhere. If you trust it, pass it with --check."
        results.append(
            _result(one_line(command), _failure_of(command, context.workspace.root) if is_ours else unknown)
        )
    standing = "completed" if all(each["passed"] for each in results) else "failed"
    context.from_knowledge(
        lambda knowledge: plan_data(knowledge.update(id, {"standing": standing}, context.source).entry)
    )
    return {"id": id, "passed": standing == "completed", "standing": standing, "results": results}


def _left_to_do(plan_id: int, steps: list[str]) -> str:
    if not steps:
        return ""
    named = f"Steps {', '.join(steps)} are" if steps[1:] else f"Step {steps[0]} is"
    return f"{named} not done: cortex plan done {plan_id} {' '.join(steps)}"


def _result(check: str, failure: str) -> Data:
    return {
        "check": check,
        "passed": not failure,
        "detail": "".join(f"\n  {line}" for line in failure.splitlines()),
    }


def _baseline(context: Context, created_at: str) -> str | None:
    """An index that is younger than the plan has missed its edits, so git must tell. None without git."""
    moment = datetime.fromisoformat(created_at).timestamp()
    start = context.from_code(lambda catalog: {"at": catalog.snapshot.journal_start()})["at"]
    return created_at if start <= moment else history.commit_at(context.workspace.root, moment)


def _code_results(context: Context, planned: Data) -> list[Data]:
    try:
        since = _baseline(context, planned["created_at"])
        delta = changes.get_delta.run(context, since or planned["created_at"])
    except Failure as error:
        return [_result("the code can be read", str(error))]
    broken = [changes.change_lines(change) for change in delta["changes"] if changes.has_broken(change)]

    def unparsed(catalog: Catalog) -> Data:
        files = (catalog.snapshot.files.get(str(path)) for path in planned.get("files", ()))
        return {"places": [f"{file.path}:{file.error_line}" for file in files if file and file.error_line]}

    places = context.from_code(unparsed)["places"]
    return [
        _result("its files parse", ", ".join(places)),
        _result("no caller was left behind" + " since the index was built" * (not since), "\n".join(broken)),
    ]


def _failure_of(command: str, folder: str) -> str:
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            timeout=_CHECK_SECONDS,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except subprocess.TimeoutExpired:
        return f"it did not end within {_CHECK_SECONDS // 60} minutes"
    if done.returncode == 0:
        return ""
    output = done.stdout.decode(errors="replace").strip()
    return f"exit code {done.returncode}\n{pruning.prune(output, _FAILURE_CHARS).text}"
