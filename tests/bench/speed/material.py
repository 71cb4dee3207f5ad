"""Entries, edits and transcripts made of a project's own prose and code, so that they vary."""

import json
import random
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

_SENTENCE = re.compile(r"\b[A-Z][a-z]*+ (?:[\w`'(),:-]++(?:\.\w[\w`()]*+)*+ ){4,40}[\w`')]++\.(?= )")
_STATEMENT = re.compile(r"^ {4,}((?:\w++ = |return )?[\w.]*?(\w{5,})\([^\n]*\))$", re.MULTILINE)
_DEFINITION = re.compile(r"^def ([a-z]\w*_\w++)\(", re.MULTILINE)
_HEAD = re.compile(r"^(?:class (\w++)|( {4})?def (\w++))", re.MULTILINE)
_TURNS_IN_A_SESSION = 40
_LESSONS = ("trap", "trap", "decision", "pattern", "note")
_RESULT_CHARS = 20_000


@dataclass
class Edit:
    path: Path
    original: str
    old: str
    new: str

    @property
    def edited(self):
        return self.original.replace(self.old, self.new, 1)


def _functions_in(text):
    """The bare and the qualified name of each."""
    owner = ""
    for class_name, indent, name in _HEAD.findall(text):
        owner = class_name or owner
        if name:
            yield name, f"{owner}.{name}" if indent else name


class Material:
    def __init__(self, folder):
        self._chance = random.Random(1)
        self._serial = count()
        texts = {
            path: path.read_text("utf-8", "replace")
            for path in sorted(folder.rglob("*"))
            if path.suffix in (".py", ".txt", ".rst", ".md") and path.is_file()
        }
        self._sentences = [
            sentence
            for text in texts.values()
            for sentence in _SENTENCE.findall(" ".join(text.replace("#", " ").split()))
        ]
        self._code = {
            path: text
            for path, text in texts.items()
            if path.suffix == ".py"
            and "test" not in str(path.relative_to(folder))
            and _STATEMENT.search(text)
        }
        self._statements = [
            (path, *found) for path, text in self._code.items() for found in _STATEMENT.findall(text)
        ]
        self._homes = {}
        for path, text in self._code.items():
            for name, item in _functions_in(text):
                anchor = {"path": path.relative_to(folder).as_posix(), "item": item}
                self._homes.setdefault(name, []).append(anchor)
        self._own_calls = [each for each in self._statements if each[2] in self._homes]

    def prose(self, sentences):
        start = self._chance.randrange(len(self._sentences))
        return " ".join(self._sentences[start : start + sentences])

    def keywords(self, number):
        words = re.findall(r"[A-Za-z]\w{3,}", self.prose(2))
        return " ".join(self._chance.sample(words, min(number, len(words))))

    # Entries, as `cortex import` takes them

    def lesson(self):
        """About one of the project's functions, and anchored to it already, as in an export."""
        kind = self._chance.choice(_LESSONS)
        path, statement, name = self._chance.choice(self._own_calls)
        entry = {"kind": kind, "key": f"lesson-{next(self._serial)}", "tags": [path.parent.name]}
        entry["anchors"] = [self._chance.choice(self._homes[name])]
        if kind != "trap":
            return entry | {"title": self.prose(1), "body": self.prose(3)}
        _, remedy, _ = self._chance.choice(self._statements)
        return entry | {"description": f"{name}: {self.prose(1)}", "wrong": statement, "correct": remedy}

    def turn(self):
        number = next(self._serial)
        speaker, session = ("user", "assistant")[number % 2], f"session-{number // _TURNS_IN_A_SESSION}"
        body = self.prose(self._chance.randint(1, 4))
        return {"kind": "turn", "key": str(number), "speaker": speaker, "session": session, "body": body}

    # Edits

    def rewriting(self, statement=None):
        """One statement of a function gives way to this one, or to another of the project's."""
        path, old, _ = self._chance.choice(self._statements)
        return Edit(path, self._code[path], old, statement or self._chance.choice(self._statements)[1])

    def renaming(self):
        """Of a function that another file calls."""
        while True:
            path, text = self._chance.choice(list(self._code.items()))
            for name in _DEFINITION.findall(text):
                if any(called == name and caller != path for caller, _, called in self._statements):
                    return Edit(path, text, f"def {name}(", f"def {name}_now(")

    def importing(self, module):
        path, text = self._chance.choice(list(self._code.items()))
        first_line = text.partition("\n")[0]
        return Edit(path, text, first_line, f"import {module}\n{first_line}")

    # Claude Code's transcripts

    def exchange(self):
        """The rows of a prompt, a read of a file, and a reply."""
        path, text = self._chance.choice(list(self._code.items()))
        call = {"type": "tool_use", "id": "read", "name": "Read", "input": {"file_path": str(path)}}
        result = {"type": "tool_result", "tool_use_id": "read", "content": text[:_RESULT_CHARS]}
        rows = [self._row("user", self.prose(1)), self._row("assistant", [call]), self._row("user", [result])]
        return "".join(rows) + self.reply(self.prose(3))

    def reply(self, text):
        return self._row("assistant", [{"type": "text", "text": text}])

    def marker(self):
        _, wrong, name = self._chance.choice(self._statements)
        attribute = f"{name} {self.keywords(6)}"
        return f'[CORTEX-AP: description="{attribute}"]wrong: {wrong}\ncorrect: {self.prose(1)}[/CORTEX-AP]'

    def _row(self, role, content):
        message = {"role": role, "id": f"message-{next(self._serial)}", "content": content}
        return json.dumps({"type": role, "uuid": message["id"], "message": message}) + "\n"
