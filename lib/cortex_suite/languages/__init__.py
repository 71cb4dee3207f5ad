"""Bytes to facts: a module per language, named in one table. Nothing here knows of SQL or the disk.

A hook imports a language to read one file, so a pattern that few files need stays a string until it is used.
"""

# File suffix -> (language, the module that reads it).
SUFFIXES: dict[str, tuple[str, str]] = {
    **dict.fromkeys([".rs"], ("rust", "rust")),
    **dict.fromkeys([".py", ".pyi", ".pyw"], ("python", "python")),
    **dict.fromkeys([".ts", ".tsx", ".mts", ".cts"], ("typescript", "javascript")),
    **dict.fromkeys([".js", ".jsx", ".mjs", ".cjs"], ("javascript", "javascript")),
    **dict.fromkeys([".vue", ".svelte"], ("javascript", "components")),
    **dict.fromkeys([".go"], ("go", "go")),
    **dict.fromkeys([".java"], ("java", "java")),
    **dict.fromkeys([".cs"], ("csharp", "csharp")),
    **dict.fromkeys([".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx"], ("cpp", "cpp")),
    **dict.fromkeys([".inl", ".ipp", ".tpp"], ("cpp", "cpp")),
    **dict.fromkeys([".rb", ".rake"], ("ruby", "ruby")),
    **dict.fromkeys([".php"], ("php", "php")),
}

LANGUAGES = tuple(dict.fromkeys(language for language, _ in SUFFIXES.values()))

# Source that we do not read, counted so that an empty answer is not taken for "none".
_OF_ANY_SOURCE = """.kt .swift .scala .dart .lua .ex .erl .m .mm .zig .hs .clj .fs .vb
.pl .r .jl .groovy .ml .cu .pyx .astro"""
OTHER_SUFFIXES = frozenset(_OF_ANY_SOURCE.split()).difference(SUFFIXES)


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_of(path: str) -> str | None:
    known = SUFFIXES.get(suffix_of(path))
    return known[0] if known else None


def family_of(language: str) -> str:
    """Languages of one family can name each other's items."""
    return "javascript" if language == "typescript" else language
