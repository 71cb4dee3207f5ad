"""The user's own sentences in a prompt, and phrases to look for in them. Nothing here is compiled.

A phrase is a row of slots, such as `^ that|this is [not] WRONG ... $`:

    a|b     either word               [a|b]   either word, or none
    NAME    any word of that class    *       any one word
    ...     a few words, or none      ^ $     the start and the end of a clause
    !a|b    the next word is neither of these

Words are in lower case, contractions are spelled out, and a stressed `DID` reads `emphatically did`.
Fillers, such as `just`, may stand between slots.
"""

_READ_CHARS = 1200  # of each end of a prompt: people speak before and after what they paste
_GAP_WORDS = 7
_PASTED_LINE_STARTS = (">", "    ", "\t", "$ ", "#", "//", "--", "+ ", "[", "{", "<", "at ", "E ", "@@", "|")
_LOG_LEVELS = ("ERROR", "WARN", "INFO", "DEBUG", "FATAL", "FAIL", "Error:", "error:", "Exception", "warning:")
_LOG_LEVEL_COLUMNS = 48
_QUOTATION = "«quotation»"  # stands in for one
_CODE = "«code»"
_STRESSED = frozenset({"DID", "DO", "DOES", "IS", "ARE", "WAS", "NOT", "CAN", "HAS", "HAVE"})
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
    "youre": "you are",
    "ur": "you are",
    "youve": "you have",
    "im": "i am",
    "ive": "i have",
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
    return _replace_spans(text, '"', _QUOTATION)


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

    def __init__(self, text: str, classes: dict[str, str]) -> None:
        self._sentences = [sentence for line in text.split("\n") for sentence in _sentences(line)]
        self._classes = classes
        self._vocabulary = {word for sentence in self._sentences for word in sentence}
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
            is_barred = fits or word in _FILLERS or ("$" in slot and word in _BOUNDS)
            return [] if is_barred else [0]
        widths = [1] if fits else []
        return [*widths, 0] if slot[0] == "[" else widths
