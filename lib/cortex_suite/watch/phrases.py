"""The user's own sentences in a prompt, and phrases to look for in them. Nothing here is compiled.

A phrase is a row of slots, such as `^ that|this is [not] WRONG ... $`:

    a|b     either word               [a|b]   either word, or none
    NAME    any word of that class    *       any one word
    ...     a few words, or none      ^ $     the start and the end of a clause
    !a|b    the next word, if there is one, is neither of these

Words are in lower case and contractions are spelled out. Fillers, such as `just`, may stand between slots.
"""

_READ_CHARS = 1200  # of each end of a prompt: people speak before and after what they paste
_GAP_WORDS = 7
_PASTED_LINE_STARTS = (">", "    ", "\t", "$ ", "#", "//", "--", "+ ", "[", "{", "<", "at ", "E ", "@@", "|")
_LOG_LEVELS = ("ERROR", "WARN", "INFO", "DEBUG", "FATAL", "FAIL", "Error:", "error:", "Exception", "warning:")
_LOG_LEVEL_COLUMNS = 48
_QUOTATION_MARKS = ("`", '"')
_QUOTED = "…"  # stands in for a quotation
_PLAIN_MARKS = str.maketrans({"\u2019": "'", "“": '"', "”": '"', "—": " , ", "\u2013": " , ", "*": None})
_CLAUSE_ENDS = (",", ";", ":", "-")
_SENTENCE_ENDS = (".", "!", "?")
_BOUNDS = frozenset({",", "?", "."})
_CONTRACTIONS = {"n't": "not", "'re": "are", "'ve": "have", "'m": "am", "'ll": "will", "'d": "would"}
_SPELLED_OUT = {
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **{
        f"{verb}nt": f"{verb} not"
        for verb in ("do", "does", "did", "is", "was", "are", "has", "have", "could")
    },
    **{
        f"{word}{ending}": f"{word} is"
        for word in ("it", "that", "there", "what", "where", "here", "who")
        for ending in ("'s", "s")
    },
    **{"youre": "you are", "ur": "you are", "youve": "you have", "im": "i am", "ive": "i have", "u": "you"},
}
_FILLERS = frozenset(
    """absolutely actually again ah all already also and basically but certainly clearly completely
    definitely entirely even exactly flat genuinely hm hmm honestly huh just literally lol obviously oh ok
    okay plain pretty quite really seriously simply so still totally truly uh um umm very wait well
    yeah""".split()  # noqa: SIM905
)

Sentence = list[str]  # words, a comma between clauses, and a full stop or a question mark at the end


def own_sentences(prompt: str) -> list[Sentence]:
    """What the user says, without code, logs and quotations."""
    text = "\n".join(prompt.split("```")[::2])
    if len(text) > 2 * _READ_CHARS:
        text = text[:_READ_CHARS] + "\n" + text[-_READ_CHARS:].partition("\n")[2]
    lines = text.strip().translate(_PLAIN_MARKS).split("\n")
    text = "\n".join(line for line in lines if not _is_pasted(line))
    for mark in _QUOTATION_MARKS:
        pieces = text.split(mark)
        if len(pieces) % 2:  # else one of them is no quotation mark, as in 5"
            text = _QUOTED.join(pieces[::2])
    return [sentence for line in text.lower().split("\n") for sentence in _sentences(line)]


def _is_pasted(line: str) -> bool:
    start = line[:_LOG_LEVEL_COLUMNS]
    is_logged = any(level in start for level in _LOG_LEVELS) and not start.partition(" ")[0].isalpha()
    return is_logged or line.startswith(_PASTED_LINE_STARTS + _LOG_LEVELS) or line.endswith((";", "{"))


def _sentences(line: str) -> list[Sentence]:
    sentences: list[Sentence] = [[]]
    for written in line.split():
        sentences[-1] += _spelled_out(written.strip(".,;:!?()'-"))
        if written.endswith(_SENTENCE_ENDS):
            sentences[-1].append("?" if "?" in written else ".")
            sentences.append([])
        elif written.endswith(_CLAUSE_ENDS):
            sentences[-1].append(",")
    sentences[-1].append(".")
    return [sentence for sentence in sentences if len(sentence) > 1]


def _spelled_out(word: str) -> list[str]:
    if word in _SPELLED_OUT:
        return _SPELLED_OUT[word].split()
    for ending, meaning in _CONTRACTIONS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), meaning]
    return word.split()


class Finder:
    """Looks for phrases in the sentences of one prompt."""

    def __init__(self, sentences: list[Sentence], classes: dict[str, str]) -> None:
        self._sentences = sentences
        self._classes = classes
        self._vocabulary = {word for sentence in sentences for word in sentence}
        self._fitting: dict[str, set[str]] = {}

    def places(self, phrase: str) -> list[tuple[Sentence, int, int]]:
        """Each sentence that has the phrase, with where it starts and ends there."""
        slots = phrase.split()
        if not all(self._fit(slot) for slot in slots if slot[0].isalpha()):
            return []
        return [
            (sentence, start, end)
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
        can_skip = sentence[at] in _FILLERS and not is_first
        return self._end(slots, sentence, at + 1) if can_skip else 0

    def _widths(self, slot: str, sentence: Sentence, at: int) -> list[int]:
        """How many words the slot can take here."""
        word = sentence[at]
        if slot == "...":
            return list(range(min(_GAP_WORDS + 1, len(sentence) - at)))
        if slot == "*":
            return [] if word in _BOUNDS else [1]
        if slot == "^":
            return [0] if at == 0 or sentence[at - 1] == "," or word == "but" else []
        if slot == "$":
            return [0] if word in _BOUNDS else []
        fits = word in self._fit(slot)
        if slot[0] == "!":
            return [] if fits or word in _FILLERS else [0]
        widths = [1] if fits else []
        return [*widths, 0] if slot[0] == "[" else widths
