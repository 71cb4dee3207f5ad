"""Small random changes to a valid input, which reach further into a parser than noise does."""

_PIECES = (
    *"\0\n\r\t \"'`\\/[](){}<>*?#:,=|-.$^é²٣İß\u2028\ufeff\ud800",
    *("---\n", "```", "\r\n", "**/", "..", "-1", "1e999", "9" * 5000, "[" * 2000, "{" * 2000, "(" * 2000),
)
_VALUES = (
    None,
    True,
    0,
    -1,
    10**30,
    1.5,
    float("inf"),
    "",
    "\0",
    "\ud800",
    "[" * 2000,
    [],
    [None],
    [[]],
    {},
    {"": {}},
)


def text(chance, given):
    for _ in range(chance.randint(1, 4)):
        start, elsewhere = chance.randint(0, len(given)), chance.randint(0, len(given))
        end = start + chance.choice((0, 0, 1, 3, 20))
        piece = chance.choice(("", chance.choice(_PIECES), chance.choice(_PIECES), given[elsewhere:][:30]))
        given = given[:start] + piece + given[end:]
    return given


def data(chance, given):
    """Of bytes."""
    changed = text(chance, given.decode("latin-1")).encode("latin-1", "replace")
    at = chance.randint(0, len(changed))
    return changed[:at] + chance.randbytes(chance.randint(0, 1)) + changed[at + chance.randint(0, 1) :]


def value(chance, given):
    """Of JSON: one member, at any depth, is dropped, garbled or given another type."""
    if given and isinstance(given, dict | list) and chance.random() < 0.9:
        changed = given.copy()
        key = chance.choice(list(given) if isinstance(given, dict) else range(len(given)))
        if chance.random() < 0.1:
            del changed[key]
        else:
            changed[key] = value(chance, given[key])
        return changed
    if isinstance(given, str) and chance.random() < 0.5:
        return text(chance, given)
    return chance.choice(_VALUES)
