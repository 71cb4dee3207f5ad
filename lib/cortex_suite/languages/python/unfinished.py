"""Mending Python: the lines that the interpreter cannot parse are replaced with ones that it can."""

import warnings

_MENDED_LINES = 8


def without_broken_lines(source: bytes) -> bytes:
    lines = source.split(b"\n")
    for _ in range(_MENDED_LINES):
        blamed = blamed_line(b"\n".join(lines))
        if blamed is None or blamed > len(lines):
            break
        line = lines[blamed - 1]
        indent = line[: len(line) - len(line.lstrip())]
        lines[blamed - 1] = indent + (b"if 1:" if line.rstrip().endswith(b":") else b"pass")
    return b"\n".join(lines)


def blamed_line(source: bytes) -> int | None:
    """The interpreter's own parser knows where a bracket was left open, which the grammar does not."""
    import ast  # few files need it, and a hook would feel it

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        return error.lineno or None
    except (ValueError, RecursionError, MemoryError):  # null bytes, or nesting beyond its limits
        pass
    return None
