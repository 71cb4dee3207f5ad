"""The store of what was learned. The hook imports parts of it, so this file imports nothing."""
