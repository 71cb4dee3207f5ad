"""What `cortex setup` writes and `cortex uninstall` takes out, for a workspace or for the user."""

import json
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..code.discover import discover
from ..code.roots import MANIFEST
from ..core import git
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..launch import shipped
from ..memory import importers
from ..memory.knowledge import GITIGNORE, Knowledge
from ..watch.briefing import BRIEF
from . import host_settings as hosts
from . import takeover
from .edits import Edit, JsonFile, json_file, marked_block, own_file

INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md")
SERVER_FILES = {".mcp.json": "mcpServers", ".vscode/mcp.json": "servers"}  # and the key that holds them
_ALLOW_RULES = ["permissions", "allow"]
_FRONTIER_SKILL = "frontier/SKILL.md"
_FRONTIER_PROMPT = ".github/prompts/frontier.prompt.md"


@dataclass(frozen=True)
class Choices:
    allow_rules: list[str]  # for tools that may run without asking
    instruction_files: list[str]
    force: bool = False  # replace other programs' servers that have our names


def workspace_edits(workspace: Workspace, choices: Choices, *, hosts_too: bool) -> list[Edit]:
    """Without `hosts_too`, the user's own settings are to bring the servers, hooks and skills."""
    root, folder = Path(workspace.root), Path(workspace.folder)
    paths = f"CORTEX_PYTHON={hosts.python()}\nCORTEX_SCRIPTS={hosts.script('')}\n"
    edits = [
        Edit(folder / ".gitignore", _with_ignore_rules),
        Edit(folder / MANIFEST, lambda old: old or _manifest(workspace)),
        Edit(folder / "suite.env", lambda _: paths),
        *(
            own_file(folder / each.name, _text(each), is_executable=each.suffix == ".sh")
            for each in _launchers()
        ),
    ]
    brief = BRIEF.removeprefix("[cortex] ")
    edits += [_instructions(root / name, brief) for name in choices.instruction_files]
    edits += _host_edits(workspace, choices) if hosts_too else []
    return takeover.in_workspace(workspace, edits, SERVER_FILES)


def _host_edits(workspace: Workspace, choices: Choices) -> list[Edit]:
    root = Path(workspace.root)
    add_servers = partial(hosts.add_servers, servers=hosts.launched_servers(), force=choices.force)
    edits = [json_file(root / name, partial(add_servers, key=key)) for name, key in SERVER_FILES.items()]

    def claude_settings(document: JsonFile) -> None:
        hosts.add_hooks(document)
        document.include(["enabledMcpjsonServers"], list(hosts.SERVERS))  # running setup is the approval
        document.include(_ALLOW_RULES, choices.allow_rules)

    edits.append(json_file(root / ".claude/settings.local.json", claude_settings))
    if git.top_level(workspace.root) and not git.run(
        workspace.root, "check-ignore", ".claude/settings.local.json"
    ):
        edits.append(_ignore_local_settings(root, "settings.local.json"))  # it names this machine's paths
    skills = _skills()
    uses_copilot = any((root / ".github" / name).exists() for name in ("prompts", "copilot-instructions.md"))
    if uses_copilot:
        edits.append(own_file(root / _FRONTIER_PROMPT, skills[_FRONTIER_SKILL]))
    return edits + [own_file(root / ".claude/skills" / name, text) for name, text in skills.items()]


def move_in(knowledge: Knowledge) -> list[str]:
    """Import what the Rust build of Cortex Suite remembered of this workspace. Returns lines to show."""
    paths = takeover.stores(knowledge.workspace)
    return [line for path in paths for line in importers.catch_up(knowledge, path)]


def workspace_removals(workspace: Workspace, allow_rules: list[str]) -> list[Edit]:
    """Everything but the knowledge, the `.gitignore` that keeps it out of git, and an edited manifest."""
    root, folder = Path(workspace.root), Path(workspace.folder)

    def claude_settings(document: JsonFile) -> None:
        hosts.remove_hooks(document)
        document.exclude(["enabledMcpjsonServers"], list(hosts.SERVERS))
        document.exclude(_ALLOW_RULES, allow_rules)

    return [
        Edit(folder / MANIFEST, lambda old: "" if old == _manifest(workspace) else old),
        Edit(folder / "suite.env", lambda _: ""),
        *(own_file(folder / each.name, "") for each in _launchers()),
        *(
            json_file(root / name, partial(hosts.remove_servers, key=key))
            for name, key in SERVER_FILES.items()
        ),
        json_file(root / ".claude/settings.local.json", claude_settings),
        _ignore_local_settings(root, ""),
        *(own_file(root / ".claude/skills" / name, "") for name in _skills()),
        own_file(root / _FRONTIER_PROMPT, ""),
        *(_instructions(root / name, "") for name in INSTRUCTION_FILES),
    ]


def user_edits(choices: Choices) -> list[Edit]:
    def claude_settings(document: JsonFile) -> None:
        hosts.add_hooks(document, "--global")
        document.include(_ALLOW_RULES, choices.allow_rules)

    add_servers = partial(hosts.add_servers, servers=hosts.installed_servers(), force=choices.force)
    edits = [
        *(json_file(path, partial(add_servers, key=key)) for path, key in user_server_files()),
        json_file(_claude_folder() / "settings.json", claude_settings),
        *(own_file(_claude_folder() / "skills" / name, text) for name, text in _skills().items()),
    ]
    return takeover.for_user(edits, user_server_files())


def user_removals(allow_rules: list[str]) -> list[Edit]:
    remove_rules = partial(JsonFile.exclude, keys=_ALLOW_RULES, members=allow_rules)
    return [
        *(json_file(path, partial(hosts.remove_servers, key=key)) for path, key in user_server_files()),
        json_file(_claude_folder() / "settings.json", hosts.remove_hooks, remove_rules),
        *(own_file(_claude_folder() / "skills" / name, "") for name in _skills()),
    ]


def apply(edits: list[Edit], workspace: Workspace | None, *, dry_run: bool) -> tuple[list[str], list[str]]:
    """A line for each file that changed, and one for each that had to be left alone."""
    done, problems = [], []
    for edit in edits:
        # A link that came with a repository must not carry our writes out of it.
        within = Path(workspace.root) if workspace and edit.path.is_relative_to(workspace.root) else None
        try:
            outcome = edit.apply(within=within, dry_run=dry_run)
        except (Failure, OSError) as error:
            problems.append(f"left alone: {error}")
            continue
        if outcome != "unchanged":
            shown = edit.path.relative_to(within) if within else edit.path
            tense = "would be " if dry_run else ""
            done.append(f"{tense}{outcome} {shown.as_posix()}")
    return done, problems


def _manifest(workspace: Workspace) -> str:
    """The whole workspace, so that a new folder needs no edit, and a tag for each package in it."""
    targets = [{"source": ".", "name": Path(workspace.root).name, "scope": None, "include_private": True}]
    for package in discover(workspace.root):
        if (source := workspace.relative(package.path)) != ".":
            targets.append(
                {"source": source, "name": package.name, "scope": package.origin, "include_private": True}
            )
    return json.dumps({"targets": targets}, indent=2, ensure_ascii=False) + "\n"


def _with_ignore_rules(old: str) -> str:
    missing = [line for line in GITIGNORE.splitlines() if line not in old.splitlines()]
    separator = "\n" if missing and old and not old.endswith("\n") else ""
    return old + separator + "".join(f"{line}\n" for line in missing)


def _ignore_local_settings(root: Path, body: str) -> Edit:
    return marked_block(root / ".claude/.gitignore", "# cortex_suite:begin", "# cortex_suite:end", body)


def _instructions(path: Path, body: str) -> Edit:
    block = marked_block(path, "<!-- cortex_suite:begin -->", "<!-- cortex_suite:end -->", body)
    return Edit(path, lambda old: old if takeover.has_its_section(old) else block.change(old))


def _launchers() -> list[Path]:
    return [Path(__file__).with_name(name) for name in ("cortex.sh", "cortex.ps1")]


def _skills() -> dict[str, str]:
    folder = Path(shipped("skills"))
    return {path.relative_to(folder).as_posix(): _text(path) for path in sorted(folder.rglob("*.md"))}


def _text(path: Path) -> str:
    return path.read_text("utf-8")


def _claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def user_server_files() -> list[tuple[Path, str]]:
    files = [(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"), "mcpServers")]
    by_platform = {"win32": os.environ.get("APPDATA"), "darwin": Path.home() / "Library/Application Support"}
    settings = by_platform.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    vs_code = Path(settings, "Code/User")
    return [*files, (vs_code / "mcp.json", "servers")] if vs_code.is_dir() else files
