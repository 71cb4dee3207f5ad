"""Finds the entries about a topic, in every store, by words, dates, anchors, meaning and links."""

from .embedder import Embedder, embedder_of
from .engines.mirror import withdraw
from .query import MODES, Found, Hit, Query
from .stages import search
from .vector_cache import forget
from .vectors import fill

__all__ = [
    "MODES",
    "Embedder",
    "Found",
    "Hit",
    "Query",
    "embedder_of",
    "fill",
    "forget",
    "search",
    "withdraw",
]
