"""Scores shrinking on labelled outputs, beside head-and-tail truncation to the same size.

usage: shrink_quality.py [--without-exit-codes] [--rows] [--show ID] FILE.jsonl...

A record has `id`, `command`, `output`, `exit_code`, `verdict` (pass or fail for a build or a test run, else
none) and `keep`, the strings that must survive.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.watch.outputs.screen import ESCAPES
from cortex_suite.watch.shrinking import shrink

LONG = 8000  # characters


def lost(record, text):
    plain = re.sub(ESCAPES, "", text)
    return [wanted for wanted in record["keep"] if wanted not in text and wanted not in plain]


def head_and_tail(output, size):
    return output if size >= len(output) else f"{output[: size // 2]}\n{output[-(size // 2) :]}"


def score(record, with_exit_code):
    output = record["output"]
    shrunk = shrink(record["command"], output, record["exit_code"] if with_exit_code else None) or output
    return record | {
        "shrunk": shrunk,
        "saved": 1 - len(shrunk) / max(len(output), 1),
        "lost": lost(record, shrunk),
        "lost_by_truncation": lost(record, head_and_tail(output, len(shrunk))),
    }


def report(title, records):
    if records:
        print(
            f"{title}: {len(records)} records, median saving {median(r['saved'] for r in records):.1%}, "
            f"lost {sum(len(r['lost']) for r in records)} of {sum(len(r['keep']) for r in records)} strings "
            f"(head and tail: {sum(len(r['lost_by_truncation']) for r in records)})"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--without-exit-codes", action="store_true")
    parser.add_argument("--rows", action="store_true", help="print each record's sizes")
    parser.add_argument("--show", action="append", default=[], metavar="ID", help="print its shrunk text")
    options = parser.parse_args()
    lines = [line for file in options.files for line in file.read_bytes().splitlines()]
    records = [score(json.loads(line), not options.without_exit_codes) for line in lines]

    for record in records:
        if options.rows:
            print(
                f"{record['id']}: {len(record['output'])} to {len(record['shrunk'])}, {record['saved']:.1%}"
            )
        if record["id"] in options.show:
            print(f"$ {record['command']}\n{record['shrunk']}\n")
        for wanted in record["lost"]:
            print(f"{record['id']} lost {wanted!r}")
    long = [record for record in records if record["verdict"] != "none" and len(record["output"]) > LONG]
    report("all", records)
    report(f"builds and tests over {LONG} characters", long)
    report("  that exit 0", [record for record in long if record["exit_code"] == 0])
    report("  that do not", [record for record in long if record["exit_code"] != 0])


if __name__ == "__main__":
    main()
