"""The report on the store's compaction, which `dashboard` and `memory dashboard` both give."""

import json
import sys
from pathlib import Path

from ..core.commands import Arguments, Program
from ..core.operations import to_text
from ..core.workspace import refuse_strangers_link
from ..tools.cxlink.compaction import cortexa_compaction_dashboard as _REPORT
from .shared import context_of, given_to, show


def takes_report_options(command: Program) -> None:
    command.takes_params(_REPORT.params)
    command.option("--no-persist-snapshot", dest="persistSnapshot", action="store_false", default=None)
    command.option("--out-json", metavar="FILE", type=Path, help="write the report there, as JSON")
    command.option("--out-human", metavar="FILE", type=Path, help="write the report there, as text")


def wants_report(arguments: Arguments) -> bool:
    options = (*_REPORT.params, "out_json", "out_human")
    return arguments.format == "json" or any(getattr(arguments, name) is not None for name in options)


def report(arguments: Arguments) -> None:
    data = _REPORT.run(context_of(arguments), **given_to(_REPORT, arguments))
    whole = data["dashboard"] | {"notes": data.get("notes", [])}
    texts = [
        (arguments.out_json, json.dumps(whole, indent=2, ensure_ascii=False)),
        (arguments.out_human, to_text(_REPORT.render, data, sys.maxsize)),
    ]
    for path, text in texts:
        if path:
            refuse_strangers_link(str(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n", "utf-8")
    show(arguments, whole, lambda _, room: _REPORT.render(data, room))
