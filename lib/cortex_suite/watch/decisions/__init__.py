"""Decisions as they are made: in the user's turns, in the agent's commitments and in commit messages."""
