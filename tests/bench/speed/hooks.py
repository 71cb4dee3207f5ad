"""Hooks, the guard in a server, recall and capture, given the payloads of Claude Code."""

import json
import shutil
import sqlite3
import statistics
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import count, cycle

from material import Material
from measuring import BIN, Row, medians, on_one_core, python, seconds

sys.path.insert(0, str(BIN.parent / "lib"))

from cortex_suite.core import words
from cortex_suite.hosts import claude_code
from cortex_suite.install.hook_settings import installed_command, launched_command

LESSONS = (2000, 20_000)
ENTRIES = 100_000  # those beyond the lessons are turns of conversations
TRANSCRIPT_BYTES = {"small": 100_000, "long": 200_000_000}
BANNED = "requests"
CONTRACTS = [
    {"kind": "decision", "title": "All HTTP goes through our client", "contracts": [f"no import {BANNED}"]},
    {"kind": "rule", "title": "Input is never evaluated", "contracts": ["no call eval"]},
]
BARE_QUERY = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rank LIMIT 8"
NOTHING, IMPORTS = "pass", "import json, sqlite3"
_sessions = count()


def cortex(folder, *arguments, stdin=b""):
    return python(BIN / "cortex", *arguments, cwd=folder, stdin=stdin)


def store(folder, entries):
    cortex(folder, "import", "-", stdin="\n".join(map(json.dumps, entries)).encode())


def payload(folder, event, **members):
    """Each is of a new session, so that no cap silences it."""
    usual = {"session_id": str(next(_sessions)), "cwd": str(folder), "hook_event_name": event}
    return json.dumps(usual | members).encode()


def hook(sent):
    return python("-I", "-S", BIN / "cortex-hook", stdin=sent)


def bare(code):
    return lambda: python("-I", "-S", "-c", code)


@contextmanager
def server(folder):
    """Gives a function that calls a tool."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, BIN / "cortex", "serve"], cwd=folder, **pipes) as process:

        def call(tool, **arguments):
            params = {"name": tool, "arguments": arguments}
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            result = json.loads(process.stdout.readline())["result"]
            assert not result["isError"], result

        yield call


def checkout(folder):
    """Hooks read git's list of files. `--intent-to-add` fills it without copying them."""
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    subprocess.run(["git", "add", "--intent-to-add", "."], cwd=folder, check=True)
    return folder


def idle(bench):
    folder = checkout(bench.scratch / "idle")
    cortex(folder, "setup", "--host", "claude-code", "--skip-daemon", "--skip-build")
    sent = payload(folder, "PostToolUse", tool_name="Grep", tool_input={"pattern": "total"})

    def in_shell(command):
        return lambda: subprocess.run(command, shell=True, cwd=folder, input=sent, check=True)

    ways = {
        "Hook with nothing to do": lambda: hook(sent),
        "  through the shell": in_shell(installed_command([], sys.executable).shell),
        "  through the shell and launcher": in_shell(launched_command(claude_code.HOST, []).shell),
    }
    floor, *ours = medians([bare(NOTHING), *ways.values()], 30 * bench.runs)
    for what, figure, target in zip(ways, ours, ("1.2", None, None), strict=True):
        yield Row(what, figure, NOTHING, floor, target)


def knowledge(bench):
    """One store, measured as it grows."""
    folder = checkout(shutil.copytree(bench.source, bench.scratch / "knowing", ignore=_not_source))
    material, lessons = Material(folder), []
    cortex(folder, "init")
    cortex(folder, "index")
    store(folder, CONTRACTS)
    for size in LESSONS:
        more = [material.lesson() for _ in range(size - len(lessons))]
        store(folder, more)
        lessons += more
        mistakes = [each["wrong"] for each in lessons if "wrong" in each]
        yield from _edit_rows(folder, material, mistakes, size, bench.runs)
    store(folder, [material.turn() for _ in range(ENTRIES - len(lessons))])
    yield from _recall_rows(folder, material, bench.runs)


def _not_source(_folder, names):
    return {".git", ".cortex", ".codegraph"}.intersection(names)


def _edit_rows(folder, material, mistakes, size, runs):
    ordinary = [material.rewriting() for _ in range(20 * runs)]
    renaming = [material.renaming() for _ in range(10 * runs)]
    banned = [material.importing(BANNED) for _ in range(10 * runs)]
    cases = {
        f"Edit hook, {size:,} entries": (ordinary, "1.5"),
        "  repeating a trap": ([material.rewriting(each) for each in mistakes[: 10 * runs]], "1.5"),
        "  renaming a function in use": (renaming, "4"),
        "  adding a banned import": (banned, "4"),
    }

    def by_hook(edit):
        given = {"file_path": str(edit.path), "old_string": edit.old, "new_string": edit.new}
        result = {"originalFile": edit.original}
        sent = payload(folder, "PostToolUse", tool_name="Edit", tool_input=given, tool_response=result)
        return seconds(lambda: hook(sent))

    for what, (edits, target) in cases.items():
        ours, floor = _over_edits(edits, by_hook, bare(IMPORTS))
        yield Row(what, ours, IMPORTS, floor, target)

    with server(folder) as call:

        def by_server(edit):
            given = {"file_path": str(edit.path), "removed": edit.old, "added": edit.new}
            return seconds(lambda: call("edit_guard", session_id=str(next(_sessions)), **given))

        in_server = {
            "  the guard in a running server": (ordinary, NOTHING, "1/5"),
            "    the same": (ordinary, IMPORTS, None),
            "    renaming a function in use": (renaming, IMPORTS, None),
            "    adding a banned import": (banned, IMPORTS, None),
        }
        for what, (edits, against, target) in in_server.items():
            ours, floor = _over_edits(edits, by_server, bare(against))
            yield Row(what, ours, against, floor, target)


def _over_edits(edits, time_of, floor):
    """Medians. Each edit is on disk while it is timed."""
    times = []
    for edit in edits:
        content = edit.path.read_bytes()
        edit.path.write_text(edit.edited, "utf-8")
        times.append((time_of(edit), seconds(floor)))
        edit.path.write_bytes(content)
    return map(statistics.median, zip(*times, strict=True))


def _recall_rows(folder, material, runs):
    cases = {
        f"recall at {ENTRIES:,} entries, a sentence": [material.prose(1) for _ in range(20 * runs)],
        "  three words": [material.keywords(3) for _ in range(20 * runs)],
    }
    with server(folder) as call, closing(sqlite3.connect(folder / ".cortex/knowledge.db")) as db:
        for what, topics in cases.items():
            asked, queries = iter(topics), (words.any_of(words.query_terms(each)) for each in topics)
            sides = (
                lambda asked=asked: call("recall", topic=next(asked)),
                lambda queries=queries: db.execute(BARE_QUERY, (next(queries),)).fetchall(),
            )
            ours, floor = medians(sides, len(topics))
            yield Row(what, ours, "a bare FTS5 query", floor, "3")


def capture(bench):
    material = Material(bench.source)
    exchanges = [material.exchange() for _ in range(2000)]
    talks = {
        name: _Talk(bench.scratch / f"{name}-talk", exchanges, size)
        for name, size in TRANSCRIPT_BYTES.items()
    }
    for what, says in {"Stop, 200 MB already read": str, "  with a new marker": material.marker}.items():
        times = []
        for _ in range(20 * bench.runs):
            reply = material.reply(f"{material.prose(2)}\n\n{says()}")
            times.append([talk.seconds_of_stop_after(reply) for talk in talks.values()])
        small, long = map(statistics.median, zip(*times, strict=True))
        yield Row(what, long, "a transcript of 100 kB", small, "1.2")


class _Talk:
    """A workspace, and a conversation in it that hooks have read to its end."""

    def __init__(self, folder, exchanges, size):
        self._folder, self._transcript = checkout(folder), folder / "session.jsonl"
        cortex(folder, "init")
        with self._transcript.open("w", encoding="utf-8") as file:
            for exchange in cycle(exchanges):
                file.write(exchange)
                if file.tell() > size:
                    break
        self.seconds_of_stop_after("")

    def seconds_of_stop_after(self, rows):
        with self._transcript.open("a", encoding="utf-8") as file:
            file.write(rows)
        sent = payload(self._folder, "Stop", transcript_path=str(self._transcript), session_id="talk")
        return seconds(lambda: hook(sent))


GROUPS = {"idle": on_one_core(idle), "knowledge": on_one_core(knowledge), "capture": on_one_core(capture)}
