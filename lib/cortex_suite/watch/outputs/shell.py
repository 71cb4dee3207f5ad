"""Splits a command line into simple commands. It sees every command, so it uses no pattern."""

LONGEST_COMMAND = 20_000
NESTING = {"(": 1, "{": 1, "do": 1, ")": -1, "}": -1, "done": -1}
OPERATORS = ("&&", "||", "|&", "|", ";", "&", "\n", "(", ")")


class Step:
    def __init__(self, words: list[str], then: str, *, grouped: bool) -> None:
        self.words = words  # unquoted; a redirection is a word like any other
        self.then = then  # the operator that follows; ";" for a line's end
        self.grouped = grouped  # with others, whose output a pipe further on may take together


def steps(command: str) -> list[Step]:
    text = _without_documents(command[:LONGEST_COMMAND].replace("\\\n", " ")) + "\n"
    found: list[Step] = []
    words: list[str] = []
    depth = 0
    at = 0
    while at < len(text):
        operator = _operator(text, at)
        if operator:
            then = {"\n": ";", "(": ";", ")": ";", "|&": "|"}.get(operator, operator)
            if words:
                found.append(Step(words, then, grouped=depth > 0))
            elif found and then != ";":  # after a closing parenthesis
                found[-1].then = then
            words = []
            depth += NESTING.get(operator, 0)
            at += len(operator)
        elif text[at].isspace():
            at += 1
        elif text[at] == "#":
            at = text.index("\n", at)
        else:
            word, at = _word(text, at)
            words.append(word)
            depth += NESTING.get(word, 0)
    return found


def _operator(text: str, at: int) -> str:
    in_redirection = text.startswith("&>", at) or (at > 0 and text.startswith(">&", at - 1))
    if in_redirection or not text.startswith(OPERATORS, at):
        return ""
    return next(operator for operator in OPERATORS if text.startswith(operator, at))


def _word(text: str, at: int) -> tuple[str, int]:
    """The word that starts here, and where it ends. A substitution is a part of its word."""
    word = ""
    while not (text[at].isspace() or _operator(text, at)):
        substitution = text.startswith("$(", at)
        end = -1
        if substitution or text[at] in "'\"`":
            end = text.find(")" if substitution else text[at], at + 1)
        if end >= 0:
            word += text[at : end + 1] if substitution else text[at + 1 : end]
            at = end + 1
        else:
            word += text[at]
            at += 1
    return word, at


def _without_documents(command: str) -> str:
    """Leaves out the bodies of here-documents: they are data, whatever they look like."""
    kept = []
    terminator = ""
    for line in command.split("\n"):
        if not terminator:
            kept.append(line)
            after = line.replace("<<<", "").partition("<<")[2].lstrip("-").split()
            terminator = after[0].strip("'\"\\;") if after else ""
        elif line.strip() == terminator:
            terminator = ""
    return "\n".join(kept)
