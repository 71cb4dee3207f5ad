"""Trains the decision gate on decisions.txt, and writes its weights.

    python tests/training/train_gate.py [TEST.json]

TEST.json has `candidates`, each with `text` and `decision`. It is only scored, never trained on.
"""

import json
import math
import sys
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.watch.decisions import gate

STEPS, RATE, FOLDS = 400, 2.0, 5
# So few examples say more about a cue than about any one word.
PENALTIES = {"cue": 0.002, "word": 0.005, "bias": 0.0}


def examples():
    lines = Path(__file__).with_name("decisions.txt").read_text("utf-8").splitlines()
    return [(line[2:], line[0] == "+") for line in lines if line[0] in "+-"]


def trained(labelled):
    rows = [(sorted(gate.features(text)), label) for text, label in labelled]
    uses = Counter(feature for features, _ in rows for feature in features)
    weights = {feature: 0.0 for feature, count in sorted(uses.items()) if count > 1}
    for _ in range(STEPS):
        slopes = defaultdict(float)
        for features, label in rows:
            error = 1 / (1 + math.exp(-sum(weights.get(each, 0) for each in features))) - label
            for feature in features:
                slopes[feature] += error / len(rows)
        for feature, weight in weights.items():
            weights[feature] -= RATE * (slopes[feature] + PENALTIES[feature.partition(":")[0]] * weight)
    return {feature: round(weight, 2) for feature, weight in weights.items() if abs(weight) >= 0.02}


def auc(scored):
    """The chance that a decision scores above a sentence that is none."""
    yes, no = ([score for score, label in scored if label is wanted] for wanted in (True, False))
    return sum((a > b) + (a == b) / 2 for a in yes for b in no) / (len(yes) * len(no))


def main(test=None):
    labelled, held_out = examples(), []
    for fold in range(FOLDS):
        weights = trained([each for number, each in enumerate(labelled) if number % FOLDS != fold])
        held_out += [
            (sum(weights.get(f, 0) for f in gate.features(text)), label)
            for text, label in labelled[fold::FOLDS]
        ]
    print(f"{len(labelled)} examples, cross-validated AUC {auc(held_out):.3f}")
    Path(gate.WEIGHTS_FILE).write_text(json.dumps(trained(labelled), indent=0) + "\n", "utf-8")
    if test:
        scored = [
            (gate.score(e["text"]), e["decision"]) for e in json.loads(Path(test).read_bytes())["candidates"]
        ]
        passed = [label for score, label in scored if score >= gate.THRESHOLD]
        precision, recall = sum(passed) / len(passed), sum(passed) / sum(label for _, label in scored)
        print(
            f"test AUC {auc(scored):.3f}; at the threshold, precision {precision:.2f} and recall {recall:.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
