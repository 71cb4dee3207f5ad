"""Manifests and lock files: which files they are, and the packages that they name."""
