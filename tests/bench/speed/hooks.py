"""Hooks, recall and capture."""

import json
import random

from measuring import BIN, Row, medians, python

STORED_TRAPS = 2000


def hook(bench):
    folder = bench.scratch / "app"
    folder.mkdir()
    chance = random.Random(1)
    vocabulary = [
        f"{verb}_{noun}{n}" for verb in ("load", "save") for noun in ("cart", "fee") for n in range(500)
    ]
    traps = [
        {
            "kind": "trap",
            "description": f"{name} needs a lock",
            "wrong": f"{name}(order)",
            "correct": "with_lock(…)",
        }
        for name in chance.sample(vocabulary, STORED_TRAPS)
    ]
    python(BIN / "cortex", "import", "-", cwd=folder, stdin="\n".join(map(json.dumps, traps)).encode())

    def event(tool, text="", speaks=False):
        given = {"file_path": "shop.py", "new_string": text}
        payload = {
            "hook_event_name": "PostToolUse",
            "tool_name": tool,
            "tool_input": given,
            "cwd": str(folder),
        }

        def run():
            sent = json.dumps(payload | {"session_id": str(chance.random())}).encode()
            assert bool(python("-I", "-S", BIN / "cortex-hook", stdin=sent)) == speaks

        return run

    def row(what, work, code, target):
        ours, floor = medians([work, lambda: python("-I", "-S", "-c", code)], 20 * bench.runs)
        return Row(what, ours, code, floor, target)

    yield row("Hook with nothing to do", event("Grep"), "pass", "1.2")
    yield row("Edit hook, silent", event("Edit", "total = sum(order.lines)"), "import json, sqlite3", "1.5")
    warning = event("Edit", "save_fee7(order)", speaks=True)
    yield row("Edit hook, warning", warning, "import json, sqlite3", "1.5")


GROUPS = {"hook": hook}
