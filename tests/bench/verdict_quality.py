"""Scores the observer's readers on labelled outputs, with their exit codes withheld.

usage: verdict_quality.py [--with-exit-codes] FILE.jsonl...

A record has `id`, `command`, `output`, `exit_code`, `verdict`, and `fault`, which recurrences share.
"""

import argparse
import json
import sys
from itertools import combinations
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.watch.outputs import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--with-exit-codes", action="store_true")
    options = parser.parse_args()
    records = [json.loads(line) for file in options.files for line in file.read_bytes().splitlines()]
    for record in records:
        exit_code = record["exit_code"] if options.with_exit_codes else None
        reading = read(record["command"], record["output"], exit_code)
        record |= {"read": reading.verdict, "signature": reading.signature}

    wrong = [record for record in records if record["read"] != record["verdict"]]
    failures = [record for record in records if record["verdict"] == "fail"]
    pairs = list(combinations([record for record in failures if record["fault"]], 2))
    recurrences = [(a, b) for a, b in pairs if a["fault"] == b["fault"]]
    split = [(a, b) for a, b in recurrences if not a["signature"] or a["signature"] != b["signature"]]
    merged = [(a, b) for a, b in pairs if a["fault"] != b["fault"] and a["signature"] == b["signature"]]
    collisions = [(a, b) for a, b in merged if a["signature"]]

    for record in wrong:
        print(f"{record['id']}: {record['verdict']}, read as {record['read']}")
    for a, b in split + collisions:
        print(f"{a['id']}: {a['signature']}  |  {b['id']}: {b['signature']}")
    print(f"verdicts right: {len(records) - len(wrong)} of {len(records)}")
    print(
        f"failures called a pass: {sum(record['read'] == 'pass' for record in failures)} of {len(failures)}"
    )
    print(f"failures with no signature: {sum(not record['signature'] for record in failures)}")
    print(f"recurrences that share a signature: {len(recurrences) - len(split)} of {len(recurrences)} pairs")
    print(f"different faults that share one: {len(collisions)} of {len(pairs) - len(recurrences)} pairs")


if __name__ == "__main__":
    main()
