"""How many of the types, functions and methods that Universal Ctags finds do we find too?

    python tests/bench/ctags_recall.py LANGUAGE CHECKOUT [--misses] [--extras]

A tag counts as found when the same file has an item of that name within three lines of it.
"""

import argparse
import collections
import json
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.languages import LANGUAGES, language_of
from cortex_suite.languages.extract import extract
from cortex_suite.languages.facts import CALLABLE_KINDS, TYPE_KINDS, Unreadable

KINDS = {"class", "struct", "union", "enum", "interface", "trait", "typedef", "alias", "talias", "type"}
KINDS |= {"annotation", "function", "func", "method", "singletonMethod", "methodSpec", "generator"}
KINDS |= {"getter", "setter"}
FURTHER_KINDS = {"python": {"member"}, "ruby": {"module"}}
NEARBY_LINES = 3


def bare(name):
    """One spelling for `A::b`, `A.b`, `operator ==` and `operator==`."""
    return re.split(r"::|\.", name.replace(" ", ""))[-1]


def tags_of(files, language):
    command = ["ctags", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "-L", "-", "-f", "-"]
    printed = subprocess.run(command, input="\n".join(files).encode(), capture_output=True, check=True).stdout
    wanted = KINDS | FURTHER_KINDS.get(language, set())
    tags = (json.loads(line) for line in printed.decode("utf-8", "replace").splitlines())
    # Ctags invents names for anonymous functions and classes; the source has no such names to find.
    return [tag for tag in tags if tag.get("kind") in wanted and not tag["name"].startswith("Anonymous")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each tag that we lack")
    parser.add_argument("--extras", action="store_true", help="print each item that Ctags lacks")
    args = parser.parse_args()

    files = [str(path) for path in sorted(args.checkout.rglob("*")) if path.is_file()]
    files = [path for path in files if language_of(path) == args.language and "/node_modules/" not in path]
    ours, skipped = collections.defaultdict(list), {}
    for path in files:
        try:
            for item in extract(path, Path(path).read_bytes()).items:
                ours[path, bare(item.name)].append(item)
        except Unreadable as reason:
            skipped[path] = str(reason)

    tags = tags_of(files, args.language)
    misses = [
        tag
        for tag in tags
        if all(abs(item.line - tag["line"]) > NEARBY_LINES for item in ours[tag["path"], bare(tag["name"])])
    ]
    for tag in misses if args.misses else ():
        why = skipped.get(tag["path"]) or str(tag.get("pattern"))[2:110]
        print(f"miss {tag['path']}:{tag['line']} {tag['kind']} {tag['name']}  {why}")
    tagged = {(tag["path"], bare(tag["name"])) for tag in tags}
    for key, items in ours.items() if args.extras else ():
        for item in items:
            if key not in tagged and item.kind in TYPE_KINDS | CALLABLE_KINDS:
                print(f"extra {key[0]}:{item.line} {item.kind} {item.qualified}")
    found = len(tags) - len(misses)
    print(f"{args.checkout.name}: {found} of {len(tags)} ({found / len(tags):.2%}) in {len(files)} files")


if __name__ == "__main__":
    main()
