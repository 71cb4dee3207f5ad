"""Small aids for the rules that read text."""

import re


def any_of(*spellings: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Lets a rule list its spellings one to a line."""
    return re.compile("|".join(spellings), re.IGNORECASE if ignore_case else re.NOFLAG)


def blanked(found: re.Match[str]) -> str:
    """What to put in place of a match, so that the lines after it keep their numbers."""
    return " " + "\n" * found[0].count("\n")
