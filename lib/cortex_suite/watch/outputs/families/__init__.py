"""What each language's tools print, as tables. All are tried on any output: a script may run anything."""

from . import dotnet, go, java, javascript, native, php, python, ruby, runners, rust

_FAMILIES = (rust, python, javascript, go, java, dotnet, native, ruby, php, runners)
RESULTS = [row for family in _FAMILIES for row in family.RESULTS]
REPORTS = [row for family in _FAMILIES for row in family.REPORTS]
