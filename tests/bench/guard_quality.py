"""Precision and recall of the edit guard on a labelled set, and how often it speaks when it should not.

    python tests/bench/guard_quality.py GUARD.json [CHECKOUT ...] [--mistakes]

GUARD.json has `traps` (key, description, wrong, correct, tags), `edits` (file, added, traps) and, if you
like, `following` (file, added): edits that do as a trap recommends. Checkouts supply unrelated hunks.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.core import workspace
from cortex_suite.languages import SUFFIXES, language_of
from cortex_suite.memory.exchange import import_lines
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.watch.guard import walked_into

HUNKS = 2000
HUNK_LINES = (3, 6, 12, 24, 48)


def hunks(checkouts):
    """Runs of real lines. Each checkout is as likely as any other, however large."""
    sources = [
        [path for path in sorted(Path(top).rglob("*.*")) if language_of(path.name) and path.is_file()]
        for top in checkouts
    ]
    chance = random.Random(1)
    for files in chance.choices([files for files in sources if files], k=HUNKS):
        path, size = chance.choice(files), chance.choice(HUNK_LINES)
        lines = path.read_text("utf-8", "replace").splitlines()
        start = chance.randrange(max(1, len(lines) - size))
        yield {"file": path.name, "added": "\n".join(lines[start : start + size])}


def own_code(traps, side):
    """Each trap's `wrong` or `correct` as an edit, in a file of the language that it is tagged with."""
    for trap in traps:
        suffixes = [suffix for suffix, (language, _) in SUFFIXES.items() if language in trap["tags"]]
        yield {"file": "edit" + next(iter(suffixes), ".code"), "added": trap[side]}


def share(part, whole):
    return f"{part}/{whole} = {part / max(whole, 1):.3f}"


def report_accuracy(edits, warned, show):
    said = [(edit, warned(edit)) for edit in edits]
    right = sum(key in edit["traps"] for edit, keys in said for key in keys)
    printed, due = sum(len(keys) for _, keys in said), sum(len(edit["traps"]) for edit in edits)
    print(f"all keys:  precision {share(right, printed)}, recall {share(right, due)}")
    right = sum(keys[0] in edit["traps"] for edit, keys in said if keys)
    spoke, due = sum(bool(keys) for _, keys in said), sum(bool(edit["traps"]) for edit in edits)
    print(f"first key: precision {share(right, spoke)}, recall {share(right, due)}")
    for edit, keys in said:
        if set(keys) != set(edit["traps"]):
            show(f"  due {edit['traps']}, said {keys}: {edit['added']!r}")


def report_rate(label, edits, warned, show):
    said = [(edit, warned(edit)) for edit in edits]
    print(f"speaks on {label}: {share(sum(bool(keys) for _, keys in said), len(said))}")
    for edit, keys in said:
        if keys:
            show(f"  said {keys}: {edit['file']} {edit['added'][:300]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("checkouts", nargs="*")
    parser.add_argument("--mistakes", action="store_true", help="list the edits that it gets wrong")
    arguments = parser.parse_args()
    data = json.loads(arguments.labelled.read_text("utf-8"))
    show = print if arguments.mistakes else lambda _: None
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CORTEX_HOME"] = f"{folder}/home"
        place = workspace.at(folder)
        import_lines(Knowledge(place), "\n".join(json.dumps({"kind": "trap"} | t) for t in data["traps"]), "")

        def warned(edit):
            return [
                each.trap.key for each in walked_into([place.store_path], edit["file"], "", edit["added"])
            ]

        report_accuracy(data["edits"], warned, show)
        report_rate("a trap's own `wrong`", own_code(data["traps"], "wrong"), warned, lambda _: None)
        report_rate("a trap's own `correct`", own_code(data["traps"], "correct"), warned, show)
        if "following" in data:
            report_rate("edits that follow a trap", data["following"], warned, show)
        if arguments.checkouts:
            report_rate("unrelated hunks", hunks(arguments.checkouts), warned, show)


if __name__ == "__main__":
    main()
