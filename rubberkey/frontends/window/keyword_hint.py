"""A hint for one who spells out a keyword at the K cursor, where its first letter already gives one."""

from rubberkey.frontends.window.views.legends import ROWS
from rubberkey.machine.machine import Machine
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.basic.tokens import CODES

_K_CUR = 0x5C5B
_LONGEST = 12
_OTHER_COMMANDS = "BEEP BRIGHT CIRCLE DATA FLASH INK INVERSE MERGE OUT OVER PAPER READ RESTORE STOP VERIFY"


def _advice() -> dict[bytes, str]:
    """By what the edit line ends in once the word has been typed."""
    legends = [key for row in ROWS for key in row]
    first = {key.key: CODES[key.keyword] for key in legends if key.keyword}
    advice = {}
    for key in legends:
        name = key.key.upper()
        ways = {
            key.keyword: f"{name} alone gives it",
            key.symbol: f"Ctrl+{name} gives it",
            key.above: f"Tab and then {name} gives it",
            key.below: f"Tab and then Ctrl+{name} gives it",
        }
        for word, how in ways.items():
            # IF would look just like INPUT f.
            if len(word) > 2 and (word == key.keyword or word in _OTHER_COMMANDS.split()):
                letters = word.lower().replace(" ", "")
                typed = bytes([first[letters[0]]]) + letters[1:].encode()
                advice[typed] = f"{word} is not spelt out in 48K BASIC: {how}. F1 shows every keyword"
    return advice


_ADVICE = _advice()


def hint(machine: Machine) -> str | None:
    start, cursor = machine.word(E_LINE), machine.word(_K_CUR)
    length = min(cursor - start, _LONGEST)
    if length < 3 or not machine.in_48_basic:
        return None
    line = machine.read(cursor - length, length).lower().replace(b" ", b"")
    return next(filter(None, (_ADVICE.get(line[at:]) for at in range(len(line)))), None)
