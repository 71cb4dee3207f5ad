"""Precision and recall of the edit guard on a labelled set, and how often it speaks on unrelated code.

    python tests/bench/guard_quality.py GUARD.json [CHECKOUT ...]

GUARD.json has `traps` (key, description, wrong, correct, tags) and `edits` (file, added, traps).
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.core import workspace
from cortex_suite.languages import language_of
from cortex_suite.memory.exchange import import_lines
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.watch.guard import walked_into

HUNKS, HUNK_LINES = 2000, 12


def hunks(checkouts):
    files = [path for top in checkouts for path in sorted(Path(top).rglob("*")) if language_of(path.name)]
    chance = random.Random(1)
    for path in chance.choices([path for path in files if path.is_file()], k=HUNKS):
        lines = path.read_text("utf-8", "replace").splitlines()
        start = chance.randrange(max(1, len(lines) - HUNK_LINES))
        yield path.name, "\n".join(lines[start : start + HUNK_LINES])


def main(labelled, *checkouts):
    data = json.loads(Path(labelled).read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CORTEX_HOME"] = f"{folder}/home"
        place = workspace.at(folder)
        import_lines(Knowledge(place), "\n".join(json.dumps({"kind": "trap"} | t) for t in data["traps"]), "")

        def warned(file, added):
            return [found.trap.key for found in walked_into([place.store_path], file, "", added)][:1]

        said = [(edit, warned(edit["file"], edit["added"])) for edit in data["edits"]]
        right = sum(keys[0] in edit["traps"] for edit, keys in said if keys)
        spoke, due = sum(bool(keys) for _, keys in said), sum(bool(edit["traps"]) for edit, _ in said)
        print(f"precision {right}/{spoke} = {right / spoke:.2f}, recall {right}/{due} = {right / due:.2f}")
        for side in ("wrong", "correct"):
            count = sum(warned("edit.code", trap[side]) == [trap["key"]] for trap in data["traps"])
            print(f"speaks on a trap's own `{side}`: {count}/{len(data['traps'])}")
        if checkouts:
            count = sum(bool(warned(*hunk)) for hunk in hunks(checkouts))
            print(f"speaks on unrelated hunks: {count}/{HUNKS}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
