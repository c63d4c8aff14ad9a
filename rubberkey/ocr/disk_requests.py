"""Finds a program's request for another disk. Only its words tell."""

import re
from typing import NamedTuple

_NUMBERS = {
    word: number
    for words in ("123456789", "abcd", ("one", "two", "three", "four"))
    for number, word in enumerate(words, 1)
}
_NAMED = re.compile(rf"\b(side|dis[kc]) *({'|'.join(_NUMBERS)})\b")
_VERB = re.compile(r"\b(insert|change|swap|put|turn|flip)\b")
_OTHER = re.compile(
    r"\b(flip|change|swap|turn over)\s+(the\s+|your\s+)?dis[kc]|\bturn\s+(the\s+|your\s+)?dis[kc]\s+over\b"
)
_FOR_LATER = re.compile(r"\b(when|if|until)\s+(you\s+are\s+)?(asked|prompted|told|requested|instructed)\b")
_REACH = 60  # characters after the verb


class Request(NamedTuple):
    """What is asked for, by number from 1. With neither, it is the next."""

    disk: int | None = None
    side: int | None = None


def request_in(text: str) -> Request | None:
    """The last on a screen, as earlier ones may not have scrolled away. Instructions are none."""
    text = " ".join(text.lower().split())
    if _FOR_LATER.search(text):
        return None
    for verb in reversed([*_VERB.finditer(text)]):
        named = _NAMED.findall(text[verb.end() :][:_REACH])
        if numbers := {kind == "side": _NUMBERS[word] for kind, word in reversed(named)}:
            return Request(numbers.get(False), numbers.get(True))
        if _OTHER.match(text, verb.start()):
            return Request()
    return None
