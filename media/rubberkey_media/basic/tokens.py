"""The one-byte codes of Sinclair BASIC's keywords."""

import re

_SPELLINGS = (
    "RND,INKEY$,PI,FN,POINT,SCREEN$,ATTR,AT,TAB,VAL$,CODE,VAL,LEN,SIN,COS,TAN,ASN,ACS,ATN,LN,EXP,INT,SQR,"
    "SGN,ABS,PEEK,IN,USR,STR$,CHR$,NOT,BIN,OR,AND,<=,>=,<>,LINE,THEN,TO,STEP,DEF FN,CAT,FORMAT,MOVE,ERASE,"
    "OPEN #,CLOSE #,MERGE,VERIFY,BEEP,CIRCLE,INK,PAPER,FLASH,BRIGHT,INVERSE,OVER,OUT,LPRINT,LLIST,STOP,READ,"
    "DATA,RESTORE,NEW,BORDER,CONTINUE,DIM,REM,FOR,GO TO,GO SUB,INPUT,LOAD,LIST,LET,PAUSE,NEXT,POKE,PRINT,"
    "PLOT,RUN,SAVE,RANDOMIZE,IF,CLS,DRAW,CLEAR,RETURN,COPY"
)
KEYWORDS: dict[int, str] = dict(enumerate(_SPELLINGS.split(","), 0xA5))
# 128 BASIC took the codes of the last two UDGs for its own commands.
KEYWORDS_128: dict[int, str] = {0xA3: "SPECTRUM", 0xA4: "PLAY"}
CODES: dict[str, int] = {word: code for code, word in (KEYWORDS | KEYWORDS_128).items()}


def codes(*words: str) -> frozenset[int]:
    return frozenset(CODES[word] for word in words)


COMMANDS = frozenset(range(CODES["DEF FN"], 0x100)) | frozenset(KEYWORDS_128)
CONSTANTS = codes("RND", "INKEY$", "PI")
COMPARISONS = codes("<=", ">=", "<>")
INFIXES = codes("OR", "AND", "THEN", "TO", "STEP")
# What may stand before an operand: functions, and the words that introduce an item of PRINT or INPUT.
PREFIXES = frozenset(range(CODES["FN"], CODES["OR"])) | codes(
    "LINE", "INK", "PAPER", "FLASH", "BRIGHT", "INVERSE", "OVER"
)

ENTER = 0x0D
NUMBER = 0x0E  # followed by the five bytes of a hidden number
# Control codes that take operands: the name, and how many bytes follow.
CONTROLS: dict[int, tuple[str, int]] = {
    0x10: ("INK", 1),
    0x11: ("PAPER", 1),
    0x12: ("FLASH", 1),
    0x13: ("BRIGHT", 1),
    0x14: ("INVERSE", 1),
    0x15: ("OVER", 1),
    0x16: ("AT", 2),
    0x17: ("TAB", 2),
}


def masked(line: bytes) -> bytes:
    """A line up to its REM. Strings become all quotes, and hidden numbers and control codes spaces."""

    def mask(found: re.Match[bytes]) -> bytes:
        return found[1] or (b'"' if found[0][:1] == b'"' else b" ") * len(found[0])

    return re.sub(rb'(?s)(\xea).*|"[^"]*"?|\x0e.{5}|[\x10-\x15].|[\x16\x17]..', mask, line)


def space_before(code: int) -> bool:
    """Whether the ROM prints a space before this keyword."""
    return code in COMMANDS or (code >= CODES["OR"] and code not in COMPARISONS)


def space_after(code: int) -> bool:
    """Whether the ROM prints a space after this keyword."""
    return code not in CONSTANTS | COMPARISONS | codes("OPEN #", "CLOSE #")
