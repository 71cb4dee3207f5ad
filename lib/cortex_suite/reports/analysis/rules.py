"""The categories, the rules and what they find. A rule's threshold is beside the code that applies it."""

from dataclasses import dataclass

from ...core.operations import Data
from ...memory.secrets import masked

SEVERITIES = ("critical", "major", "minor", "info")


@dataclass(frozen=True)
class Category:
    name: str
    prefix: str
    points: int
    last_number: int  # ids up to this one are known, those of the rules that we leave out included


CATEGORIES = (
    Category("architecture", "ARCH", 25, 10),
    Category("quality", "QUAL", 20, 10),
    Category("database", "DB", 20, 10),
    Category("security", "SEC", 15, 8),
    Category("tokens", "TOK", 10, 6),
    Category("tests", "DOC", 10, 8),
)
KNOWN_IDS = tuple(f"{each.prefix}-{n:03}" for each in CATEGORIES for n in range(1, each.last_number + 1))


@dataclass(frozen=True)
class Rule:
    id: str
    title: str
    severity: str
    weight: int  # the most points that it can cost
    fix_type: str
    suggestion: str

    @property
    def category(self) -> str:
        return next(each.name for each in CATEGORIES if self.id.startswith(each.prefix))


# fmt: off
RULES = {rule.id: rule for rule in (
    Rule("ARCH-004", "Import cycle", "major", 12, "refactor",
         "Move what both sides need into a module of its own."),
    Rule("ARCH-006", "Deep inheritance", "minor", 5, "refactor",
         "Merge layers, or hold an object instead of deriving from it."),
    Rule("ARCH-007", "God file", "major", 12, "refactor",
         "Split it by responsibility."),
    Rule("ARCH-008", "Hotspot", "major", 10, "refactor",
         "Simplify here first: this is where complexity is paid for most often."),
    Rule("QUAL-001", "Complex function", "major", 12, "extract-function",
         "Return early, and give the inner branches functions of their own."),
    Rule("QUAL-002", "Long function", "minor", 6, "extract-function",
         "Give each of its stages a function."),
    Rule("QUAL-003", "Long file", "minor", 6, "refactor",
         "Split it by topic."),
    Rule("QUAL-004", "Type checking turned off", "minor", 4, "replace-pattern",
         "Mend the type, or write @ts-expect-error with the reason."),
    Rule("QUAL-006", "Swallowed error or blocked task", "major", 6, "replace-pattern",
         "Catch only what is expected, or say why it is ignored; in async code, return a Task and await."),
    Rule("QUAL-008", "Deep nesting", "minor", 4, "extract-function",
         "Use early returns or a look-up table."),
    Rule("QUAL-009", "Debugging left in", "minor", 4, "remove-code",
         "Remove it, or use the logger."),
    Rule("DB-001", "Table without a key", "major", 8, "add-constraint",
         "Add a primary key, so that a row cannot be there twice."),
    Rule("DB-003", "Deprecated column type", "minor", 4, "replace-pattern",
         "Use nvarchar(max) or varbinary(max)."),
    Rule("DB-004", "Foreign key without an index", "minor", 8, "add-index",
         "Index the column: joins on it, and deletes of the parent row, scan the table."),
    Rule("DB-005", "SELECT * over a join", "minor", 4, "replace-pattern",
         "Name the columns: those of one name in two tables hide each other."),
    Rule("DB-008", "NOLOCK", "minor", 4, "remove-code",
         "Use snapshot isolation: NOLOCK can skip rows or read them twice."),
    Rule("DB-010", "Broad GRANT", "major", 6, "config-change",
         "Grant only what is needed, to a role."),
    Rule("SEC-001", "Secret in code", "critical", 10, "config-change",
         "Replace the secret, and read the new one from the environment."),
    Rule("SEC-002", "Sensitive file", "critical", 10, "config-change",
         "Replace the key, and keep the new one out of the repository."),
    Rule("SEC-003", "Weak cryptography", "major", 6, "replace-pattern",
         "Use argon2 or bcrypt for passwords, AES-GCM to encrypt, and check certificates."),
    Rule("SEC-004", "CORS open with credentials", "major", 6, "config-change",
         "List the origins that may call."),
    Rule("SEC-006", "Input run as code", "critical", 10, "replace-pattern",
         "Parse or escape the input instead."),
    Rule("SEC-007", "SQL injection", "critical", 12, "replace-pattern",
         "Pass it as a bound parameter, or choose from a fixed list."),
    Rule("TOK-001", "Commented-out code", "minor", 6, "remove-code",
         "Delete it: every reader pays for it, and git remembers."),
    Rule("TOK-006", "Duplicate definition", "minor", 8, "refactor",
         "Keep one and import it."),
    Rule("DOC-001", "Hardly any tests", "major", 7, "add-test",
         "Start with the files that change most."),
    Rule("DOC-002", "Vague test names", "minor", 3, "refactor",
         "Name each test after the behaviour that it checks."),
    Rule("DOC-004", "README missing or thin", "minor", 3, "add-docs",
         "Say what the project is, and how to run and test it."),
)}
# fmt: on


@dataclass(frozen=True)
class Finding:
    """It names things and counts them, but never quotes source, which could hold a secret."""

    rule_id: str
    path: str  # empty if it is about the project as a whole
    line: int
    subject: str  # what it is about, in words that stay the same when lines shift
    description: str
    size: float = 1.0  # how many times over its threshold; ranks the findings of one rule
    related: tuple[str, ...] = ()  # the other files that it is about

    @property
    def rule(self) -> Rule:
        return RULES[self.rule_id]

    def as_data(self, deduction: float) -> Data:
        rule = self.rule
        return {
            "ruleId": rule.id,
            "category": rule.category,
            "title": rule.title,
            "description": masked(self.description),
            "severity": rule.severity,
            "filePath": self.path or None,
            "line": self.line or None,
            "subject": masked(self.subject),
            "related": list(self.related),
            "suggestion": rule.suggestion,
            "deduction": round(deduction, 3),
            "fixable": rule.fix_type != "refactor",
            "fixType": rule.fix_type,
        }
