"""A body as the store holds it: text, or a packed blob. Reading text imports nothing, for the hook's sake.

A blob is the text's checksum, its first characters as they are, a separator, and the rest through zlib.
"""

DAMAGED = "[damaged: the rest of this text cannot be read. Run `cortex heal`.]"
QUOTED = "[damaged]"
DECODE_ERROR, INVALID_CHECKSUM = "decode_error", "invalid_checksum"
# The text of the revision `r`, on a connection that has `text_of`.
TEXT_SQL = "iif(typeof(r.body) = 'blob', text_of(r.body), r.body)"
_CHECKSUM_BYTES = 12
_SEPARATOR = b"\xff"  # which UTF-8 never holds


class Damage(Exception):
    """Its argument is DECODE_ERROR or INVALID_CHECKSUM."""


def text_of(stored: str | bytes) -> str:
    """A damaged body reads as its preview, followed by a mark."""
    try:
        return verified(stored)
    except Damage:
        assert isinstance(stored, bytes)
        preview, separator, _ = stored[_CHECKSUM_BYTES:].partition(_SEPARATOR)
        return f"{preview.decode('utf-8', 'replace') if separator else ''}… {DAMAGED}"


def is_damaged(text: str) -> bool:
    """Whether it is what `text_of` gives for a damaged body."""
    return text.endswith(DAMAGED)


def verified(stored: str | bytes) -> str:
    if isinstance(stored, str):
        return stored
    import zlib

    preview, _, payload = stored[_CHECKSUM_BYTES:].partition(_SEPARATOR)
    decompressor = zlib.decompressobj(zdict=preview)
    try:
        text = (preview + decompressor.decompress(payload)).decode()
    except (zlib.error, UnicodeDecodeError):
        raise Damage(DECODE_ERROR) from None
    if not decompressor.eof:
        raise Damage(DECODE_ERROR)
    if not was_packed_from(stored, text):
        raise Damage(INVALID_CHECKSUM)
    return text


def flaw_of(stored: str | bytes) -> str | None:
    try:
        verified(stored)
    except Damage as damage:
        return str(damage)
    return None


def packed(text: str, preview_chars: int, level: int) -> bytes:
    import zlib

    preview, rest = text[:preview_chars].encode(), text[preview_chars:].encode()
    compressor = zlib.compressobj(level, zdict=preview)
    return _checksum(text) + preview + _SEPARATOR + compressor.compress(rest) + compressor.flush()


def was_packed_from(stored: bytes, text: str) -> bool:
    return stored.startswith(_checksum(text))


def _checksum(text: str) -> bytes:
    from hashlib import sha256

    return sha256(text.encode()).digest()[:_CHECKSUM_BYTES]
