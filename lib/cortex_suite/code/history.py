"""Commits, and what has changed since one, as git has them. With no git, or no commit yet, there are none."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache

from ..core import git

_CACHED_TEXTS = 512
_RECORD, _FIELD = "\x1e", "\x1f"
_FORMAT = f"--format={_RECORD}%H{_FIELD}%aI{_FIELD}%an{_FIELD}%s{_FIELD}%b{_FIELD}"
_QUIET = ("--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-merges")


@dataclass(frozen=True)
class Commit:
    hash: str
    at: str
    author: str
    subject: str
    body: str
    files: list[str] = field(default_factory=list)  # from the folder that was asked about


def commit_named(root: str, ref: str) -> str | None:
    """None if git knows no such commit. A ref that looks like an option is not taken for one."""
    wanted = ref.replace("\0", "") + "^{commit}"
    return git.printed(root, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted).strip() or None


def paths_changed_since(root: str, commit: str) -> set[str]:
    """Uncommitted, untracked and deleted files included."""
    differing = git.printed(root, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--")
    untracked = git.printed(root, "ls-files", "-z", "--others", "--exclude-standard")
    return set((differing + untracked).split("\0")) - {""}


def commit_at(root: str, moment: float) -> str | None:
    """The last one made by then on this branch; failing that, HEAD."""
    before = f"--before={datetime.fromtimestamp(max(moment, 0), UTC).isoformat(timespec='seconds')}"
    found = (
        git.printed(root, "rev-list", "-1", "--first-parent", before, "HEAD", "--").strip() if moment else ""
    )
    return found or commit_named(root, "HEAD")


@lru_cache(_CACHED_TEXTS)
def content_at(root: str, commit: str, path: str) -> bytes:
    """Empty if the commit has no such file. `commit` is a hash, so the answer never changes."""
    return git.run(root, "cat-file", "blob", f"{commit}:./{path}") or b""


def recent(root: str, limit: int, since: str = "") -> list[Commit]:
    """The newest first, with their files."""
    span = [f"--since={since}"] if since else []
    return _log(root, f"-{limit}", *span, "--name-only", "--relative", "-z", "--", ".")


def of_lines(root: str, path: str, first: int, last: int, limit: int) -> list[Commit]:
    """Those that made these lines of the working file what they are, the newest first."""
    if git.run(root, "diff", "--quiet", "--no-ext-diff", "HEAD", "--", f":(literal){path}") is not None:
        return _log(root, f"-{limit}", "--no-patch", f"-L{first},{last}:{path}", with_files=False)
    # The lines are not where the last commit has them, which only blame can follow.
    options = ("-s", "-l", "--root", "--no-textconv", f"-L{first},{last}")
    blamed = git.printed(root, "blame", *options, "--", path)
    hashes = {line.split()[0].lstrip("^") for line in blamed.splitlines() if line.split()[0].strip("0")}
    if not hashes:
        return []
    # Their dates alone would not order commits of the same second, as a rebase makes them.
    ancestry = git.printed(root, "rev-list", "--date-order", *sorted(hashes), "--").split()
    newest = [each for each in ancestry if each in hashes][:limit]
    return _log(root, "--no-walk=unsorted", *newest, "--", with_files=False) if newest else []


def is_shallow(root: str) -> bool:
    return git.printed(root, "rev-parse", "--is-shallow-repository").strip() == "true"


def _log(root: str, *options: str, with_files: bool = True) -> list[Commit]:
    commits = []
    for record in git.printed(root, "log", _FORMAT, *_QUIET, *options).split(_RECORD):
        parts = record.split(_FIELD)
        if len(parts) == len(_FORMAT.split(_FIELD)):  # a message could hold our separators
            files = [name.strip() for name in parts[5].split("\0") if name.strip() and with_files]
            commits.append(Commit(parts[0], parts[1], parts[2], parts[3], parts[4].strip(), files))
    return commits
