"""Doc comments, matched to items by line, as neither comments nor `#define`s are in the syntax tree."""

from ..comments import MAX_DOC, clean
from ..facts import Item
from .tokens import Token


def attach_docs(items: list[Item], comments: list[Token], source: bytes) -> None:
    above, beside = _comments_by_line(comments, source)
    for item in items:
        holder = items[item.parent] if item.parent is not None else None
        if holder and holder.first_line == item.first_line and holder.kind != "namespace":
            continue  # the comments around `enum Side { LEFT, RIGHT };` are the enum's
        found = above.get(item.first_line - 1, [])
        # What follows a closing brace only says what is being closed.
        if item.first_line == item.last_line:
            found = found or beside.get(item.line, [])
        item.doc = "\n".join(clean(text.decode("utf-8", "replace")) for text in found).strip()[:MAX_DOC]


def _comments_by_line(
    comments: list[Token], source: bytes
) -> tuple[dict[int, list[bytes]], dict[int, list[bytes]]]:
    """Runs of comments on lines of their own, by last line; and comments after code, by first line."""
    above: dict[int, list[bytes]] = {}
    beside: dict[int, list[bytes]] = {}
    lines = source.split(b"\n")
    line, counted_to = 1, 0
    for comment in comments:
        line += source.count(b"\n", counted_to, comment.start)
        counted_to = comment.start
        pieces = comment.text.split(b"\n")
        last_line = line + len(pieces) - 1
        if last_line > len(lines) or not lines[last_line - 1].rstrip().endswith(pieces[-1].rstrip()):
            continue  # code follows it, as in `f(/* retries */ 3)`
        if not lines[line - 1].lstrip().startswith(pieces[0]):
            beside[line] = [comment.text]
            continue
        run = above.pop(line - 1, [])
        if not (run and run[-1].startswith(b"//") and comment.text.startswith(b"//")):
            run = []
        run.append(comment.text)
        above[last_line] = run
    return above, beside
