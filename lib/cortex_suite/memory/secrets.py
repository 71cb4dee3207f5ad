"""Takes secrets out of text before it is stored, and leaves code that only talks about them alone."""

import re
from functools import lru_cache
from typing import Any

MASK = "[masked]"
_LABEL_CHARS = 40  # such as a field's name or a kind, which every entry repeats

_SECRET_WORD = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|account|private|secret)[_-]?key)"
# What follows `password:` in code: a name whose last word is one of these, or a word for a type or a rule.
_NO_SECRET = (
    rf"(?:\w{{1,40}}(?:_|(?-i:(?=[A-Z]))))?(?:{_SECRET_WORD}|str|string|text|bytes|field|type|hash)\b"
    r"|(?:number|boolean|object|unknown|undefined|false|required|optional|missing|invalid|hidden|redacted)\b"
)
# `self.token` and `dbPassword`, but not `mysecretpassword`.
_NAME_OF_A_SECRET = rf"(?:[a-z_.]{{1,40}}(?:[_.]|(?-i:(?=[A-Z])))|_)?{_SECRET_WORD}\d?\b"
# A pattern is tried only on a text that has one of its clues, which spares most texts most patterns.
# What is matched as `keep` stays, and the rest of the match becomes the mask.
_PATTERNS = {
    ("<private>", "-----begin"): (
        r"(?is)(?P<keep>)<private>.*?(?:</private>|\Z)",
        r"(?s)(?P<keep>)-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,30}KEY-----|\Z)",
    ),
    ("://",): (
        r"(?P<keep>://[^\s/:@]{0,200}:)(?![$<{]|\d+/)\S{1,200}(?=@[\w\[])",
        r"(?P<keep>://hooks\.slack\.com/services/|://discord\.com/api/webhooks/)[\w/-]{16,}",
    ),
    ("--pass", "--token", "--secret", "--api-key"): (
        r"(?P<keep>--(?:pass(?:word)?|token|secret|api-key) )(?![$<{-])\S+",
    ),
    ("curl ", "mysql", "mariadb"): (
        r"(?P<keep>\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) [^\s:]{1,100}:)(?![$<{])\S+",
        r"(?P<keep>\b(?:mysql|mariadb)\w{0,9} [^\n]{0,200}?(?<= )-p)(?![$<{])\S+",
    ),
    ("bearer ", "authorization:", "cookie:"): (
        r"(?i)(?P<keep>\bBearer )(?=[\w.~+/-]{0,40}[\d._-]\w|\w{16})[\w.~+/=-]{6,}",
        r"(?i)(?P<keep>\bAuthorization: ?(?:Bearer|Basic|Token) )[\w.~+/=-]{6,}",
        r"(?i)(?P<keep>\bCookie: ?[\w.-]{1,60}=)(?![$<{\[])[^\n\"']{6,}",
    ),
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "sk-", "k_live_", "aiza"): (
        r"(?P<keep>)\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|AIza)(?=[\w-]{0,60}\d)[\w-]{20,}",
    ),
    ("akia", "asia", "eyj"): (
        r"(?P<keep>)\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"(?P<keep>)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]++",
    ),
    ("_key", "_pass", "_pwd", "_auth"): (
        # A variable of the environment, whose name says less than one in code would.
        r"(?<!SORT)(?<!PRIMARY)(?<!FOREIGN)(?<!CACHE)(?<!PUBLIC)(?<!PARTITION)(?<=[A-Z0-9])"
        r"""(?P<keep>_(?:KEY|KEY_BASE|PASS|PWD|AUTH)=["']?+)(?![=$<{\[/]|(?i:true|false|none|[01])\b)[^\s&;"']+""",
    ),
    ("pass", "secret", "token", "key"): (
        # In prose or an INI file, where unlike a variable's name it has a digit in it.
        rf"(?i)(?P<keep>{_SECRET_WORD} (?:=|is) )(?=[\w/+-]{{0,60}}\d)[\w/+=!@#%-]{{6,}}+(?![(\[]|\.\w)",
        # A quoted value, in any language, unless it is a header's name.
        rf"""(?i)(?P<keep>{_SECRET_WORD}["']? ?(?:=>|:=|[:=]) ?(?P<quote>["']))"""
        r"""(?![$<{]|X-[a-z-]{1,60}["'])[^"'\n]{1,500}(?=(?P=quote))""",
        # A bare value in a command or URL, unless it is a variable or a call: `token=token`, `token=get()`.
        rf"""(?i)(?P<keep>{_SECRET_WORD}=)(?![=$<{{"'\[]|(?:none|null|nil|true|false)\b)"""
        rf"""(?!{_NAME_OF_A_SECRET}|[a-z_.]{{0,40}}[(\[,)])[^\s&;"']+""",
        # A variable of the environment is given no other without a `$`: `DB_PASSWORD=password1`.
        r"""(?P<keep>(?:PASS(?:WORD|WD|PHRASE)|SECRET|TOKEN)=)(?!(?:none|null|nil|true|false)\b)"""
        r"""[a-z]\w{0,100}+(?![^\s&;"'`])""",
        # A bare value in YAML or a log, which unlike a type's name has a digit in it.
        rf"(?i)(?P<keep>{_SECRET_WORD}: )(?=[^\s(<\[]{{0,40}}\d)(?![$<{{\[])[^\s,;()<>]{{6,}}",
        # Or one of letters alone that ends its line, unless it reads as a type, a variable or a rule.
        rf"(?im)(?P<keep>(?:pass(?:word|wd|phrase)|secret|(?:api|access|secret)[_-]?key): )(?!{_NO_SECRET})"
        r"""[a-z][\w!@#%*+/=-]{4,100}+(?=["'`.]?[ \t\r]{0,40}(?:#|$))""",
    ),
}


def masked(value: Any) -> Any:
    """The same JSON value with its text masked. Masking twice changes nothing more."""
    if isinstance(value, list):
        return [masked(each) for each in value]
    if isinstance(value, dict):
        return {masked(key): masked(each) for key, each in value.items()}
    if not isinstance(value, str):
        return value
    return _masked_label(value) if len(value) <= _LABEL_CHARS else _masked_text(value)


def _patterns_for(text: str) -> list[str]:
    lowered = text.lower()
    found = (patterns for clues, patterns in _PATTERNS.items() if any(clue in lowered for clue in clues))
    return [pattern for patterns in found for pattern in patterns]


def _masked_text(text: str) -> str:
    for pattern in _patterns_for(text):
        text = re.sub(pattern, lambda match: match["keep"] + MASK, text)
    return text.encode("utf-8", "replace").decode()  # SQLite refuses half a surrogate pair


_masked_label = lru_cache(maxsize=256)(_masked_text)


def masked_by_line(text: str) -> str:
    """Masked, with each line where it was, though a secret may span several."""
    text = text.encode("utf-8", "replace").decode()
    for pattern in _patterns_for(text):
        text = re.sub(
            pattern,
            lambda match: match["keep"] + MASK + "\n" * match[0][len(match["keep"]) :].count("\n"),
            text,
        )
    return text
