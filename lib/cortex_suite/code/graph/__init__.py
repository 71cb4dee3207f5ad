"""Who uses what: callers, references, impact, deltas and architecture, as views over the links."""
