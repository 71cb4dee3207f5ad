"""The user's own sentences in a prompt, and phrases to look for in them. Nothing here is compiled.

A phrase is a row of slots, such as `^ that|this is [not] WRONG ... $`:

    a|b     either word               [a|b]   either word, or none
    NAME    any word of that class    *       any one word
    ...     a few words, or none      ^ $     the start and the end of a clause
    !a|b    the next word is neither of these

Words are in lower case, contractions are spelled out, and a stressed `DID` reads `emphatically did`.
Fillers, such as `just`, may stand between slots. `«quotation»` and `«code»` stand for those, and
`«answered»` follows a question that the user goes on to answer.
"""

from itertools import pairwise

_READ_CHARS = 1200  # of each end of a prompt: people speak before and after what they paste
_GAP_WORDS = 7
_MOST_FILLERS = 3  # in a row, so that the ways to fill a phrase stay few
_PASTED_LINE_STARTS = (">", "    ", "\t", "$ ", "#", "//", "--", "+ ", "[", "{", "<", "at ", "E ", "@@", "|")
_LOG_LEVELS = ("ERROR", "WARN", "INFO", "DEBUG", "FATAL", "FAIL", "Error:", "error:", "Exception", "warning:")
_LOG_LEVEL_COLUMNS = 48
_FREE_SLOT_STARTS = "[!*.^$"  # such a slot needs no particular word
_QUOTATION = "«quotation»"  # stands in for one
_ANSWERED = "«answered»"  # after a question that a statement follows
_CODE = "«code»"
_STRESSED = frozenset({"DID", "DO", "DOES", "IS", "ARE", "WAS", "NOT", "CAN", "HAS", "HAVE"})
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("—\u2013", " , ")
    | {"*": ""}
)
_ELISIONS = frozenset({"'cause", "'cos", "'em", "'til", "'till", "'tis", "'bout"})
_CLAUSE_ENDS = (",", ";", ":", "-")
_SENTENCE_ENDS = (".", "!", "?")
_BOUNDS = frozenset({",", "?", "."})
_CONTRACTIONS = {"n't": "not", "'re": "are", "'ve": "have", "'m": "am", "'ll": "will", "'d": "would"}
_AUXILIARIES = ("do", "does", "did", "is", "was", "are", "were", "has", "have", "could", "would", "should")
_SPELLED_OUT = {
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **{f"{verb}nt": f"{verb} not" for verb in _AUXILIARIES},
    **{
        f"{word}{ending}": f"{word} is"
        for word in ("it", "that", "there", "what", "where", "here", "who")
        for ending in ("'s", "s")
    },
    "youre": "you are",
    "ur": "you are",
    "youve": "you have",
    "im": "i am",
    "ive": "i have",
    "weve": "we have",
    "theyre": "they are",
    "u": "you",
}
_FILLERS = frozenset(
    """absolutely actually again ah all already also and basically but certainly clearly completely
    definitely emphatically entirely even exactly flat genuinely hm hmm honestly just literally lol
    obviously oh ok okay plain pretty quite really seriously simply so still totally truly uh um umm very wait
    well yeah""".split()  # noqa: SIM905
)

Sentence = list[str]  # words, a comma between clauses, and a full stop or a question mark at the end


def own_words(prompt: str) -> str:
    """What the user says, without code and logs."""
    text = "\n".join(prompt.split("```")[::2])
    if len(text) > 2 * _READ_CHARS:
        text = text[:_READ_CHARS] + "\n" + text[-_READ_CHARS:].partition("\n")[2]
    lines = text.strip().translate(_PLAIN_MARKS).split("\n")
    return _replace_spans("\n".join(line for line in lines if not _is_pasted(line)), "`", _CODE)


def without_quotations(text: str) -> str:
    lines = _replace_spans(text, '"', _QUOTATION).split("\n")
    return "\n".join(_without_quoted_words(_without_quoted_words(line, '"'), "'") for line in lines)


def _without_quoted_words(line: str, mark: str) -> str:
    """For a mark that has other uses: it quotes only from the start of one word to the end of another."""
    kept, opened = list[str](), None
    for written in line.split():
        word = written.lstrip("([").rstrip(".,;:!?)]")
        if opened is None and word.startswith(mark) and word.lower() not in _ELISIONS:
            opened, word = len(kept), word[1:]
        kept.append(written)
        if opened is not None and word.endswith(mark):
            kept[opened:], opened = [_QUOTATION + written.rpartition(mark)[2]], None
    return " ".join(kept)


def _replace_spans(text: str, mark: str, stand_in: str) -> str:
    pieces = text.split(mark)
    is_paired = len(pieces) % 2 == 1  # a lone mark, as in 5", opens nothing
    return stand_in.join(pieces[::2]) if is_paired else text


def _is_pasted(line: str) -> bool:
    start = line[:_LOG_LEVEL_COLUMNS]
    is_logged = any(level in start for level in _LOG_LEVELS) and not start.partition(" ")[0].isalpha()
    return is_logged or line.startswith(_PASTED_LINE_STARTS + _LOG_LEVELS) or line.endswith((";", "{"))


def _sentences(line: str) -> list[Sentence]:
    sentences: list[Sentence] = [[]]
    for written in line.split():
        word = written.strip(".,;:!?()'\"-")
        if word in _STRESSED and not line.isupper():
            sentences[-1].append("emphatically")
        sentences[-1] += _spelled_out(word.lower())
        if written.endswith(_SENTENCE_ENDS):
            sentences[-1].append("?" if "?" in written else ".")
            sentences.append([])
        elif written.endswith(_CLAUSE_ENDS):
            sentences[-1].append(",")
    sentences[-1].append(".")
    spoken = [sentence for sentence in sentences if len(sentence) > 1]
    for sentence, following in pairwise(spoken):
        if sentence[-1] == "?" and following[-1] == ".":
            sentence.append(_ANSWERED)
    return spoken


def _spelled_out(word: str) -> list[str]:
    if word in _SPELLED_OUT:
        return _SPELLED_OUT[word].split()
    for ending, meaning in _CONTRACTIONS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), meaning]
    return word.split()


class Place:
    """Where a phrase stands."""

    def __init__(self, sentence: Sentence, start: int, end: int) -> None:
        self._sentence, self._start, self._end = sentence, start, end

    def words(self) -> str:
        return " ".join(self._sentence[self._start : self._end])

    def overlaps(self, other: "Place") -> bool:
        return self._sentence is other._sentence and self._start < other._end and other._start < self._end

    def follows(self, other: "Place") -> bool:
        """In the same sentence."""
        return self._sentence is other._sentence and other._end <= self._start


class Finder:
    """Looks for phrases in the sentences of one prompt."""

    def __init__(self, text: str, classes: dict[str, str]) -> None:
        self._sentences = [sentence for line in text.split("\n") for sentence in _sentences(line)]
        self._classes = classes
        self._vocabulary = {word for sentence in self._sentences for word in sentence}
        self._fitting: dict[str, set[str]] = {}

    def places(self, phrase: str) -> list[Place]:
        slots = phrase.split()
        if not all(self._fit(slot) for slot in slots if slot[0] not in _FREE_SLOT_STARTS):
            return []
        return [
            Place(sentence, start, end)
            for sentence in self._sentences
            for start in range(len(sentence))
            if (end := self._end(slots, sentence, start, is_first=True))
        ]

    def _fit(self, slot: str) -> set[str]:
        """The words of the prompt that can fill the slot."""
        if slot not in self._fitting:
            choices = slot.strip("[]!").split("|")
            wanted = " ".join(self._classes.get(choice, choice) for choice in choices)
            self._fitting[slot] = self._vocabulary.intersection(wanted.split())
        return self._fitting[slot]

    def _end(self, slots: list[str], sentence: Sentence, at: int, *, is_first: bool = False) -> int:
        """Where the slots end if they are filled from `at` on, or 0 if they cannot be."""
        if not slots:
            return at
        if at == len(sentence):
            return 0
        for width in self._widths(slots[0], sentence, at):
            if end := self._end(slots[1:], sentence, at + width):
                return end
        is_endless = _FILLERS.issuperset(sentence[at : at + _MOST_FILLERS + 1])
        can_skip = sentence[at] in _FILLERS and not is_first and not is_endless
        return self._end(slots, sentence, at + 1) if can_skip else 0

    def _widths(self, slot: str, sentence: Sentence, at: int) -> list[int]:
        """How many words the slot can take here."""
        word = sentence[at]
        if slot == "...":
            return list(range(min(_GAP_WORDS + 1, len(sentence) - at)))
        if slot == "^":
            return [0] if at == 0 or sentence[at - 1] == "," or word == "but" else []
        if slot == "$":
            return [0] if word in _BOUNDS else []
        fits = word not in _BOUNDS if slot in ("*", "[*]") else word in self._fit(slot)
        if slot[0] == "!":
            is_barred = fits or word in _FILLERS or ("$" in slot and word in _BOUNDS)
            return [] if is_barred else [0]
        widths = [1] if fits else []
        return [*widths, 0] if slot[0] == "[" else widths
