"""Cortex Suite: a local knowledge layer for coding agents."""

__version__ = "0.1.0"
