"""Many clients read and write through a real daemon: are there 5xx answers, lost writes or growing memory?

    python tests/bench/daemon_load.py [--clients 50] [--seconds 30]

It works in a scratch workspace and a scratch home, and exits 1 on a 5xx or a lost write.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

CORTEX = [sys.executable, str(Path(__file__).resolve().parents[2] / "bin" / "cortex")]
TOKEN = "load"
WORDS = "invoice refund ledger cache retry queue token cursor price tax order stock lock batch".split()  # noqa: SIM905
READS = ("/query", "/context", "/cxlink/query", "/cxlink/compaction/stats", "/cxlink/branch/list")
MEMORY_SAMPLES = 10


@dataclass
class Tally:
    statuses: Counter = field(default_factory=Counter)
    acknowledged: list = field(default_factory=list)  # a word that only that write has
    seconds: list = field(default_factory=list)


def next_request(chance, mark):
    """A route and its fields. Two in five are writes, some of them large enough to be compressed."""
    words = " ".join(chance.sample(WORDS, 3))
    text = f"The {words} of `total` needs {mark}: {chance.randbytes(12).hex(' ', 3)}"
    choice = chance.random()
    if choice < 0.2:
        return "/evolve", {"text": text}
    if choice < 0.4:
        return "/api/call/remember", {"title": text, "body": f"{words}. " * chance.choice((1, 300))}
    return chance.choice(READS), {"query": words}


def client(url, token, number, goes_on):
    chance, tally = random.Random(number), Tally()
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        while goes_on(len(tally.seconds)):
            mark = f"mark{number}x{len(tally.seconds)}x"
            route, fields = next_request(chance, mark)
            began = time.perf_counter()
            connection.request("POST", route, json.dumps(fields), {"x-cortexa-token": token})
            response = connection.getresponse()
            answer = json.load(response)
            tally.seconds.append(time.perf_counter() - began)
            tally.statuses[response.status] += 1
            if response.status == 200 and answer.get("persisted", route.endswith("remember")):
                tally.acknowledged.append(mark)
    return tally


def load(url, token, clients, goes_on):
    """`goes_on` is told how many requests a client has made."""
    total = Tally()
    with ThreadPoolExecutor(clients) as pool:
        for tally in pool.map(lambda number: client(url, token, number, goes_on), range(clients)):
            total.statuses += tally.statuses
            total.acknowledged += tally.acknowledged
            total.seconds += tally.seconds
    return total


def resident_megabytes(pid, seconds):
    samples = []
    for _ in range(MEMORY_SAMPLES):
        time.sleep(seconds / MEMORY_SAMPLES)
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        samples.append(round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6))
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "shop")
        root.mkdir()
        (root / "pay.py").write_text("def total(prices):\n    return round(sum(prices))\n")
        settings = {"CORTEXA_DAEMON_TOKEN": TOKEN, "CORTEXA_DAEMON_RATE_LIMIT_ENABLED": "off"}
        environment = {"PATH": os.environ["PATH"], "HOME": scratch, **settings}

        def cortex(*words):
            return subprocess.check_output([*CORTEX, *words], cwd=root, env=environment, text=True)

        cortex("init")
        daemon = json.loads(cortex("daemon", "start", "--port", "0", "--json"))
        try:
            end = time.monotonic() + arguments.seconds
            with ThreadPoolExecutor(1) as sampler:
                memory = sampler.submit(resident_megabytes, daemon["pid"], arguments.seconds)
                tally = load(daemon["url"], TOKEN, arguments.clients, lambda _: time.monotonic() < end)
        finally:
            cortex("daemon", "stop")
        stored = cortex("export")

    lost = [mark for mark in tally.acknowledged if mark not in stored]
    print(f"Answers by status: {dict(tally.statuses)}")
    print(f"Acknowledged writes: {len(tally.acknowledged)}, lost: {len(lost)}")
    print(
        f"Seconds to an answer: median {statistics.median(tally.seconds):.2f}, most {max(tally.seconds):.2f}"
    )
    print(f"Resident MB over the run: {memory.result()}")
    return bool(lost) or max(tally.statuses) >= 500


if __name__ == "__main__":
    sys.exit(main())
