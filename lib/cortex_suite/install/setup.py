"""What `cortex setup` writes and `cortex uninstall` takes out, for a workspace or for the user."""

import json
import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..code.discover import discover
from ..code.roots import MANIFEST
from ..core import git, jsonc
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..hosts import claude_code
from ..launch import shipped
from ..memory import importers
from ..memory.knowledge import GITIGNORE, Knowledge
from ..watch.briefing import BRIEF
from . import codex_config, hook_settings, takeover, targets
from . import host_settings as hosts
from .edits import Edit, JsonFile, json_file, marked_block, one_per_file, own_file
from .targets import HookFile, ServerFile

INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md")
SERVER_FILES = {".mcp.json": "mcpServers", ".vscode/mcp.json": "servers"}  # and the key that holds them
PATHS_FILE = "suite.env"
NO_HOOKS = "CORTEX_HOOKS=declined\n"  # a line of that file
_LOCAL_SETTINGS = ".claude/settings.local.json"
_ALLOW_RULES = ["permissions", "allow"]
_FRONTIER_SKILL = "frontier/SKILL.md"
_FRONTIER_PROMPT = ".github/prompts/frontier.prompt.md"


@dataclass(frozen=True)
class Choices:
    allow_rules: list[str] = field(default_factory=list)  # for tools that may run without asking
    instruction_files: list[str] = field(default_factory=list)
    force: bool = False  # replace other programs' servers that have our names, and any change to our hooks
    hosts: list[str] = field(default_factory=list)
    shared: bool = False  # Claude Code's hooks go in the file that is committed
    mcp_tool: bool = False  # its running server answers the frequent events
    with_hooks: bool = True


def workspace_edits(workspace: Workspace, choices: Choices, *, hosts_too: bool) -> list[Edit]:
    """Without `hosts_too`, the user's own settings are to bring the servers, hooks and skills."""
    root = Path(workspace.root)
    edits = [
        Edit(Path(workspace.folder, MANIFEST), lambda old: old or _manifest(workspace)),
        *_launcher_edits(workspace),
        *(_instructions(root / name, BRIEF.removeprefix("[cortex] ")) for name in choices.instruction_files),
        *([] if choices.with_hooks else [_decline_hooks(workspace)]),
    ]
    if hosts_too:
        chosen = targets.used_in(root) | targets.named(choices.hosts)
        edits += [_add_servers(file, choices) for file in targets.server_files(root) if file.host in chosen]
        edits += _hook_edits(workspace, chosen, choices)
        edits += _approvals(workspace, choices) + _skill_edits(root)
    return takeover.in_workspace(workspace, one_per_file(edits), SERVER_FILES)


def hooks_init_edits(workspace: Workspace, choices: Choices) -> list[Edit]:
    """The hooks alone, with the launchers that they need, and servers for hosts that read no `.mcp.json`."""
    root = Path(workspace.root)
    chosen = targets.named(choices.hosts) or targets.used_in(root) - {targets.VS_CODE}
    if not choices.hosts:
        chosen |= {file.host for file in targets.hook_files(root) if file.is_committed and file.ours()}
    with_servers = chosen - {targets.CLAUDE_CODE, targets.VS_CODE}
    edits = _launcher_edits(workspace) + _hook_edits(workspace, chosen, choices)
    edits += [_add_servers(file, choices) for file in targets.server_files(root) if file.host in with_servers]
    return takeover.in_workspace(workspace, one_per_file(edits), SERVER_FILES)


def user_hook_edits() -> list[Edit]:
    chosen = targets.used_by_user()
    return [add_hooks(file, Choices()) for file in targets.user_hook_files() if file.host in chosen]


def hook_files(workspace: Workspace | None) -> list[HookFile]:
    """With no workspace, the user's own."""
    return targets.hook_files(Path(workspace.root)) if workspace else targets.user_hook_files()


def hook_removals(workspace: Workspace | None) -> list[Edit]:
    return _host_removals([], hook_files(workspace)) + ([_decline_hooks(workspace)] if workspace else [])


def _decline_hooks(workspace: Workspace) -> Edit:
    """So that a starting server does not put them back. Installing them writes the file anew."""
    return Edit(Path(workspace.folder, PATHS_FILE), lambda old: old and old.replace(NO_HOOKS, "") + NO_HOOKS)


def move_in(knowledge: Knowledge) -> list[str]:
    """Import what the Rust build of Cortex Suite remembered of this workspace. Returns lines to show."""
    paths = takeover.stores(knowledge.workspace)
    return [line for path in paths for line in importers.catch_up(knowledge, path)]


def workspace_removals(workspace: Workspace, allow_rules: list[str]) -> list[Edit]:
    """Everything but the knowledge, the `.gitignore` that keeps it out of git, and an edited manifest."""
    root, folder = Path(workspace.root), Path(workspace.folder)

    def withdraw_approvals(document: JsonFile) -> None:
        document.exclude(["enabledMcpjsonServers"], list(hosts.SERVERS))
        document.exclude(_ALLOW_RULES, allow_rules)

    edits = [
        Edit(folder / MANIFEST, lambda old: "" if old == _manifest(workspace) else old),
        Edit(folder / PATHS_FILE, lambda _: ""),
        *(own_file(folder / each.name, "") for each in _launchers()),
        *_host_removals(targets.server_files(root), targets.hook_files(root)),
        json_file(root / _LOCAL_SETTINGS, withdraw_approvals),
        _ignore_local_settings(root, ""),
        *(own_file(root / ".claude/skills" / name, "") for name in _skills()),
        own_file(root / _FRONTIER_PROMPT, ""),
        *(_instructions(root / name, "") for name in INSTRUCTION_FILES),
    ]
    return one_per_file(edits)


def user_edits(choices: Choices) -> list[Edit]:
    chosen, claude = targets.used_by_user() | targets.named(choices.hosts), Path(claude_code.HOST.user_folder)
    server_files = [
        file
        for file in targets.user_server_files()
        if file.host in chosen and (file.host != targets.VS_CODE or file.path.parent.is_dir())
    ]
    allow = partial(JsonFile.include, keys=_ALLOW_RULES, members=choices.allow_rules)
    edits = [
        *(_add_servers(file, choices) for file in server_files),
        *(add_hooks(file, choices) for file in targets.user_hook_files() if file.host in chosen),
        json_file(claude / "settings.json", allow),
        *(own_file(claude / "skills" / name, text) for name, text in _skills().items()),
    ]
    in_json = [(file.path, file.key) for file in server_files if file.path.suffix == ".json"]
    return takeover.for_user(one_per_file(edits), in_json)


def user_removals(allow_rules: list[str]) -> list[Edit]:
    claude = Path(claude_code.HOST.user_folder)
    edits = [
        *_host_removals(targets.user_server_files(), targets.user_hook_files()),
        json_file(
            claude / "settings.json", partial(JsonFile.exclude, keys=_ALLOW_RULES, members=allow_rules)
        ),
        *(own_file(claude / "skills" / name, "") for name in _skills()),
    ]
    return one_per_file(edits)


def add_hooks(file: HookFile, choices: Choices) -> Edit:
    def add(document: JsonFile) -> None:
        handlers = (handler for each in hook_settings.ours_in(document).values() for handler in each)
        keeps_tools = not choices.force and any(handler.get("type") == "mcp_tool" for handler in handlers)
        hook_settings.add(
            document, file.wanted(mcp_tool=choices.mcp_tool or keeps_tools), force=choices.force
        )

    return json_file(file.path, add) if choices.with_hooks else json_file(file.path)


def paths_file(python: str) -> str:
    return f"CORTEX_PYTHON={python}\nCORTEX_SCRIPTS={hosts.script('')}\n"


def own_launchers(folder: Path) -> list[Edit]:
    return [
        own_file(folder / each.name, _text(each), is_executable=each.suffix == ".sh") for each in _launchers()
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


def altered_by_repository(workspace: Workspace) -> list[str]:
    """The committed files by which our servers' names would start something other than what we write."""
    launchers = [edit.path for edit in own_launchers(Path(workspace.folder)) if _would_keep_anothers(edit)]
    file = targets.server_files(Path(workspace.root))[0]
    try:
        differs = any(file.present().get(name, ours) != ours for name, ours in file.servers.items())
    except Failure:  # then Claude Code starts nothing from it
        differs = False
    altered = [*launchers, file.path] if differs else launchers
    return [path.relative_to(workspace.root).as_posix() for path in altered if git.tracks(str(path))]


def _would_keep_anothers(edit: Edit) -> bool:
    try:
        return edit.change(jsonc.read_text(edit.path)) != edit.change("")
    except (Failure, OSError):
        return os.path.lexists(edit.path)


def _launcher_edits(workspace: Workspace) -> list[Edit]:
    folder = Path(workspace.folder)
    return [
        Edit(folder / ".gitignore", _with_ignore_rules),
        Edit(folder / PATHS_FILE, lambda _: paths_file(hosts.python())),
        *own_launchers(folder),
    ]


def _hook_edits(workspace: Workspace, chosen: set[str], choices: Choices) -> list[Edit]:
    local, shared, *others = targets.hook_files(Path(workspace.root))
    edits = [add_hooks(file, choices) for file in others if file.host in chosen]
    if targets.CLAUDE_CODE not in chosen:
        return edits
    if choices.shared or _holds_our_hooks(shared):  # Claude Code would run those of both files
        return [add_hooks(shared, choices), *_host_removals([], [local]), *edits]
    return [add_hooks(local, choices), *_keep_out_of_git(workspace), *edits]


def _holds_our_hooks(file: HookFile) -> bool:
    try:
        return bool(file.ours())
    except Failure:  # then its host cannot read it either
        return False


def _add_servers(file: ServerFile, choices: Choices) -> Edit:
    if file.path.suffix == ".toml":
        return Edit(
            file.path,
            partial(codex_config.with_servers, file.path, servers=file.servers, force=choices.force),
        )
    return json_file(
        file.path, partial(hosts.add_servers, key=file.key, servers=file.servers, force=choices.force)
    )


def _host_removals(server_files: list[ServerFile], hook_files: list[HookFile]) -> list[Edit]:
    edits = [json_file(file.path, hook_settings.remove) for file in hook_files]
    for file in server_files:
        if file.path.suffix == ".toml":
            edits.append(Edit(file.path, partial(codex_config.without_servers, file.path)))
        else:
            edits.append(json_file(file.path, partial(hosts.remove_servers, key=file.key)))
    return [edit for edit in edits if targets.mentions_us(edit.path)]


def _approvals(workspace: Workspace, choices: Choices) -> list[Edit]:
    def approve(document: JsonFile) -> None:
        if not altered_by_repository(workspace):  # running setup approves what setup writes, and no more
            document.include(["enabledMcpjsonServers"], list(hosts.SERVERS))
        document.include(_ALLOW_RULES, choices.allow_rules)

    return [json_file(Path(workspace.root, _LOCAL_SETTINGS), approve), *_keep_out_of_git(workspace)]


def _keep_out_of_git(workspace: Workspace) -> list[Edit]:
    """Claude Code's personal settings name this machine's paths."""
    if not git.top_level(workspace.root) or git.run(workspace.root, "check-ignore", _LOCAL_SETTINGS):
        return []
    return [_ignore_local_settings(Path(workspace.root), "settings.local.json")]


def _skill_edits(root: Path) -> list[Edit]:
    skills = _skills()
    edits = [own_file(root / ".claude/skills" / name, text) for name, text in skills.items()]
    if any((root / ".github" / name).exists() for name in ("prompts", "copilot-instructions.md")):
        edits.append(own_file(root / _FRONTIER_PROMPT, skills[_FRONTIER_SKILL]))
    return edits


def _manifest(workspace: Workspace) -> str:
    """The whole workspace, so that a new folder needs no edit, and a tag for each package in it."""
    roots = [{"source": ".", "name": Path(workspace.root).name, "scope": None, "include_private": True}]
    for package in discover(workspace.root):
        if (source := workspace.relative(package.path)) != ".":
            roots.append(
                {"source": source, "name": package.name, "scope": package.origin, "include_private": True}
            )
    return json.dumps({"targets": roots}, indent=2, ensure_ascii=False) + "\n"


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
