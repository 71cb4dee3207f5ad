"""The index as a whole: everything in it, and whether it looks right."""

from collections import Counter

from ..code.catalog import Catalog
from ..code.links.calls import link
from ..code.snapshot import Symbol
from ..core.budget import counted, fit
from ..core.operations import Data, operation
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from .context import Context
from .describe import item_data

_NAMED_FILES = 20


def dump(catalog: Catalog) -> Data:
    snapshot = catalog.snapshot
    described: dict[Symbol, Data] = {}

    def target_data(symbol: Symbol) -> Data:
        if symbol not in described:
            data = item_data(symbol, catalog)
            described[symbol] = {
                key: data[key] for key in ("name", "qualified", "kind", "language", "file", "line")
            }
        return described[symbol]

    items, calls = [], []
    for file in snapshot.files.values():
        items += [item_data(each, catalog) for each in catalog.listed(snapshot.items_in(file))]
        for site in snapshot.calls_in(file):
            linked, caller = link(catalog.resolver, site), snapshot.item(file, site.call.caller)
            where = {"file": file.path, "line": site.call.line, "name": site.call.name}
            target = target_data(linked.target) if linked.target else None
            calls.append(
                where | {"caller": caller and caller.name, "resolution": linked.resolution, "target": target}
            )
    return {"items": items, "calls": calls, "skipped": _skipped(catalog)}


def _skipped(catalog: Catalog) -> list[Data]:
    return [{"file": path, "reason": reason} for path, reason in catalog.snapshot.skipped.items()]


def _render_check(data: Data, room: int) -> str:
    languages = ", ".join(f"{name} {count:,}" for name, count in data["languages"].items())
    lines = [
        f"{counted(data['items'], 'item')} in {counted(data['files'], 'file')}"
        + f" ({languages})" * bool(languages)
    ]
    if data["private_items"]:
        lines.append(f"{data['private_items']:,} more are not public: --include-private shows them.")
    lines.append(f"{len(data['skipped']):,} skipped, {len(data['parse_errors']):,} parsed only in part")
    reason = f", because {data['sweeps_because']}" if data["sweeps_because"] else ""
    lines.append(f"Kept fresh by {data['freshness']}{reason}")
    details = [f"  not read: {count:,} {suffix} files" for suffix, count in data["other_languages"].items()]
    details += [f"  skipped {each['file']}: {each['reason']}" for each in data["skipped"]]
    details += [f"  [parse error] near {each['file']}:{each['line']}" for each in data["parse_errors"]]
    rest = [f"  … {len(details) - _NAMED_FILES:,} more: --json lists all."] * (len(details) > _NAMED_FILES)
    return fit(lines + details[:_NAMED_FILES] + rest, room)


@operation(_render_check)
def selfcheck(context: Context) -> Data:
    """What is indexed, by language, and each file that was skipped or parsed only in part."""

    def answer(catalog: Catalog) -> Data:
        snapshot = catalog.snapshot
        listed = hidden = 0
        candidates: Counter[str] = Counter()
        for file in snapshot.files.values():
            items = [each for each in snapshot.items_in(file) if each.kind != "impl"]
            shown = catalog.listed(items)
            listed, hidden = listed + len(shown), hidden + len(items) - len(shown)
            for each in shown:
                if each.kind in TYPE_KINDS | CALLABLE_KINDS and not (each.owner or each.is_test):
                    weight = (1 + snapshot.count_uses(each.name)) * (
                        1 + min(10, len(snapshot.children(file, each.number)))
                    )
                    candidates[each.name] = 0 if each.name in candidates else weight
        files, reason = snapshot.files.values(), context.index.why_it_sweeps()
        return {
            "roots": [snapshot.workspace.relative(root.path) for root in snapshot.roots],
            "files": len(files),
            "items": listed,
            "private_items": hidden,
            "languages": dict(Counter(file.language for file in files).most_common()),
            "skipped": _skipped(catalog),
            "other_languages": dict(snapshot.other_languages()),
            "parse_errors": [
                {"file": file.path, "line": file.error_line} for file in files if file.error_line
            ],
            "freshness": "sweep" if reason else "inotify",
            "sweeps_because": reason,
            "most_used": next((name for name, _ in candidates.most_common(1)), None),
        }

    return context.from_code(answer)
