"""Runs a program for a while on a spare machine, and finds fault with what comes of it."""

import re
from typing import NamedTuple

from rubberkey.engine import fittings, sights, typist
from rubberkey.engine.basic import Basic
from rubberkey.engine.engine import Engine
from rubberkey.engine.reading import screen_text
from rubberkey.machine import keys
from rubberkey.machine.machine import Machine
from rubberkey_media.tape.block import CODE, PROGRAM

GOOD_ENDINGS = ("0", "9")  # OK and STOP
# The harm of each fault. Going without hardware ranks among the lesser ones.
_ERROR, _STALL, _BLANK = 80, 60, 50
_RESET_LATER, _RESET_AT_A_KEY, _HUNG, _UNSEEN = 25, 8, 5, 4

_STRIDE = 25
# Frames with the tape at rest. Speedlock decrypts itself for half a minute before it wants more.
_TO_SHOW_ITSELF, _TO_GO_ON = 500, 2500
_KEYS, _AFTER_A_KEY, _MOST_PARTS = ("enter", "0", "1", "space"), 100, 3
_LOWEST_CODE = 24000  # that BASIC leaves room for
_OTHER_MACHINE = {
    False: re.compile(r"(?i)\b128 ?k|spectrum 128|\b128 (only|mode|req)"),
    True: re.compile(r"(?i)\b48 ?k|\b48 (only|mode|basic)|\busr ?0"),
}


class Fault(NamedTuple):
    harm: int
    words: str  # to follow "it"


RESET, UNSTARTED = Fault(90, "resets"), Fault(40, "does not start")


class Verdict(NamedTuple):
    faults: tuple[Fault, ...]  # the worst first
    missed: tuple[fittings.Fitting, ...]
    lines: frozenset[str]  # on the screen
    pleas: frozenset[str]  # those of them that may be asking for another model
    commands: tuple[str, ...]  # of which a user would type one next


def judge(engine: Engine, limit: int) -> Verdict:
    """Runs on a machine that has just been loaded. The tape may play until frame `limit`."""
    machine = engine.machine
    _run_on(engine, limit)
    fault, commands = _fault(engine), _next_commands(machine)
    lines = frozenset(screen_text(machine).splitlines())
    if not machine.report and (not fault or fault.harm <= _BLANK):
        later = _later_fault(engine, limit)
        fault = fault or later
    missed = fittings.missed(machine)
    faults = [fault_of(fitting) for fitting in missed if fitting.harm]
    pleas = frozenset(filter(_OTHER_MACHINE[machine.model.has_menu].search, lines))
    return Verdict(
        tuple(sorted([*faults, *filter(None, [fault])])[::-1]), tuple(missed), lines, pleas, commands
    )


def fault_of(missed: fittings.Fitting) -> Fault:
    return Fault(missed.harm, f"writes to {missed.title}")


def missed_by(engine: Engine) -> list[fittings.Fitting]:
    """Runs on a machine that has no tape."""
    engine.run_frames(_AFTER_A_KEY)
    for key in _KEYS:
        _loads_after(engine, key)
    return fittings.missed(engine.machine)


def _run_on(engine: Engine, limit: int, patience: int = _TO_GO_ON) -> None:
    machine = engine.machine
    furthest, resting = machine.tape_index, 0  # a slide show may wind back for ever
    while not machine.report and not sights.has_reset(machine):
        engine.run_frames(_STRIDE)
        is_moving = machine.tape_index > furthest or machine.ula.deck.playing
        furthest, resting = max(furthest, machine.tape_index), 0 if is_moving else resting + _STRIDE
        if is_moving and machine.ula.frame >= limit:
            break
        if resting >= patience or (resting >= _TO_SHOW_ITSELF and not _may_go_on(machine)):
            break
    engine.run_frames(2)  # so that the picture has it


def _may_go_on(machine: Machine) -> bool:
    return sights.has_more_tape(machine) or sights.is_blank(machine)


def _later_fault(engine: Engine, limit: int) -> Fault | None:
    """Presses keys, as many programs touch the hardware or load the rest only after their title.

    A key may mean "quit" or BREAK, so little weight is given to what follows.
    """
    machine = engine.machine
    for _ in range(_MOST_PARTS):
        if not any(_loads_after(engine, key) for key in _KEYS):
            if machine.model.has_menu and sights.has_more_tape(machine):
                _run_on(engine, limit, _TO_SHOW_ITSELF)  # a crash on the way back to BASIC takes its time
            is_suspect = machine.model.has_menu and sights.has_reset(machine)  # of upsetting 128 BASIC
            return Fault(_RESET_AT_A_KEY, "resets at a key") if is_suspect else None
        _run_on(engine, limit, _TO_SHOW_ITSELF)
        if sights.has_reset(machine):
            return Fault(_RESET_LATER, "resets when it has loaded more")
    return None


def _loads_after(engine: Engine, key: str) -> bool:
    machine = engine.machine
    index = machine.tape_index
    if not machine.report and not sights.has_reset(machine):
        engine.perform(typist.pressing(engine, keys.parse(key)))
        engine.run_frames(_AFTER_A_KEY)
    return machine.tape_index != index


def _fault(engine: Engine) -> Fault | None:
    machine = engine.machine
    if sights.has_reset(machine):
        return RESET
    if report := Basic(machine).report:
        if report.code not in GOOD_ENDINGS:
            return Fault(_ERROR, f"stops with {report}")
        return UNSTARTED if sights.is_unstarted(machine) else None
    if sights.awaits_tape(engine):
        return Fault(_STALL, "waits for more tape")
    if sights.is_blank(machine) and sights.sight(engine) == sights.BLANK:
        return Fault(_UNSEEN if any(machine.ula.sound_counts) else _BLANK, "shows nothing")
    return Fault(_HUNG, "hangs") if machine.core.halted and not machine.core.iff1 else None


def _next_commands(machine: Machine) -> tuple[str, ...]:
    cassette, header = machine.cassette, sights.last_header(machine)
    if header and sights.awaits_run(machine):
        return ("RUN", "GO TO 0") if header.param2 < header.length else ("RUN",)  # RUN clears its variables
    if not cassette or not sights.is_unstarted(machine):
        return ()
    step = cassette.next_step(machine.tape_index)
    upcoming = None if step is None else cassette.block(step).header
    if upcoming and upcoming.type in (PROGRAM, CODE):
        return ('LOAD ""' if upcoming.type == PROGRAM else 'LOAD "" CODE',)
    if header and header.type == CODE and header.param1 >= _LOWEST_CODE:
        return (f"CLEAR {header.param1 - 1}: RANDOMIZE USR {header.param1}",)
    return ()
