"""The index: which files there are, their facts kept fresh, and the links derived from them."""
