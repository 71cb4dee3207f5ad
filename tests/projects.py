"""A scratch project, and the ways in which tests question it."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import forking
from cortex_suite.code.roots import Sources
from cortex_suite.core import workspace
from cortex_suite.tools import toolboxes
from cortex_suite.tools.context import Context

CHECKOUT = Path(__file__).resolve().parents[1]
SHARED = CHECKOUT.parent / "shared"

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell, signals or file modes")


def command(program, *arguments):
    return [sys.executable, str(CHECKOUT / "bin" / program), *map(str, arguments)]


def required(program, variable=None):
    """The path of an outside program. Without it the test is skipped, and says which is missing."""
    return os.environ.get(variable or "") or shutil.which(program) or pytest.skip(f"needs {program}")


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self._contexts = {}

    def write(self, files):
        """Write the files of one string, in which each starts with a line `=== path`."""
        _, *pieces = re.split(r"^=== (.+)\n", textwrap.dedent(files).rstrip() + "\n", flags=re.MULTILINE)
        for path, text in zip(pieces[::2], pieces[1::2], strict=True):
            self.put(path, text)
        return self

    def put(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def git(self, *arguments):
        return subprocess.run(
            ["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, message="change"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")

    def run(self, program, *arguments, status=0, stdin="", cwd="."):
        """Run one of our commands. An exit status other than the expected one, or a traceback, fails."""
        done = forking.run(command(program, *arguments), self.root / cwd, stdin)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stderr if status and done.stderr else done.stdout

    def json(self, program, *arguments, **options):
        return json.loads(self.run(program, *arguments, **options))

    def context(self, *, public_only=False):
        """One long-lived context, as a running server has."""
        if public_only not in self._contexts:
            sources = Sources([str(self.root)] * public_only)
            self._contexts[public_only] = Context(workspace.find(str(self.root)), sources)
        return self._contexts[public_only]

    def ask(self, tool, /, *, public_only=False, **arguments):
        context = self.context(public_only=public_only)
        boxes = (toolboxes.quartz_ctx(context), toolboxes.cortex(context))
        return next((box for box in boxes if tool in box.operations), boxes[0]).call(tool, arguments)

    def data(self, tool, /, **arguments):
        return json.loads(self.ask(tool, format="json", **arguments))

    def dump(self, **options):
        from cortex_suite.tools import inventory

        return self.context(**options).from_code(inventory.dump)

    def names(self, **options):
        return {item["qualified"] for item in self.dump(**options)["items"]}

    def close(self):
        for context in self._contexts.values():
            context.index.close()
