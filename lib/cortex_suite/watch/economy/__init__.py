"""Spending fewer tokens: shrunk results and their originals, the relay, and any text cut to a budget."""
