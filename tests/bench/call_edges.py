"""How many of our call edges does a real analyser confirm, and how many of its edges do we find?

    python tests/bench/call_edges.py LANGUAGE CHECKOUT [--under SUBFOLDER] [--cache FILE] [--wrong] [--missed]

precision  confirmed edges / our edges at sites where the analyser has an answer, "external" included
recall     confirmed sites / sites where it names a function, method or class of the checkout

A miss that we call external is the worst kind: it hides a caller, where unknown or ambiguous admits doubt.

The analysers need jedi (python), typescript 5 on NODE_PATH (typescript, which covers JavaScript), go, or
JDK 17. Each runs in the checkout, reads the source paths from its input, and prints one JSON line for each
call site in the paths that begin with its argument: {file, line, name, targets}. `targets` is "external",
"undecided", or every declaration that counts as right, as {file, line, name, callable}. A parameter, a
variable or a field is not `callable`: it can confirm or refute an edge, but recall does not ask for it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
QUARTZ_CTX = HERE.parents[1] / "bin" / "quartz-ctx"
ANALYSERS = {
    "python": ([sys.executable], "python_calls.py", ".py"),
    "typescript": (["node"], "typescript_calls.cjs", ".ts .tsx .mts .cts .js .jsx .mjs .cjs"),
    "go": (["go", "run"], "go_calls.go", ".go"),
    "java": (["java"], "JavaCalls.java", ".java"),
}
FOREIGN_FOLDERS = {"node_modules", "vendor", "testdata", "venv"}
MISS_REASONS = ("external", "unknown", "ambiguous", "wrong", "unseen")


@dataclass
class Site:
    """One call as both sides see it. Either side may have overlooked it."""

    file: str
    line: int
    name: str
    ours: dict | None
    truth: list[dict] | str | None

    @property
    def edge(self):
        return self.ours and self.ours["target"]

    @property
    def resolution(self):
        return self.ours["resolution"] if self.ours else "unseen"

    @property
    def is_judged(self):
        return self.truth not in (None, "undecided")

    @property
    def is_confirmed(self):
        return confirms(self.truth, self.ours)

    @property
    def is_expected(self):
        return isinstance(self.truth, list) and any(target["callable"] for target in self.truth)


def confirms(truth, call):
    edge = call and call["target"]
    return bool(edge) and isinstance(truth, list) and place(edge) in map(place, truth)


def place(declaration):
    return f"{declaration['file']}:{declaration['line']}"


def source_files(checkout, suffixes):
    paths = (path.relative_to(checkout) for path in checkout.rglob("*") if path.suffix in suffixes)
    return sorted(
        path.as_posix()
        for path in paths
        if (checkout / path).is_file()
        and not any(part.startswith(".") or part in FOREIGN_FOLDERS for part in path.parts)
    )


def output_of(command, checkout, **options):
    return subprocess.check_output(command, cwd=checkout, encoding="utf-8", **options)


def true_calls(command, checkout, files, cache):
    if cache and cache.exists():
        printed = cache.read_text("utf-8")
    else:
        # In module mode `go run` would try to download the checkout's dependencies.
        environment = os.environ | {"GO111MODULE": "off"}
        printed = output_of(command, checkout, input="\n".join(files), env=environment)
        if cache:
            cache.write_text(printed, "utf-8")
    return [json.loads(line) for line in printed.splitlines()]


def our_calls(checkout):
    command = [sys.executable, QUARTZ_CTX, "dump", "--source", ".", "--include-private"]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home}
        return json.loads(output_of(command, checkout, env=environment))["calls"]


def paired(calls, truths):
    """Pair the calls of one name on one line: we record no columns, so those that agree go together."""
    truths, unconfirmed = list(truths), []
    for call in calls:
        if truth := next((each for each in truths if confirms(each, call)), None):
            truths.remove(truth)
            yield call, truth
        else:
            unconfirmed.append(call)
    # What is left goes like with like, so that no side is blamed for the order of its list.
    unconfirmed.sort(key=lambda call: (not call["target"], call["resolution"] == "external"))
    truths.sort(key=lambda truth: (truth != "undecided", truth == "external"))
    while unconfirmed or truths:
        yield unconfirmed.pop(0) if unconfirmed else None, truths.pop(0) if truths else None


def sites_in(files, ours, theirs):
    calls, truths = defaultdict(list), defaultdict(list)
    for call in ours:
        calls[call["file"], call["line"], call["name"]].append(call)
    for call in theirs:
        truths[call["file"], call["line"], call["name"]].append(call["targets"])
    keys = sorted(key for key in calls.keys() | truths.keys() if key[0] in files)
    return [Site(*key, call, truth) for key in keys for call, truth in paired(calls[key], truths[key])]


def show(label, sites, checkout):
    for site in sites:
        source = (checkout / site.file).read_bytes().splitlines()[site.line - 1].decode("utf-8", "replace")
        ours = f"{site.edge['qualified']} {place(site.edge)}" if site.edge else site.resolution
        truth = site.truth or "unseen"
        if isinstance(truth, list):
            truth = ", ".join(f"{target['name']} {place(target)}" for target in truth)
        print(f"{label} {site.file}:{site.line} {site.name}\n    {source.strip()[:160]}")
        print(f"    ours: {ours}\n    analyser: {truth}")


def share(sites, failures):
    right = len(sites) - len(failures)
    return f"{right / len(sites):.2%} ({right} of {len(sites)})" if sites else "undefined"


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=ANALYSERS)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--under", type=Path, metavar="SUBFOLDER", help="score only the calls made there")
    parser.add_argument(
        "--cache", type=Path, metavar="FILE", help="the analyser's answers, for one commit and one --under"
    )
    parser.add_argument("--wrong", action="store_true", help="print each edge that the analyser refutes")
    parser.add_argument("--missed", action="store_true", help="print each edge that we lack")
    parser.add_argument("--unjudged", action="store_true", help="print each edge that it cannot judge")
    return parser.parse_args()


def main():
    args = parse_arguments()
    runner, program, suffixes = ANALYSERS[args.language]
    prefix = "".join(f"{part}/" for part in args.under.parts) if args.under else ""
    files = source_files(args.checkout, suffixes.split())
    scored_files = {path for path in files if path.startswith(prefix)}
    if not scored_files:
        sys.exit(f"No {args.language} files in {args.checkout / prefix}.")
    theirs = true_calls([*runner, HERE / "analysers" / program, prefix], args.checkout, files, args.cache)
    sites = sites_in(scored_files, our_calls(args.checkout), theirs)

    judged = [site for site in sites if site.edge and site.is_judged]
    unjudged = [site for site in sites if site.edge and not site.is_judged]
    wrong = [site for site in judged if not site.is_confirmed]
    expected = [site for site in sites if site.is_expected]
    missed = [site for site in expected if not site.is_confirmed]
    for label, listed in {"wrong": wrong, "missed": missed, "unjudged": unjudged}.items():
        if getattr(args, label):
            show(label, listed, args.checkout)

    reasons = Counter("wrong" if site.edge else site.resolution for site in missed)
    by_reason = ", ".join(f"{reason} {reasons[reason]}" for reason in MISS_REASONS)
    name = args.checkout.resolve().name
    print(f"{name}: precision {share(judged, wrong)}, recall {share(expected, missed)}")
    print(f"    {len(unjudged)} edges unjudged; missed as {by_reason}")


if __name__ == "__main__":
    main()
