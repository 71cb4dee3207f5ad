import os

import pytest

from projects import Project


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home folder of its own, so none can touch the real user's settings or stores."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    for name in list(os.environ):
        if name.startswith(
            ("CORTEX_", "CORTEXA_", "CODEX_", "COPILOT_", "GEMINI_", "XDG_", "CLAUDE_", "GIT_")
        ) or name.endswith("APPDATA"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or every command compiles the library
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, which is the working directory. Its path has a space and an accent in it."""
    made = Project(tmp_path / "the café")
    monkeypatch.chdir(made.root)
    yield made
    made.close()
