"""What each language's tools print, as tables. Every family is tried on every output: a script may run any."""

from . import dotnet, go, java, javascript, native, php, python, ruby, runners, rust

_FAMILIES = (rust, python, javascript, go, java, dotnet, native, ruby, php, runners)
RESULTS = [row for family in _FAMILIES for row in family.RESULTS]
REPORTS = [row for family in _FAMILIES for row in family.REPORTS]
