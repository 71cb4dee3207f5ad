"""Source text in the forms that facts keep: on one line, cut short, blanked, or as a digest."""

import re
from _blake2 import blake2b  # what `hashlib` gives, after milliseconds of loading OpenSSL

MAX_VALUE = 80
_MAX_DECORATOR = 80
_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

# Not the `<` of a comparison or a shift, which has a space between it and its operand.
_WRAPPED_TYPE_LIST = re.compile(r"(?<![\w)] )(?<!<)<\n|(?<=async )<\n")


def one_line(text: str) -> str:
    """With no trace of how the text was wrapped."""
    if "\n" not in text and "\t" not in text and "  " not in text:
        return text.strip()
    if "<" in text:
        text = _with_type_lists_joined(text)
    return " ".join(text.split()).replace("( ", "(").replace(", )", ")").replace(" )", ")")


def _with_type_lists_joined(text: str) -> str:
    lines = filter(None, map(str.strip, text.split("\n")))
    text, wrapped_lists = _WRAPPED_TYPE_LIST.subn("<", "\n".join(lines))
    return text.replace(",\n>", ">").replace("\n>", ">") if wrapped_lists else text


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def short_decorator(decorator: str) -> str:
    """A decorator's arguments can be whole tables of test cases, so only short ones are kept."""
    return decorator if len(decorator) <= _MAX_DECORATOR else without_arguments(decorator)


def without_arguments(decorator: str) -> str:
    name, parenthesis, _ = decorator.partition("(")
    closer = "]" if decorator.endswith("]") else ""
    return f"{name}(…){closer}" if parenthesis else decorator


def blank(text: bytearray, start: int, end: int) -> None:
    """Overwrite a stretch with spaces, so that every offset and line stays where it was."""
    text[start:end] = text[start:end].translate(_TO_SPACES)


def digest(code: bytes) -> str:
    """The same for code that differs only in whitespace."""
    return blake2b(code.translate(None, b" \t\n"), digest_size=6).hexdigest()
