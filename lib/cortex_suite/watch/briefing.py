"""What an agent is told as its session starts. It is paid for every time, so it stays under 150 tokens."""

BRIEF = """\
[cortex] Before grep or reading whole files, ask quartz-ctx, which is always current:
- where to start a task: get_api_context(hint)
- a type's or function's API: get_item(name); its code: get_source(name)
- who uses it: find_references(name); what an edit breaks: simulate_change
- what a file holds: get_outline(path)
Past lessons: cortex recall(topic). \
When something surprises you or the user corrects you, save it: remember(title, wrong, correct)."""
