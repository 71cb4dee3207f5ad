"""Commands that the systems we replace have and we lack, each with what does its job here."""

_INSTEAD = {
    ("bootstrap", "setup-mcp"): "Run `cortex setup`.",
    ("instructions",): "Run `cortex setup --instructions CLAUDE.md`; with --dry-run it only checks.",
    ("mcp-ready", "smoke"): "Run `cortex doctor`.",
    ("watch",): "Every answer checks the disk first, so nothing needs to watch it.",
    ("graph-diff", "git-review"): """Run `cortex call get_delta '{"since": "HEAD"}'`.""",
    ("prune",): "Logs age out by themselves, and `cortex consolidate` supersedes duplicates.",
    ("prune-index",): "Run `cortex index`, which builds it anew.",
    ("outcome", "outcome-apply"): "The hooks record each build and test: `cortex scoreboard` shows them.",
    ("meta", "benchmark"): "`cortex scoreboard` and `cortex fired` show what is working.",
    ("propose-survival",): "`cortex pattern health` shows which patterns were reverted.",
    ("session-orphans",): "`cortex knowledge backfill` finds the markers that were never stored.",
    ("post-session",): "The Stop hook captures markers, and `cortex review` shows what awaits you.",
    ("scan", "secure"): "Run `cortex analyze --focus security`.",
    ("comply",): "No regulation is checked. `cortex check` checks your own decisions.",
}
ADVICE = {name: advice for names, advice in _INSTEAD.items() for name in names}
