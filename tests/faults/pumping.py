"""Looks for a text on which a regular expression takes more than linear time.

Each repetition in its parse tree gives a text that leads up to it and a text that it repeats. Those are
pumped, and a pattern is slow if its CPU time grows faster than their length.
"""

import re
import signal
import time
from functools import cache
from re import _compiler, _parser
from re import _constants as op

_ALPHABET = "a 0A./\n_-\"'(<[{:,=*\\#$@`\t;)>]}|!é"
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
_NAMED = (op.LITERAL, op.RANGE)
_GROWTH = 8
# By degree: the length of a first glance, the time that makes a text suspect, and the length to grow from.
_TRIALS = {1: (1000, 0.0003, 4000), 2: (300, 0.002, 150)}
_GIVE_UP_SECONDS = 2


class _TooLong(Exception):
    pass


def slow_text(pattern, method, degree=1, breadth=2):
    """The start, the repeated part and the end of a text whose time grows faster than its length to this
    degree. `breadth` characters are tried for each class."""
    pumps = _Pumps(pattern, breadth).found
    previous = signal.signal(signal.SIGVTALRM, _give_up)
    try:
        return next((each for each in pumps if _is_slow(pattern, method, degree, *each)), None)
    finally:
        signal.signal(signal.SIGVTALRM, previous)


def _is_slow(pattern, method, degree, start, repeated, end):
    def seconds(length):
        text = start + repeated * (length // len(repeated) + 1) + end
        return _seconds(pattern, method, text.encode() if isinstance(pattern.pattern, bytes) else text)

    glance, suspect_seconds, short = _TRIALS[degree]
    if seconds(glance) < suspect_seconds:
        return False
    # One degree more is eight times the growth, and the line is midway. Noise must cross it three times.
    allowed = _GROWTH ** (degree + 0.5)
    return all(seconds(short * _GROWTH) >= min(_GIVE_UP_SECONDS, allowed * seconds(short)) for _ in range(3))


def _seconds(pattern, method, text):
    started = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _GIVE_UP_SECONDS)
        getattr(pattern, method)(text)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _TooLong:
        return _GIVE_UP_SECONDS
    return time.thread_time() - started


def _give_up(*_):
    raise _TooLong


class _Pumps:
    def __init__(self, pattern, breadth):
        self.flags, self.breadth, self.found = pattern.flags, breadth, {}
        self._walk(_parser.parse(pattern.pattern, pattern.flags), "")

    def _walk(self, nodes, start):
        """Notes the pumps of a sequence, and returns some texts that it matches."""
        before, others = "", []
        for kind, value in nodes:
            first, *rest = self._texts(kind, value, start + before) or [""]
            others = [each + first for each in others] + [before + each for each in rest]
            before += first
        return [before, *others[: self.breadth * 2]]

    def _texts(self, kind, value, start):
        if kind is op.LITERAL:
            return [chr(value)]
        if kind in (op.IN, op.ANY, op.NOT_LITERAL):
            members = _members(kind, tuple(value) if kind is op.IN else value, self.flags & re.DOTALL)
            return list(
                dict.fromkeys(members[: self.breadth] + [each for each in start[-1:] if each in members])
            )
        if kind is op.BRANCH:
            return [text for each in value[1] for text in self._walk(each, start)]
        if kind in (op.SUBPATTERN, op.ATOMIC_GROUP):
            return self._walk(value[-1] if kind is op.SUBPATTERN else value, start)
        if kind in (op.ASSERT, op.ASSERT_NOT):
            texts = self._walk(value[1], start)
            return texts if kind is op.ASSERT and value[0] < 0 else []
        if kind in _REPEATS:
            least, most, body = value
            texts = self._walk(body, start)
            for text in texts if most is op.MAXREPEAT else ():
                self._note(start, text)
            return [texts[0] * least, *(each * max(least, 1) for each in texts)]
        return []

    def _note(self, start, text):
        for pump in (
            (start, text, "\0"),
            (start, text, "\n\0"),
            (
                start,
                "\\" + start[-1:],
                "\0",
            ),  # an escaped quote, which a later search may take for an opening
            ("", start + text, "\0"),
            ("", f"{start}{text} ", "\0"),
            ("", f"{start}{text}\n", "\0"),
            (start, start[-3:] + text, "\0"),
            (start, start[len(start) // 2 :] + text, "\0"),
        ):
            if pump[1]:
                self.found[pump] = None


@cache
def _members(kind, value, flags):
    state = _parser.State()
    one = _compiler.compile(_parser.SubPattern(state, [(kind, value)]), flags | re.UNICODE)
    own = (
        [chr(each if name is op.LITERAL else each[0]) for name, each in value if name in _NAMED]
        if kind is op.IN
        else []
    )
    return [each for each in dict.fromkeys([*_ALPHABET, *own]) if one.match(each)]
