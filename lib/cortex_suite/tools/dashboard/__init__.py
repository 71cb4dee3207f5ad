"""What the dashboard calls: an operation for each view, and those that otherwise only commands have."""

from ...core.operations import Operation, operations_in
from ..cxlink import compaction, healing
from ..decisions import governing
from ..learning import maintenance, skills
from ..memory import reviewing
from . import deciding, entries, health, inbox, modules, scores

OPERATIONS: list[Operation] = [
    *operations_in([entries, inbox, deciding, modules, scores, health]),
    *(maintenance.audit_, maintenance.auto_commit, reviewing.crystallize, reviewing.dismiss),
    *(skills.skill_approve, skills.skill_reject),
    *(governing.govern, governing.govern_add, governing.govern_dismiss, governing.govern_remove),
    *(compaction.cortexa_compaction_backfill, healing.cortexa_self_heal_trigger),
]
