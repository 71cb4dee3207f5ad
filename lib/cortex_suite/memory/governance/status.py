"""What a decision record's words say of its status, and of the records that it replaces."""

import re

from .outline import plain

ACCEPTED, SUPERSEDED, UNKNOWN = "accepted", "superseded", "unknown"
WITHDRAWN = (SUPERSEDED, "deprecated", "rejected")

# In the order of a record's life, backwards: of two statements, the one listed first holds.
_WORDS = {
    SUPERSEDED: "super[sc]ee?ded|replaced|obsoleted by|ersetzt|remplacée?|reemplazad[oa]|sub?stitu[ií]d[oa]",
    "deprecated": "deprecated|obsoleted?|retired|outdated|archived|revoked|reverted|reversed|no longer"
    "|veraltet|obsolet[oa]|obsolète|dépréciée?|廃止|已废弃",
    "rejected": "rejected|declined|withdrawn|abandoned|cancell?ed|dropped|not (?:accepted|approved|adopted)"
    "|abgelehnt|rejetée?|rechazad[oa]|rejeitad[oa]|却下|已拒绝",
    ACCEPTED: "accept(?:ed)?|approved|adopted|decided|agreed|active|final|ratified|done"
    "|(?:partially )?implemented|completed?|in (?:effect|force)"
    "|akzeptiert|angenommen|acceptée?|aceptad[oa]|aceit[oa]|apro[bv]ad[oa]|承認済?み?|採用|已接受|已采纳",
    "amended": "amended|(?:partially|partly) super[sc]eded",
    "proposed": "proposed|proposal|draft|pending|(?:in |under )?(?:review|discussion|consideration)|open"
    "|rfc|wip|(?:work )?in progress|not yet|awaiting"
    "|vorgeschlagen|entwurf|proposée?|propuest[oa]|propost[oa]|提案中?",
}
STATUSES = (*_WORDS, UNKNOWN)
_WORD = re.compile(r"\b(?:{})\b".format("|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items())))
_PARTLY = re.compile(r"\b(?:partial(?:ly)?|partly|in part|parts? of|only|except|for)\b|§")
_CLAUSE_END = re.compile(r"[\n;,(→—\u2013]|\. |->| - | (?:and|but|then|now|later) ")
_LEADING = re.compile(r"^(?:[\W\d]|x\]|(?:now|later|then|since)\b)+")
_TERSE = re.compile(r"\W*(?:$|\d|(?:by|on|in favou?r|as of|since|see|with)\b)")
_STRUCK = re.compile(r"~~.*?~~|<(s|del|strike)>[^<]*</\1>|^[-*+ ]*\[ \].*|:[a-z_]+:", re.MULTILINE)
_SENTENCE = re.compile(
    rf"\b(?:is|was|been|are|were)(?: now| currently| still)? ({'|'.join(_WORDS.values())})\b"
)
_CHOICES = 3
_REFERENCE = re.compile(
    r"\[[^\[\]]*\]\((?P<target>[^()#\s]++)[^()]*+\)|(?<![\w./-])(?P<file>[\w./-]+\.(?:md|rst|adoc))\b"
    r"|(?<![\w-])(?:[a-z]{1,8}[-_]|adr ?|d|#)?(?P<number>\d{1,5})\b(?!-\d)",
    re.IGNORECASE,
)


def stated_in(text: str) -> str | None:
    """The status that a status line or section gives. It may tell a history, and prose may follow."""
    words = "\n".join(line for line in _lines(text) if not _is_menu(line))
    stated: list[str] = []
    for clause in filter(None, (_LEADING.sub("", each) for each in _CLAUSE_END.split(words))):
        found = _WORD.match(clause)
        if found and (not stated or _TERSE.match(clause, found.end())):
            is_partial = found.lastgroup in WITHDRAWN and _PARTLY.search(clause)
            stated.append("amended" if is_partial else str(found.lastgroup))
    if stated:
        return min(stated, key=STATUSES.index)
    opening = _SENTENCE.search(words.strip().partition("\n")[0])
    return named(opening[1]) if opening else None


def marked_in(title: str) -> str | None:
    """As in `Use Redis [superseded]` or `DEPRECATED: Use Redis`, but not `Remove deprecated calls`."""
    if re.search(r"~~[^~]+~~[^\w~]*$", title):
        return "deprecated"
    marks = re.findall(r"[\[(]([^\[\]()]+)[\])]|^(\w+):|[-—\u2013:] (\w+)$", plain(title).lower())
    for mark in map("".join, marks):
        if (found := _WORD.match(mark)) and _TERSE.match(mark, found.end()) and found[0] != "rfc":
            return found.lastgroup
    return None


def named(word: str) -> str | None:
    found = _WORD.fullmatch(word.lower())
    return found.lastgroup if found else None


def is_unchosen(text: str) -> bool:
    return any(map(_is_menu, _lines(text))) and not stated_in(text)


def _lines(text: str) -> list[str]:
    return plain(_STRUCK.sub("", text)).lower().split("\n")


def _is_menu(line: str) -> bool:
    """What a template left behind: `proposed | accepted | rejected`, or advice that quotes such words."""
    listed = (_WORD.match(_LEADING.sub("", each)) for each in re.split(r"[|/,]| or ", line))
    quoted = filter(named, re.findall(r'"(\w+)"', line))
    choices = {found.lastgroup for found in listed if found}
    return (len(choices) >= _CHOICES and not re.search(r"\d{4}-", line)) or len(set(quoted)) > 1


def successors_in(text: str) -> list[str]:
    """What follows `superseded by`: a file's name, or a record's number."""
    found = re.search(rf"(?:{_WORDS[SUPERSEDED]}|in favou?r of)(.+)", text, re.IGNORECASE)
    return references_in(found[1])[:1] if found else []


def predecessors_in(text: str) -> list[str]:
    """The records that a `Supersedes` line names. With other words in it, it may mean only a part."""
    other_words = re.sub(r"\b(?:and|adr)\b", "", plain(_REFERENCE.sub("", text)), flags=re.IGNORECASE)
    is_qualified = re.search(r"[^\W\d]", other_words) or _PARTLY.search(
        plain(text).lower().replace("for", "")
    )
    return [] if is_qualified else references_in(text)


def references_in(text: str) -> list[str]:
    return [
        str(int(found["number"])) if found["number"] else found["target"] or found["file"]
        for found in _REFERENCE.finditer(text)
    ]
