"""How well search finds what was asked for, how often it answers what was not, and how fast it is.

    python tests/bench/recall_quality.py locomo LOCOMO.json [--without session created_at]
    python tests/bench/recall_quality.py traps GUARD.json TASKS.json [--filler 40000]
    python tests/bench/recall_quality.py speed LOCOMO.json [--entries 100000]

LOCOMO.json lists conversations: `id`, `turns` (id, speaker, date, text, caption) and `questions` (question,
category, evidence). TASKS.json maps the key of each trap in GUARD.json to a task in plain words.
`--off-topic` names a file of queries, one a line, that should find nothing. With CORTEX_EMBEDDING_URL set,
meaning is searched too.
"""

import argparse
import ast
import json
import os
import random
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager
from datetime import datetime
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.core import words, workspace
from cortex_suite.memory.exchange import import_lines
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.memory.search import Query, embedder_of, fill, search
from cortex_suite.memory.store import Where

ANSWERABLE_CATEGORIES = (1, 2, 3, 4)


class Memory:
    def __init__(self, knowledge):
        self.stores, self.embedder = knowledge.stores(), embedder_of(knowledge.workspace)
        if self.embedder:
            fill(self.stores, self.embedder)

    def keys(self, text, limit, *kinds):
        found = search(self.stores, Query(text, Where(kinds=kinds), limit), self.embedder)
        assert not found.notes, found.notes
        return [hit.entry.content.key for hit in found.hits]

    def silence(self, path):
        if not path:
            return ""
        queries = path.read_text("utf-8").splitlines()
        return f"; nothing for {sum(not self.keys(each, 1) for each in queries)} of {len(queries)} off topic"


@contextmanager
def memory_of(records):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CORTEX_HOME"] = f"{folder}/home"
        knowledge = Knowledge(workspace.at(folder))
        import_lines(knowledge, "\n".join(map(json.dumps, records)), "bench")
        yield Memory(knowledge)
        knowledge.close()


def turns_of(conversation, without=()):
    for turn in conversation["turns"]:
        record = {
            "kind": "turn",
            "key": turn["id"],
            "speaker": turn["speaker"],
            "session": turn["id"].partition(":")[0],
            "created_at": datetime.strptime(turn["date"], "%I:%M %p on %d %B, %Y").isoformat(),
            "body": f"{turn['text']} {turn.get('caption', '')}",
        }
        yield {name: value for name, value in record.items() if name not in without}


def questions_of(conversation):
    questions = conversation["questions"]
    return [each for each in questions if each["category"] in ANSWERABLE_CATEGORIES and each["evidence"]]


def filler_traps(count):
    """Real technical prose: the standard library's docstrings, repeated if there are too few."""
    library, traps = Path(sysconfig.get_path("stdlib")), []
    for path in sorted(library.rglob("*.py")) if count else ():
        if {"test", "tests", "site-packages"}.isdisjoint(path.parts):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.FunctionDef) and (text := ast.get_docstring(node)):
                    call = f"{node.name}({', '.join(argument.arg for argument in node.args.args)})"
                    traps.append({"description": text[:200], "wrong": call, "tags": ["python", path.stem]})
    random.Random(1).shuffle(traps)
    return [trap | {"key": f"filler{number}"} for number, trap in enumerate(islice(cycle(traps), count))]


def locomo(options):
    everything = []
    for conversation in json.loads(options.data.read_bytes()):
        with memory_of(turns_of(conversation, options.without)) as memory:
            shares = []
            for question in questions_of(conversation):
                evidence = set(question["evidence"])
                shares.append(
                    len(evidence.intersection(memory.keys(question["question"], 10))) / len(evidence)
                )
            print(f"{conversation['id']}: {fmean(shares):.3f}{memory.silence(options.off_topic)}")
        everything += shares
    print(f"recall@10 over {len(everything)} questions: {fmean(everything):.3f}")


def traps(options):
    records = json.loads(options.data.read_bytes())["traps"] + filler_traps(options.filler)
    tasks = json.loads(options.tasks.read_bytes())
    with memory_of({"kind": "trap"} | record for record in records) as memory:
        missed = [key for key, task in tasks.items() if key not in memory.keys(task, 3, "trap")]
        print(f"first three: {len(tasks) - len(missed)} of {len(tasks)}{memory.silence(options.off_topic)}")
    print("missed:", *missed)


def speed(options):
    conversations = json.loads(options.data.read_bytes())
    turns = [turn for conversation in conversations for turn in turns_of(conversation)]
    records = (
        turn
        | {"key": str(number), "session": f"{number // len(turns)} {turn['session']} {turn['created_at']}"}
        for number, turn in enumerate(islice(cycle(turns), options.entries))
    )
    questions = [each["question"] for conversation in conversations for each in questions_of(conversation)]
    bare_query = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search) LIMIT 10"
    with memory_of(records) as memory:
        ours, bare = [], []
        for question in random.Random(1).sample(questions, 100):
            start = time.process_time()
            memory.stores[0].db.execute(bare_query, (words.any_of(words.query_terms(question)),)).fetchall()
            middle = time.process_time()
            memory.keys(question, 10)
            bare.append(middle - start)
            ours.append(time.process_time() - middle)
    print(
        f"median processor time: search {median(ours) * 1000:.0f} ms, bare FTS5 {median(bare) * 1000:.0f} ms"
    )


def main():
    measures = {measure.__name__: measure for measure in (locomo, traps, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", type=Path, nargs="?")
    parser.add_argument("--off-topic", type=Path)
    parser.add_argument("--without", nargs="+", default=())
    parser.add_argument("--filler", type=int, default=0)
    parser.add_argument("--entries", type=int, default=100_000)
    options = parser.parse_args()
    measures[options.measure](options)


if __name__ == "__main__":
    main()
