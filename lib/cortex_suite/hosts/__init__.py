"""A module per agent host: its payloads and replies. The hook imports these, so they stay light."""
