"""The commands of `cortex`, a module for each part of its help. The script puts them together."""
