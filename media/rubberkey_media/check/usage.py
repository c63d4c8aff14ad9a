"""Warnings that the ROM does not give: variables that nothing sets, and UDGs that nothing prints."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from rubberkey_media.basic import numbers, tokens, variables
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.listing.convert import Reading, ReadLine
from rubberkey_media.listing.spelling import keywords_like, number_like

Doubt = tuple[ReadLine, int, str]  # the index is in the line's keys

_OPERAND = re.compile(
    rb"\xc4 *0[xX][0-9A-Fa-f]+|"
    + numbers.LITERAL.encode()
    + rb"|(\xa8 *)?([A-Za-z][A-Za-z0-9 ]*\$? *)(?=(\()?)"
)
_STATEMENT = re.compile(rb"[^ :\xcb][^:\xcb]*")  # THEN starts one too
_SET_FIRST = tokens.codes("LET", "FOR", "DIM")
_SET_ITEMS = tokens.codes("READ", "INPUT")
_FILES = tokens.codes("LOAD", "SAVE", "VERIFY")
_BEFORE_ITEM = (b",", b";", b"'", *(bytes([code]) for code in (*_SET_ITEMS, CODES["LINE"])))
_MOST_SUGGESTIONS = 100

_UDG_ADDRESS = re.compile(rb'\xc0[ (]*"([A-Ua-u\x90-\xa4])"')  # USR "a"
_STRING = re.compile(rb'"([^"]*)"')
_COMPUTED_CHARACTER = re.compile(rb"\xc2 *(?![0-9]{1,2}(?![0-9+])|1[0-3][0-9](?![0-9+]))[^ ]")  # CHR$
_NO_WORD = re.compile(rb"(?i)([a-u])\1\1")


def unset_variables(reading: Reading, rejected: set[int]) -> Iterator[Doubt]:
    """The first use of each unset variable. `rejected` has the places of lines with syntax errors."""
    saved = variables.split(bytes(reading.source.headers.variables))[0]
    known = {found.name + "(" * (found.kind == variables.NUMBER_ARRAY) for found in saved}
    first_uses: dict[str, tuple[ReadLine, int, str]] = {}
    for line in reading.lines:
        code = tokens.masked(bytes(line.scanned.keys))
        if CODES["MERGE"] in code:
            return  # it may bring any variable
        for statement in _STATEMENT.finditer(code):
            for index, written, name, is_set in _names(statement[0]):
                if is_set:
                    known.add(name)
                elif line.line.place not in rejected:
                    first_uses.setdefault(name, (line, statement.start() + index, written))
    unset = [(name, *use) for name, use in first_uses.items() if name not in known]
    for count, (name, line, index, written) in enumerate(unset):
        what = f"{written} is read but never set"
        what = f"the array {written} is read but has no DIM" if "(" in name else what
        yield line, index, what + (_suggestion(written, known) if count < _MOST_SUGGESTIONS else "")


def _names(statement: bytes) -> Iterator[tuple[int, str, str, bool]]:
    """Each variable's index, its spelling, its name among all others, and whether it is given a value."""
    command, parameters = statement[0], set()
    equals = statement.find(b"=")
    depth = done = 0
    for found in _OPERAND.finditer(statement):
        if not found[2] or found[1]:
            continue
        start, written = found.start(2), found[2].decode().strip()
        name = written.replace(" ", "").lower() + "(" * (bool(found[3]) and "$" not in written)
        between, done = statement[done:start], start
        depth += between.count(b"(") - between.count(b")")
        before = between.rstrip()[-1:]
        if command == CODES["DEF FN"] and start < equals:
            parameters.add(name)
        elif name not in parameters:
            is_target = (
                start == 0  # LET is missing, which has been said
                or (command in _SET_FIRST and not statement[1:start].strip())
                or (command in _SET_ITEMS and depth == 0 and before in _BEFORE_ITEM)
                or (command in _FILES and before == bytes([CODES["DATA"]]))
            )
            makes_arrays = command == CODES["DIM"] or command in _FILES
            if not is_target or makes_arrays or "(" not in name:
                yield start, written, name, is_target


def _suggestion(written: str, known: set[str]) -> str:
    if written.upper() == "FREE":
        return "; if it is the Timex 2068's keyword, use --dialect ts2068"
    if len(written.rstrip("$")) == 1:
        return ""
    names = get_close_matches(written.lower(), sorted(known), n=1, cutoff=0.75)
    meant = next(filter(None, [number_like(written), *names, *keywords_like(written)]), None)
    return f"; is {meant} meant?" if meant else ""


def unprinted_graphics(reading: Reading) -> Iterator[Doubt]:
    """Warn of UDGs that no string has. A web page that cannot show them gives their keys' letters."""
    defined: list[tuple[ReadLine, int]] = []
    strings, computes = [], False
    for line in reading.lines:
        keys = bytes(line.scanned.keys)
        code = tokens.masked(keys)
        keys = keys[: len(code)]
        if CODES["SAVE"] in code:
            continue
        if found := _UDG_ADDRESS.search(keys):
            defined.append((line, found.start()))
        strings += _STRING.findall(_UDG_ADDRESS.sub(b"", keys))
        computes |= bool(_COMPUTED_CHARACTER.search(code))
    pokes = any(CODES["POKE"] in line.scanned.keys for line in reading.lines)
    if not defined or not pokes or any(re.search(rb"[\x90-\xa4]", string) for string in strings):
        return
    # CHR$ may print them all, unless there are strings such as "fjjjg" too.
    words = (text for text in strings if re.fullmatch(rb"(?i)[a-u]+", text))
    letters = next(filter(_NO_WORD.search, words), b"")
    if letters or not computes:
        example = f' such as "{letters[:12].decode()}"' * bool(letters)
        cause = f"a page may have made them letters{example}, so write those as \\a to \\u"
        yield *defined[0], f"UDGs are defined but no string has one; {cause}"
