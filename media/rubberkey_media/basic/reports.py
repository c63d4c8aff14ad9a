"""The reports with which BASIC stops."""

from dataclasses import dataclass

from rubberkey_media.basic.program import LINE_LIMIT

_MESSAGES = {
    "0": "OK",
    "1": "NEXT without FOR",
    "2": "Variable not found",
    "3": "Subscript wrong",
    "4": "Out of memory",
    "5": "Out of screen",
    "6": "Number too big",
    "7": "RETURN without GOSUB",
    "8": "End of file",
    "9": "STOP statement",
    "A": "Invalid argument",
    "B": "Integer out of range",
    "C": "Nonsense in BASIC",
    "D": "BREAK - CONT repeats",
    "E": "Out of DATA",
    "F": "Invalid file name",
    "G": "No room for line",
    "H": "STOP in INPUT",
    "I": "FOR without NEXT",
    "J": "Invalid I/O device",
    "K": "Invalid colour",
    "L": "BREAK into program",
    "M": "RAMTOP no good",
    "N": "Statement lost",
    "O": "Invalid stream",
    "P": "FN without DEF",
    "Q": "Parameter error",
    "R": "Tape loading error",
}
# 128 BASIC numbers its own from 29, and shows them as small letters.
_FIRST_128 = 29
_MESSAGES_128 = {
    "a": "MERGE error",
    "b": "Wrong file type",
    "c": "CODE error",
    "d": "Too many brackets",
    "e": "File already exists",
    "f": "Invalid name",
    "g": "File does not exist",
    "h": "File does not exist",
    "i": "Invalid device",
    "j": "Invalid baud rate",
    "k": "Invalid note name",
    "l": "Number too big",
    "m": "Note out of range",
    "n": "Out of range",
    "o": "Too many tied notes",
}
# +3 BASIC goes on from there with those of its disks, which have no letter.
_MESSAGES_PLUS_3 = (
    "Bad filename|Bad filename|Bad parameters|Drive not found|File not found|File already exists|"
    "End of file found|Disk full|Directory full|File is read only|File not open|File already in use|"
    "No rename between drives|Missing extent|Uncached|File too big|Disk is not bootable|Drive in use|"
    "Drive not ready|Disk is write protected|Seek fail|CRC data error|No data|Missing address mark|"
    "Unrecognised disk format|Unknown disk error|Disk has been changed|Unsuitable media|Invalid attribute|"
    "Cannot copy to/from tape|Destination cannot be wild|Destination must be drive|Drive B: is not present|"
    "+2A does not support format|Drive must be A: or B:|Invalid drive|Code length error"
)


@dataclass(frozen=True)
class Report:
    """How BASIC stopped. As text it is what the screen shows."""

    code: str  # "0" is OK, and a +3's disk errors have none
    message: str
    line: int  # 0 for a direct command
    statement: int

    def __str__(self) -> str:
        return f"{self.code} {self.message}, {self.line}:{self.statement}".lstrip()


def report_of(number: int, line: int, statement: int, model: str) -> Report:
    known = dict(enumerate(_MESSAGES.items()))
    if model == "128k":
        known.update(enumerate(_MESSAGES_128.items(), _FIRST_128))
        known.update(enumerate((("", text) for text in _MESSAGES_PLUS_3.split("|")), max(known) + 1))
    code, message = known.get(number, ("?", f"Unknown report {number}"))
    return Report(code, message, line if line < LINE_LIMIT else 0, statement)
