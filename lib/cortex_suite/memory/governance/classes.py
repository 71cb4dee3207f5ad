"""Which documents govern, going by their place, their name and their shape."""

import re
from pathlib import PurePosixPath

from . import status
from .front_matter import FrontMatter
from .records import Record, number_in

ADR, AGENT_RULE, STANDING_RULE, NOT_GOVERNANCE = "adr", "agent_rule", "standing_rule", "not_governance"
TYPES = (ADR, AGENT_RULE, STANDING_RULE)
CONTRACT_KEYS = ("contracts", "contract", "ban", "policy")

_AGENT_FILE = re.compile(
    r"(?:^|/)(?:(?:claude|claude\.local|agents?|agents\.override|gemini|copilot-instructions)\.md"
    r"|\.(?:cursor|windsurf|cline)rules|[^/]+\.mdc|[^/]+\.instructions\.md"
    r"|\.(?:(?:cursor|windsurf|claude)/rules|clinerules)/(?!readme\.md).+)$"
)
_STANDING_NAME = re.compile(
    r"contributing|(?:[a-z]+[-_])?(?:conventions|guidelines|standards|principles|style[-_]?guide|code[-_]style)"
)
_LOG_NAME = re.compile(
    r"(?:(?:architectur(?:e|al)|design|tech(?:nical)?)[-_])?(?:decisions|decision[-_]?log|adrs?)"
)
_ADR_FOLDER = re.compile(r"(?:^|[-_. ])(?:m?adrs?|decisions?|decisionrecords)(?:$|[-_. ])")
_ADR_NAME = re.compile(r"\W*(?:\w+[-_])?(?:m?adr|decision record|architecture decision(?: record)?)[\W_]*\d")
_SHAPE = 3  # with a decision, this many parts and statuses are what a record has
_DATED = re.compile(r"\d{4}-?\d\d-?\d\d")
_INDEXES = ("readme", "index", "_index", "toc", "summary", "_sidebar")
_TEMPLATE_WORD = re.compile(r"(?<![a-z])(?:templates?|skeleton)(?![a-z])")
_ONLY_TEMPLATE = re.compile(r"(?:[\W\d_]|m?adr|decision|record|architectur\w+|template|skeleton)+")
_PLACEHOLDER = re.compile(
    r"\b(?:n{3,}|x{3,}|short title)\b|(?:^|[:.-] )(?:[\[{<]+[^\[\]{}<>]*title[^\[\]{}<>]*[\]}>]+|title)$"
    r"|^\{.*\}$"
)


def is_agent_file(path: str) -> bool:
    return bool(_AGENT_FILE.search(path.lower()))


def is_log(path: str) -> bool:
    return bool(_LOG_NAME.fullmatch(PurePosixPath(path.lower()).stem))


def why_template(path: str, record: Record) -> str:
    """Empty if it is none. `0012-use-jinja-templates.md` is a decision, and so may be a record numbered 0."""
    file = PurePosixPath(path.lower())
    if any(re.fullmatch(r"[._]?(?:\w+[-_])?templates?", folder) for folder in file.parent.parts):
        return "it is in a folder of templates"
    if is_agent_file(path):
        return ""
    is_numbered = number_in(file.stem) not in ("", "0") or _DATED.match(file.stem)
    if _TEMPLATE_WORD.search(file.stem) and (not is_numbered or _ONLY_TEMPLATE.fullmatch(file.stem)):
        return "its name says so"
    if _PLACEHOLDER.search(record.title.lower()):
        return "its title is a placeholder"
    if not is_numbered and status.is_unchosen(record.status_text):
        return "its status is a list to choose from"
    if number_in(file.stem) == "0" and not (record.status == status.ACCEPTED or record.is_madr):
        return "it is numbered 0, and not accepted"
    return ""


def classify(path: str, record: Record, front: FrontMatter) -> tuple[str, str]:
    """The class of a document that is no template and no log, and the reason."""
    file = PurePosixPath(path.lower())
    if not (record.text or front):
        return NOT_GOVERNANCE, "it has no text of its own"
    if is_agent_file(path):
        return AGENT_RULE, "an agent's rule file"
    is_index = file.stem in _INDEXES
    name = file.parent.name if is_index else file.stem  # a record may have a folder of its own
    is_numbered = bool(number_in(name) or _DATED.match(name))
    is_filed = any(_ADR_FOLDER.search(folder) for folder in file.parent.parts)
    is_called = bool(_ADR_NAME.match(name) or _ADR_NAME.match(record.title.lower()))
    decides, has_status = "decision" in record.parts, bool(record.status)
    has_shape = decides and len(record.parts) + has_status >= _SHAPE
    if is_index and not (is_numbered and (decides or has_status)) and not (has_shape and has_status):
        return NOT_GOVERNANCE, "an index or a README"
    if is_called or (is_filed and (is_numbered or decides or has_status)):
        return ADR, "named or filed as a decision record"
    if (has_shape and (has_status or is_numbered or record.is_madr)) or (
        is_numbered and decides and has_status
    ):
        return ADR, "it has the parts of a decision record"
    if is_numbered and record.is_madr:
        return ADR, "it has the parts of a decision record"
    if any(front.get(key) for key in (*CONTRACT_KEYS, "governs")):
        return STANDING_RULE, "its front matter states a rule"
    if _STANDING_NAME.fullmatch(file.stem):
        return STANDING_RULE, "named as the team's conventions"
    return NOT_GOVERNANCE, "neither a decision record nor a rule file"
