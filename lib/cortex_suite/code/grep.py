"""Searches files for a regular expression.

The search runs this file as a child process: a pattern can backtrack for hours, and no thread can stop it.
"""

import json
import re
import subprocess
import sys

SECONDS = 20


def matching_lines(
    root: str, paths: list[str], pattern: str, flags: int, max_bytes: int
) -> dict[str, list[int]]:
    """The numbers of the matching lines of each text file that has any. Raises TimeoutExpired."""
    job = json.dumps([paths, pattern, flags, max_bytes]).encode()
    command = [sys.executable, "-I", "-S", f"-Xutf8={sys.flags.utf8_mode}", __file__]
    done = subprocess.run(command, cwd=root, input=job, stdout=subprocess.PIPE, timeout=SECONDS, check=True)
    return dict(json.loads(done.stdout))


def _search(paths: list[str], pattern: str, flags: int, max_bytes: int) -> dict[str, list[int]]:
    expression, found = re.compile(pattern, flags | re.MULTILINE), {}
    for path in paths:
        try:
            with open(path, "rb") as file:
                content = file.read(max_bytes + 1)
        except OSError:
            continue
        if len(content) > max_bytes or b"\0" in content[:1024]:
            continue
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
        if expression.search(text):  # one pass settles most files
            lines = enumerate(text.removesuffix("\n").split("\n"), start=1)
            found[path] = [number for number, line in lines if expression.search(line)]
    return {path: numbers for path, numbers in found.items() if numbers}


if __name__ == "__main__":
    print(json.dumps(_search(*json.loads(sys.stdin.buffer.read()))))
