"""What is wrong with the BASIC that is about to be run, on the machine that is to run it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rubberkey.errors import warn
from rubberkey.files.opening import Opened
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import Board

if TYPE_CHECKING:
    from rubberkey_media.listing.findings import Finding


def warn_of_faults(opened: Opened, board: Board) -> list[Finding]:
    """Gives all of a listing's findings, and warns of those that opening it has not warned of.

    A tape's syntax is left alone: it was checked when it was typed, and may break the rules on purpose.
    """
    if opened.text is None:
        if opened.format != ".bas" and isinstance(opened.value, Tape):
            _warn_of_timex(opened.name, opened.value, board)
        return []
    from rubberkey.basic.syntax import scanner
    from rubberkey_media.check.syntax import review
    from rubberkey_media.listing.convert import examine, few

    reading = examine(opened.text, opened.dialect)
    known = {found.message for found in reading.source.findings}
    findings = review(reading, scanner(board))
    warn(opened.name, few([str(found) for found in findings if found.message not in known]))
    return findings


def _warn_of_timex(name: str, tape: Tape, board: Board) -> None:
    from rubberkey.basic.extract import timex_keyword_on

    if keyword := timex_keyword_on(tape):
        from rubberkey.basic.syntax import scanner
        from rubberkey_media.basic.timex import needed_for
        from rubberkey_media.check.syntax import has_timex_basic

        if (scan := scanner(board)) and not has_timex_basic(scan):
            warn(name, [needed_for(keyword)])
