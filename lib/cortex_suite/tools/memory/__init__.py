"""The tools about what was learned."""
