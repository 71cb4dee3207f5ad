"""Precision and recall of the challenge cues on labelled prompts. A wrong kind counts as wrong.

    python tests/bench/challenge_quality.py PROMPTS.json [--mistakes]

PROMPTS.json has `prompts`, each with `text` and a `label`: limit, dispute or none.
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.watch.challenges import classify


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--mistakes", action="store_true", help="list the prompts that it gets wrong")
    arguments = parser.parse_args()
    right = spoke = due = 0
    for prompt in json.loads(arguments.labelled.read_text("utf-8"))["prompts"]:
        found = classify(prompt["text"])
        kind, cue = (found.kind, found.cue) if found else ("none", "")
        spoke += kind != "none"
        due += prompt["label"] != "none"
        right += kind == prompt["label"] != "none"
        if arguments.mistakes and kind != prompt["label"]:
            print(f"{prompt['label']} taken for {kind} [{cue}]: {prompt['text']!r}")
    print(
        f"precision {right}/{spoke} = {right / max(spoke, 1):.2f}, recall {right}/{due} = {right / due:.2f}"
    )


if __name__ == "__main__":
    main()
