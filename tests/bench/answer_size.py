"""The size of a hinted `get_anti_patterns`, and of its repeat, in stores of several sizes.

    python tests/bench/answer_size.py GUARD.json TASKS.json TOKENIZER.json [SIZE ...]

The traps of GUARD.json are planted among filler. TASKS.json maps each one's key to a task in plain words.
TOKENIZER.json is a model's, in the format of the `tokenizers` package.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from recall_quality import filler_traps
from tokenizers import Tokenizer

from cortex_suite.core import workspace
from cortex_suite.memory.exchange import import_lines
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.tools import context, toolboxes


def main(labelled, tasks_file, tokenizer_file, *sizes):
    traps = [{"kind": "trap"} | each for each in json.loads(Path(labelled).read_text("utf-8"))["traps"]]
    tasks, tokenizer = json.loads(Path(tasks_file).read_text("utf-8")), Tokenizer.from_file(tokenizer_file)
    for size in map(int, sizes or (400, 40_000)):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CORTEX_HOME"] = f"{folder}/home"
            place = workspace.at(folder)
            import_lines(
                Knowledge(place),
                "\n".join(
                    map(
                        json.dumps,
                        [*traps, *({"kind": "trap"} | each for each in filler_traps(size - len(traps)))],
                    )
                ),
                "",
            )
            box, firsts, repeats, held = toolboxes.cortex(context.Context(place)), [], [], 0
            for trap in traps:
                first = box.call("get_anti_patterns", {"hint": tasks[trap["key"]]})
                since = first.rpartition("as of ")[2]
                repeat = box.call("get_anti_patterns", {"hint": tasks[trap["key"]], "since": since})
                firsts.append(len(tokenizer.encode(first).ids))
                repeats.append(len(tokenizer.encode(repeat).ids))
                held += f"correct: {trap['correct'].splitlines()[0]}" in first
            print(f"{size:,} traps: {max(firsts):,} tokens at most, {max(repeats)} again; {held} held")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[3:] else sys.exit(__doc__)
