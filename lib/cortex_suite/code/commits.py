"""What git says has changed since a commit."""

from ..core import git


def commit_named(root: str, ref: str) -> str | None:
    """None if git knows no such commit. A ref that looks like an option is not taken for one."""
    wanted = ref.replace("\0", "") + "^{commit}"
    commit = git.run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted)
    return commit.decode().strip() if commit else None


def paths_changed_since(root: str, commit: str) -> set[str]:
    """Uncommitted, untracked and deleted files included."""
    differing = git.run(root, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--") or b""
    untracked = git.run(root, "ls-files", "-z", "--others", "--exclude-standard") or b""
    return set((differing + untracked).decode("utf-8", "replace").split("\0")) - {""}
