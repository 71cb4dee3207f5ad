"""How many of the types, functions and methods that Universal Ctags finds do we find too?

    python tests/bench/ctags_recall.py LANGUAGE CHECKOUT [--misses] [--extras]

Raw: a tag counts as found when the same file has an item of that name within three lines of it.

Over definitions: Ctags also tags what defines nothing, and gives some definitions the wrong name.
The first are left out, whether we found them or not. The second count as found only when we have
the name that the source gives them. Both are told from the tag and the source, never from our items.
"""

import argparse
import collections
import functools
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.languages import LANGUAGES, language_of
from cortex_suite.languages.extract import extract
from cortex_suite.languages.facts import CALLABLE_KINDS, TYPE_KINDS, Unreadable

KINDS = {"class", "struct", "union", "enum", "interface", "trait", "typedef", "alias", "talias", "type"}
KINDS |= {"annotation", "function", "func", "method", "singletonMethod", "methodSpec", "generator"}
KINDS |= {"getter", "setter"}
FURTHER_KINDS = {"python": {"member"}, "ruby": {"module"}}
NEARBY_LINES = 3
UNEXPLAINED = "unexplained"

HEREDOC = re.compile(r"""<<[<~-]?["']?([A-Z_]+)\b.*\n(?s:(.*?))^\s*\1\b""", re.MULTILINE)


class Tag(NamedTuple):
    path: str
    line: int
    kind: str
    name: str
    typeref: str

    @property
    def text(self):
        return "".join(lines_of(self.path)[self.line - 1 : self.line])


@functools.cache
def lines_of(path):
    return Path(path).read_bytes().decode("utf-8", "replace").split("\n")


@functools.cache
def heredoc_lines(path):
    source = "\n".join(lines_of(path))
    lines = set()
    for heredoc in HEREDOC.finditer(source):
        first = source.count("\n", 0, heredoc.start(2)) + 1
        lines.update(range(first, first + heredoc[2].count("\n")))
    return lines


def why_no_definition(tag, language):
    """The kind of thing that was tagged, if it is not the definition of a type, function or method."""
    if language in ("php", "csharp") and re.match(r"\s*(use|(global )?using) ", tag.text):
        return "import alias"
    if language == "javascript" and tag.kind == "class" and not re.search(r"\b(class|function)\b", tag.text):
        return "data object tagged as a class"
    if language in ("ruby", "php") and tag.line in heredoc_lines(tag.path):
        return "inside a heredoc"
    if tag.kind == "typedef" and tag.typeref == f"struct:{tag.name}":
        return "typedef that repeats its struct's name"
    return None


def misnaming(tag, language):
    """How Ctags misnamed a definition, and the name that the source gives it."""
    name = re.escape(tag.name)
    if language == "ruby":
        if found := re.search(rf"\b{name}[?!=]", tag.text):
            return "name less its ?, ! or =", found[0]
        if found := re.search(rf"\bdef {name}\.(\w+[?!=]?)", tag.text):
            return "named after its receiver", found[1]
    if language == "javascript":
        if tag.name == "exports" and (found := re.search(r"exports = (?:async )?\w+ ?(\w*)", tag.text)):
            return "named `exports`", found[1] or "default"
        if found := re.search(rf"\b{name}\.(?:prototype\.)?(\w+) = function", tag.text):
            return "named after its receiver", found[1]
    if language == "cpp" and tag.name.isupper():
        if found := re.match(rf"\s*({name}\([\w, ]*\))\s*(\{{|$)", tag.text):
            return "macro-made function, without its arguments", found[1]
        if found := re.search(r"(~?\b\w*[a-z]\w*)\(", tag.text):
            return "named after a macro around or beside it", found[1]
    return None, tag.name


def bare(name):
    """One spelling for `A::b`, `A.b`, `operator ==` and `operator==`."""
    return re.split(r"::|\.", name.replace(" ", ""))[-1]


def tags_of(files, language):
    command = ["ctags", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "-L", "-", "-f", "-"]
    printed = subprocess.run(command, input="\n".join(files).encode(), capture_output=True, check=True).stdout
    wanted = KINDS | FURTHER_KINDS.get(language, set())
    # Split as bytes: text would also be split at the Unicode line separators that a tag may quote.
    records = (json.loads(line.decode("utf-8", "replace")) for line in printed.splitlines())
    return [
        Tag(record["path"], record["line"], record["kind"], record["name"], record.get("typeref", ""))
        for record in records
        # Ctags invents names for anonymous functions and classes; the source has no such names to find.
        if record.get("kind") in wanted and not record["name"].startswith("Anonymous")
    ]


def items_of(files):
    """Our items by path and bare name, and the reason for each file that we skip."""
    items, skipped = collections.defaultdict(list), {}
    for path in files:
        try:
            for item in extract(path, Path(path).read_bytes()).items:
                items[path, bare(item.name)].append(item)
        except Unreadable as reason:
            skipped[path] = str(reason)
    return items, skipped


def is_found(items, tag, name):
    return any(abs(item.line - tag.line) <= NEARBY_LINES for item in items.get((tag.path, bare(name)), ()))


def kind_of_miss(items, tag, language):
    if reason := why_no_definition(tag, language):
        return reason
    reason, name = misnaming(tag, language)
    return reason if reason and is_found(items, tag, name) else UNEXPLAINED


def print_extras(items, tags):
    tagged = {(tag.path, bare(tag.name)) for tag in tags}
    for path, name in sorted(items.keys() - tagged):
        for item in items[path, name]:
            if item.kind in TYPE_KINDS | CALLABLE_KINDS:
                print(f"extra {path}:{item.line} {item.kind} {item.qualified}")


def share(missed, total):
    return f"{total - missed} of {total} ({1 - missed / total:.2%})" if total else "no tags"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each tag that we lack")
    parser.add_argument("--extras", action="store_true", help="print each item that Ctags lacks")
    args = parser.parse_args()

    files = [str(path) for path in sorted(args.checkout.rglob("*")) if path.is_file()]
    files = [path for path in files if language_of(path) == args.language and "/node_modules/" not in path]
    items, skipped = items_of(files)
    tags = tags_of(files, args.language)
    missed = [tag for tag in tags if not is_found(items, tag, tag.name)]
    kinds = [kind_of_miss(items, tag, args.language) for tag in missed]

    for tag, kind in zip(missed, kinds, strict=True) if args.misses else ():
        context = skipped.get(tag.path) or tag.text.strip()[:110]
        print(f"miss [{kind}] {tag.path}:{tag.line} {tag.kind} {tag.name}  {context}")
    if args.extras:
        print_extras(items, tags)
    definitions = sum(why_no_definition(tag, args.language) is None for tag in tags)
    print(
        f"{args.checkout.name}, {len(files)} files: raw {share(len(missed), len(tags))},",
        f"over definitions {share(kinds.count(UNEXPLAINED), definitions)}",
    )
    for kind, count in collections.Counter(kinds).most_common():
        print(f"{count:6} {kind}")


if __name__ == "__main__":
    main()
