"""What `cortex setup` writes and `cortex uninstall` takes out, for a workspace or for the user."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..code.discover import discover
from ..code.roots import MANIFEST
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..hosts import claude_code
from ..launch import shipped
from ..memory import importers
from ..memory.knowledge import Knowledge
from ..watch.briefing import BRIEF
from . import approvals, codex_config, hook_settings, launchers, server_settings, takeover, targets
from .edits import Edit, JsonFile, json_file, marked_block, one_per_file, own_file
from .targets import HookFile, ServerFile

INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md")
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
        *launchers.edits(workspace),
        *(_instructions(root / name, BRIEF.removeprefix("[cortex] ")) for name in choices.instruction_files),
        *([] if choices.with_hooks else [launchers.decline_hooks(workspace)]),
    ]
    if hosts_too:
        chosen = targets.used_in(root) | targets.named(choices.hosts)
        edits += [_add_servers(file, choices) for file in targets.server_files(root) if file.host in chosen]
        edits += _hook_edits(workspace, chosen, choices)
        edits += approvals.edits(workspace, choices.allow_rules) + _skill_edits(root)
    return takeover.in_workspace(workspace, one_per_file(edits))


def hooks_init_edits(workspace: Workspace, choices: Choices) -> list[Edit]:
    """The hooks alone, with the launchers that they need, and servers for hosts that read no `.mcp.json`."""
    root = Path(workspace.root)
    chosen = targets.named(choices.hosts) or targets.used_in(root) - {targets.VS_CODE}
    if not choices.hosts:
        chosen |= {file.host for file in targets.hook_files(root) if file.is_committed and file.ours()}
        if launchers.has_declined_hooks(workspace):  # then setup's hosts have lost them all
            chosen |= {file.host for file in targets.server_files(root) if targets.mentions_us(file.path)}
    with_servers = chosen - {targets.CLAUDE_CODE, targets.VS_CODE}
    edits = launchers.edits(workspace) + _hook_edits(workspace, chosen, choices)
    edits += [_add_servers(file, choices) for file in targets.server_files(root) if file.host in with_servers]
    return takeover.in_workspace(workspace, one_per_file(edits))


def user_hook_edits() -> list[Edit]:
    chosen = targets.used_by_user()
    return [add_hooks(file, Choices()) for file in targets.user_hook_files() if file.host in chosen]


def hook_files(workspace: Workspace | None) -> list[HookFile]:
    """With no workspace, the user's own."""
    return targets.hook_files(Path(workspace.root)) if workspace else targets.user_hook_files()


def hook_removals(workspace: Workspace | None) -> list[Edit]:
    return _host_removals([], hook_files(workspace)) + (
        [launchers.decline_hooks(workspace)] if workspace else []
    )


def move_in(knowledge: Knowledge) -> list[str]:
    """Import what the Rust build of Cortex Suite remembered of this workspace. Returns lines to show."""
    paths = takeover.stores(knowledge.workspace)
    return [line for path in paths for line in importers.catch_up(knowledge, path)]


def workspace_removals(workspace: Workspace, allow_rules: list[str]) -> list[Edit]:
    """Everything but the knowledge, the `.gitignore` that keeps it out of git, and an edited manifest."""
    root, folder = Path(workspace.root), Path(workspace.folder)
    edits = [
        Edit(folder / MANIFEST, lambda old: "" if old == _manifest(workspace) else old),
        *launchers.removals(workspace),
        *_host_removals(targets.server_files(root), targets.hook_files(root)),
        *approvals.removals(workspace, allow_rules),
        *(own_file(root / ".claude/skills" / name, "") for name in _skills()),
        own_file(root / _FRONTIER_PROMPT, ""),
        *(_instructions(root / name, "") for name in INSTRUCTION_FILES),
    ]
    return one_per_file(edits)


def discard_what_is_derived(workspace: Workspace) -> None:
    folder = Path(workspace.folder)
    for path in (*folder.glob("index-*.db*"), *folder.glob("activity.db*")):
        with suppress(PermissionError):  # on Windows, while a server has it open
            path.unlink()


def user_edits(choices: Choices) -> list[Edit]:
    chosen, claude = targets.used_by_user() | targets.named(choices.hosts), Path(claude_code.HOST.user_folder)
    server_files = [
        file
        for file in targets.user_server_files()
        if file.host in chosen and (file.host != targets.VS_CODE or file.path.parent.is_dir())
    ]
    edits = [
        *(_add_servers(file, choices) for file in server_files),
        *(add_hooks(file, choices) for file in targets.user_hook_files() if file.host in chosen),
        approvals.user_edit(choices.allow_rules),
        *(own_file(claude / "skills" / name, text) for name, text in _skills().items()),
    ]
    in_json = [(file.path, file.key) for file in server_files if file.path.suffix == ".json"]
    return takeover.for_user(one_per_file(edits), in_json)


def user_removals(allow_rules: list[str]) -> list[Edit]:
    claude = Path(claude_code.HOST.user_folder)
    edits = [
        *_host_removals(targets.user_server_files(), targets.user_hook_files()),
        approvals.user_removal(allow_rules),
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


def _hook_edits(workspace: Workspace, chosen: set[str], choices: Choices) -> list[Edit]:
    local, shared, *others = targets.hook_files(Path(workspace.root))
    edits = [add_hooks(file, choices) for file in others if file.host in chosen]
    if targets.CLAUDE_CODE not in chosen:
        return edits
    if choices.shared or _holds_our_hooks(shared):  # Claude Code would run those of both files
        return [add_hooks(shared, choices), *_host_removals([], [local]), *edits]
    return [add_hooks(local, choices), *approvals.keep_out_of_git(workspace), *edits]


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
        file.path, partial(server_settings.add, key=file.key, servers=file.servers, force=choices.force)
    )


def _host_removals(server_files: list[ServerFile], hook_files: list[HookFile]) -> list[Edit]:
    edits = [json_file(file.path, hook_settings.remove) for file in hook_files]
    for file in server_files:
        if file.path.suffix == ".toml":
            edits.append(Edit(file.path, partial(codex_config.without_servers, file.path)))
        else:
            edits.append(json_file(file.path, partial(server_settings.remove, key=file.key)))
    return [edit for edit in edits if targets.mentions_us(edit.path)]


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


def _instructions(path: Path, body: str) -> Edit:
    block = marked_block(path, "<!-- cortex_suite:begin -->", "<!-- cortex_suite:end -->", body)
    return Edit(path, lambda old: old if takeover.has_its_section(old) else block.change(old))


def _skills() -> dict[str, str]:
    folder = Path(shipped("skills"))
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in sorted(folder.rglob("*.md"))
    }
