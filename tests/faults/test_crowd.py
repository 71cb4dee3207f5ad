"""Hooks, servers and a writer all at once."""

import contextlib
import itertools
import json
import os
import subprocess
from functools import partial

from children import Child, needs_fork
from cortex_suite.core import database
from cortex_suite.install import doctor
from cortex_suite.memory import checkup
from cortex_suite.watch.hook import respond
from damaging import long_text, store_of
from projects import command

HOOKS, TRAPS, QUESTIONS, MOST_WRITES = 200, 10, 20, 100
SERVERS = {
    "cortex": ("recall", {"topic": "charge_card3"}, "charge_card3 takes pence"),
    "quartz-ctx": ("get_item", {"name": "refund"}, "refund(order)"),
}
_IDS = itertools.count()


def started(program):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(command(program, "serve"), encoding="utf-8", **pipes)
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test"}}
    send(server, "initialize", greeting)
    assert "result" in server.stdout.readline()
    return server


def send(server, method, params):
    message = {"jsonrpc": "2.0", "id": next(_IDS), "method": method, "params": params}
    print(json.dumps(message), file=server.stdin, flush=True)


def hook(project, number):
    return respond(edit(project, number).encode(), everywhere=False)


def edit(project, number):
    written = {"file_path": f"use{number}.py", "content": f"charge_card{number % TRAPS}(total)"}
    event = {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": written}
    return json.dumps(event | {"cwd": str(project.root), "session_id": f"session {number}"})


@needs_fork
def test_200_hooks_beside_both_servers_and_a_writer(project, home):
    project.put("pay.py", "def refund(order): ...")
    for n in range(TRAPS):
        project.ask(
            "remember", title=f"charge_card{n} takes pence", wrong=f"charge_card{n}(total)", correct="p"
        )
    assert "takes pence" in hook(project, HOOKS)  # so that every child has the hook's modules
    project.close()
    finished, (gate, opening) = project.root.parent / "finished", os.pipe()

    def write(acknowledge):
        os.read(gate, 1)
        for number in range(MOST_WRITES):
            acknowledge(project.ask("remember", title=f"meanwhile {number}", body=long_text(str(number))))
            if finished.exists():
                return

    def answer(number, report):
        os.read(gate, 1)
        report(hook(project, number))

    writer, hooks = Child(write), [Child(partial(answer, number)) for number in range(HOOKS)]
    with contextlib.ExitStack() as stack:
        stack.callback(finished.touch)
        stack.callback(os.close, gate)
        with open(opening, "wb") as opener:
            try:
                servers = {program: stack.enter_context(started(program)) for program in SERVERS}
            finally:
                opener.write(bytes(HOOKS + 1))  # all are alive before any starts its work
        for program, (tool, arguments, _) in SERVERS.items():
            for _ in range(QUESTIONS):
                send(servers[program], "tools/call", {"name": tool, "arguments": arguments})
        answers = ["".join(each.reports()) for each in hooks]
        for program, (*_, expected) in SERVERS.items():
            replies = [servers[program].stdout.readline() for _ in range(QUESTIONS)]
            assert all(expected in each and "locked" not in each for each in replies), replies

    wrong = [(n, each) for n, each in enumerate(answers) if f"charge_card{n % TRAPS} takes pence" not in each]
    assert wrong == [] and all(each.count("takes pence") == 1 for each in answers)
    assert not (home / ".cortex/hook.log").exists()
    written = writer.reports()
    assert written and written == [f"Recorded note #{TRAPS + 1 + number}." for number in range(len(written))]


def test_a_store_that_is_only_locked_is_no_fault_and_hooks_still_answer(project, monkeypatch):
    project.ask("remember", title="charge_card0 takes pence", wrong="charge_card0(total)", correct="p")
    monkeypatch.setattr(checkup, "_PATIENCE_SECONDS", 0)
    with contextlib.closing(database.connect(str(store_of(project)))) as db:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert "takes pence" in project.run("cortex-hook", stdin=edit(project, 0))
        store, *_ = doctor.examine(project.context().workspace)["checks"]
    assert store["ok"] and "another program" in store["detail"]
