"""Putting the suite on a machine and into a workspace, and taking it out again."""
