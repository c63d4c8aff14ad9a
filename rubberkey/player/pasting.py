"""Pastes the clipboard's text into the Spectrum. A listing goes through the same reader as a file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from rubberkey.engine import key_scripts
from rubberkey.engine.engine import Script
from rubberkey.errors import Error, blaming
from rubberkey.files import opening
from rubberkey.machine import keys
from rubberkey.machine.machine import Machine
from rubberkey.player.listing_faults import ListingFaults
from rubberkey.player.program import Playable
from rubberkey.player.program_store import ProgramStore
from rubberkey.player.session import Session
from rubberkey_media.basic.memory import PROG, VARS

if TYPE_CHECKING:
    from rubberkey_media.listing.convert import Reading, ReadLine

_TITLE = "Pasted listing"
# Commands for the editor, which people copy along with a listing.
_BEFORE = re.compile(r"(?i)(?:\s*(?:NEW|CLS|CLEAR *[0-9]*) *[\r\n])*")
_AFTER = re.compile(r'(?im)(?<=[\r\n]) *(?:(?:RUN|LIST|GO ?TO) *[0-9]*|SAVE *".*) *\r?$')
_GOES_ON = re.compile(r"(?i)(?:THEN|:)\s*$")


def paste(session: Session, faults: ListingFaults, text: str, dialect: str | None) -> Playable | None:
    """Starts to type it. A listing that cannot be typed in now is given back instead, to be opened."""
    from rubberkey.basic.syntax import scanner
    from rubberkey_media.check import syntax
    from rubberkey_media.listing import convert as listings

    machine = session.machine
    before, listing, after = _parts(text)
    takes_keys = session.editor.in_use or machine.awaits_key  # the first is known only after a frame
    is_asking = takes_keys and key_scripts.is_in_input(machine)
    if not listings.has_lines(listing) or (is_asking and len(text.strip().splitlines()) == 1):
        _type(session, key_scripts.lines_of(text))
        return None
    if is_asking or not takes_keys:
        return _playable(listing, dialect)
    with blaming(_TITLE):
        reading = listings.examine(listing, dialect)
    is_whole = machine.word(PROG) == machine.word(VARS) or "NEW" in before.upper()
    lines = [_typed(line) for line in reading.lines]
    if cause := _why_not_typed(reading, lines, machine):
        if is_whole:
            return _playable(listing, dialect)
        raise Error(f"{_TITLE}: {cause}; after NEW it can be pasted as a whole program")
    if key_scripts.has_unfinished_line(machine):
        raise Error("finish or delete the line that is being typed, and paste again")
    _type(session, [*key_scripts.lines_of(before)[:-1], *lines, *key_scripts.lines_of(after)])
    faults.take(_TITLE, syntax.review(reading, scanner(machine.board), is_whole=is_whole))
    return None


def _parts(text: str) -> tuple[str, str, str]:
    """The commands before a listing, the listing with its rows where they were, and the commands after."""
    lead = _BEFORE.match(text)
    start = lead.end() if lead else 0
    ends = (found.start() for found in _AFTER.finditer(text, start))
    end = next((at for at in ends if not _GOES_ON.search(text[max(0, at - 80) : at])), len(text))
    if re.search(r"(?m)^\s*@", text):  # with labels, GO TO is a line like any other
        return "", text, ""
    return text[:start], re.sub(r"[^\r\n]", "", text[:start]) + text[start:end], text[end:]


def _typed(line: ReadLine) -> key_scripts.Typed:
    from rubberkey_media.listing.keystrokes import spelt_out

    number, codes = str(line.line.number), bytes(line.scanned.keys)
    letters = f"{number} ".encode() + spelt_out(codes)
    return key_scripts.Typed(f"{number} {line.line.text}", letters, number.encode() + codes)


def _why_not_typed(reading: Reading, lines: list[key_scripts.Typed], machine: Machine) -> str | None:
    from rubberkey_media.basic.timex import DELETE
    from rubberkey_media.basic.tokens import KEYWORDS_128

    head = reading.source.headers
    if head.variables or head.tail or head.verbatim:
        return "its header lines cannot be typed"
    controls = set(range(ord(" "))) - ({DELETE} if key_scripts.has_timex_keywords(machine) else set())
    for line, typed in zip(reading.lines, lines, strict=True):
        has_lone_token = not machine.in_48_basic and max(typed.letters) >= min(KEYWORDS_128)
        if line.line.number == 0 or not controls.isdisjoint(typed.letters) or has_lone_token:
            return f"line {line.line.place}: the editor has no way to type this line"
    return None


def _playable(listing: str, dialect: str | None) -> Playable:
    opened = opening.open_media(listing.encode(errors="replace"), dialect=dialect, name="pasted.bas")
    return Playable(_TITLE, None, opened, ProgramStore(opened.digest[:20], _TITLE))


def _type(session: Session, lines: list[key_scripts.Typed]) -> None:
    def script() -> Script:
        with session.notices.catching():
            yield from key_scripts.typing_lines(engine, lines)

    engine = session.engine
    engine.drop_scripts()
    engine.set_keys(up=keys.EVERY_KEY)
    engine.begin(script())
