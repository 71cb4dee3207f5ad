"""How many documents of an ADR collection get the right class and status.

    python tests/bench/adr_quality.py FOLDER LABELS.tsv [FOLDER LABELS.tsv …]

A line of labels is a path from the folder, a class and, for what is governance, a status, apart by tabs.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.memory.governance import classes, documents


def misses(folder, labels):
    found = {each.name: each for each in documents.read_all(str(folder), labels)}
    for path, expected in labels.items():
        document = found.get(path)
        if not document:
            yield f"{path}: expected {expected}, read as a log of records"
            continue
        actual = (
            [document.type] if document.type == classes.NOT_GOVERNANCE else [document.type, document.status]
        )
        if actual != expected:
            yield f"{path}: expected {expected}, got {actual} ({document.reason})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="+", type=Path)
    pairs = parser.parse_args().pairs
    for folder, file in zip(pairs[::2], pairs[1::2], strict=True):
        rows = (line.split("\t") for line in file.read_text("utf-8").splitlines())
        labels = {path: expected for path, *expected in rows}
        wrong = list(misses(folder, labels))
        right = len(labels) - len(wrong)
        print(f"{folder.name}: {right} of {len(labels)} ({right / len(labels):.1%})", *wrong, sep="\n  ")


if __name__ == "__main__":
    main()
