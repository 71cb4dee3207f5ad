"""Which bodies are worth packing."""

from dataclasses import dataclass

from ...core import environment
from . import bodies

_PREFIX = "CORTEXA_MEM_COMPACT_"
_BEST_BROTLI_QUALITY, _BEST_ZLIB_LEVEL = 11, 9


@dataclass(frozen=True)
class Policy:
    min_chars: int
    min_win_ratio: float
    preview_chars: int
    level: int

    @classmethod
    def configured(cls) -> "Policy":
        quality = environment.integer(f"{_PREFIX}BROTLI_QUALITY", 5, 0, _BEST_BROTLI_QUALITY)
        return cls(
            environment.integer(f"{_PREFIX}MIN_CHARS", 256),
            environment.number(f"{_PREFIX}MIN_WIN_RATIO", 0.92, 0, 1),
            environment.integer(f"{_PREFIX}PREVIEW_CHARS", 320, 0),
            min(quality + 1, _BEST_ZLIB_LEVEL),  # Brotli's 0 is the quickest, and zlib's does nothing
        )

    def stored(self, text: str) -> str | bytes:
        if len(text) < self.min_chars:
            return text
        blob = bodies.packed(text, self.preview_chars, self.level)
        return blob if len(blob) <= len(text.encode()) * self.min_win_ratio else text
