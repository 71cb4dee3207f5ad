"""The files that people edit mean the same however an editor saved them, or the answer says why not."""

import json
import re

import pytest

from cortex_suite.core import settings
from cortex_suite.core.errors import Failure
from cortex_suite.install import targets
from cortex_suite.memory.governance import documents
from cortex_suite.tools.economy.configuring import set_setting

CONFIG = ".cortex/config.json"
ADR = "docs/adr/0001-pence.md"


def max_chars(project):
    return str(settings.get(project.context().workspace, "max_chars"))


def outline(project):
    return project.ask("list_items") + json.dumps(project.dump()["skipped"])


def preferences(project):
    return project.ask("get_preferences", hint="pence")


def decision(project):
    (document,) = documents.read(str(project.root), ADR)
    return document.refusal or f"{document.status}: {document.title}"


def servers(project):
    return ", ".join(targets.server_files(project.root)[0].present())


# A file, its text, the words in it whose case is free, how to read it, and what that gives.
FILES = [
    (CONFIG, '{\n// café\n"max_chars": 900\n}\n', "max_chars", max_chars, "^900$"),
    (
        ".cortex/index-sources.json",
        '{"targets": [\n{"source": "café"}\n]}\n',
        "targets|source",
        outline,
        "^1 item",
    ),
    (".cortexignore", "# old\ncafé/\n", "old", outline, r"(?s)^1 item.*kept.*\[\]$"),
    (
        ".cortex/prefs.toml",
        '[patterns]\npreferred = ["pence in the café"]\n',
        "patterns|preferred",
        preferences,
        "Prefer: pence in the café",
    ),
    (
        ADR,
        "# 1. Pence in the café\n## Status\nAccepted\n## Decision\nWe will use pence.\n",
        "Status|Accepted|Decision",
        decision,
        "^accepted: .*Pence in the café$",
    ),
    (".mcp.json", '{"mcpServers": {\n"café": {}\n}}\n', "^$", servers, "^café$"),
]
each_file = pytest.mark.parametrize(
    ("path", "text", "keywords", "read", "expected"), FILES, ids=[each[0] for each in FILES]
)


@pytest.fixture
def project(project):
    project.put("café/a.py", "def paid(): ...")
    project.put("b.py", "def kept(): ...")
    return project


@each_file
def test_a_bom_crlf_blank_lines_and_other_case_change_nothing(project, path, text, keywords, read, expected):
    shouted = re.sub(keywords, lambda word: word[0].upper(), text)
    project.put(path, "\ufeff\r\n" + shouted.replace("\n", "\r\n\r\n"))
    assert re.search(expected, read(project))


@each_file
@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_named(project, path, text, keywords, read, expected, encoding):
    project.put(path, text.encode(encoding))
    try:
        answer = read(project)
    except Failure as failure:
        answer = str(failure)
    assert "save it as UTF-8" in answer


def test_a_switch_that_was_turned_off_in_utf_16_is_not_on(project):
    project.put(CONFIG, '{"capture": false}'.encode("utf-16"))
    assert settings.get(project.context().workspace, "capture") is False


def test_setting_a_key_that_is_written_in_another_case_replaces_it(project):
    project.put(CONFIG, '{"Max_Chars": 900}')
    set_setting.run(project.context(), "max_chars", "700")
    assert json.loads(project.read(CONFIG)) == {"Max_Chars": 700}
