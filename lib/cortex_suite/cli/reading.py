"""Commands that read what was recorded."""

from ..core.commands import Arguments, Program
from ..tools.memory import history, recall, record, session
from ..tools.observations import edges, finding
from .shared import offer, show_answer


def recall_words(arguments: Arguments) -> None:
    given = {name: getattr(arguments, name) for name in recall.recall.params}
    show_answer(arguments, "recall", given | {"topic": " ".join(arguments.topic)})


def add_commands(program: Program) -> None:
    recalling = program.command(
        "recall", "search what was learned", "cortex recall charge_card", recall_words
    )
    recalling.option("topic", nargs="+")
    recalling.takes_params({name: param for name, param in recall.recall.params.items() if name != "topic"})
    offer(program, "show id", recall.expand_memory, "12")
    offer(program, "history id", history.history, "12")
    offer(program, "timeline observation_id", finding.timeline, "12")
    offer(program, "diff from to", history.knowledge_diff, "7d")
    offer(program, "links observation_id", edges.graph_relationships, "12")
    offer(program, "knowledge-drift", record.knowledge_drift)
    offer(program, "status|health-report", session.get_session_health).flag(
        "--full", "accepted; it always is"
    )
