"""Failures that we expect. Their message names the cause and the fix, and is all that the user sees."""


class Failure(Exception):
    exit_code = 1


class Misuse(Failure):
    """The request itself is wrong: an unknown tool, a missing argument."""

    exit_code = 2
