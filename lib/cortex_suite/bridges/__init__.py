"""A file's facts to the HTTP halves in it, a module per framework, and their join. No SQL."""

from ..languages import family_of
from ..languages.facts import Facts
from . import express, fetch, flask
from .halves import Half

FRAMEWORKS = (flask, express, fetch)


def halves_of(facts: Facts) -> list[Half]:
    family = family_of(facts.language)
    found = [half for each in FRAMEWORKS if family == each.FAMILY for half in each.halves(facts)]
    return sorted(found, key=lambda half: half.line)
