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
# The harm of each fault. That of missing hardware is less than any of these but the last two.
_RESET, _ERROR, _STALL, _BLANK, _UNSTARTED, _HUNG, _UNSEEN = 90, 80, 60, 50, 40, 5, 4

_STRIDE = 25
# Frames with the tape at rest. Speedlock decrypts itself for half a minute before it wants more.
_TO_SHOW_ITSELF, _TO_GO_ON = 500, 2500
_KEYS, _AFTER_A_KEY = ("enter", "0", "1", "space"), 60
_OTHER_MACHINE = {
    False: re.compile(r"(?i)\b128 ?k|spectrum 128|\b128 (only|mode|req)"),
    True: re.compile(r"(?i)\b48 ?k|\b48 (only|mode|basic)|\busr ?0"),
}


class Fault(NamedTuple):
    harm: int
    words: str  # to follow "it"


class Verdict(NamedTuple):
    faults: tuple[Fault, ...]  # the worst first
    missed: tuple[fittings.Fitting, ...]
    lines: frozenset[str]  # on the screen
    pleas: frozenset[str]  # those of them that may be asking for another model
    command: str | None  # what a user would type next


def judge(engine: Engine, limit: int) -> Verdict:
    """Runs on a machine that has just been loaded. The tape may play until frame `limit`."""
    machine = engine.machine
    _run_on(engine, limit)
    fault, command = _fault(engine), _next_command(machine)
    lines = frozenset(screen_text(machine).splitlines())
    if not machine.report and (not fault or fault.harm <= _BLANK):
        index = machine.tape_index
        _press_keys(engine)
        # A key may mean "quit", so what follows counts only if it has made the program load more.
        if machine.tape_index != index:
            _run_on(engine, limit)
            later = _fault(engine)
            fault = later if later and later.harm > _STALL else fault
    missed = fittings.missed(machine)
    faults = [Fault(fitting.harm, f"writes to {fitting.title}") for fitting in missed]
    pleas = frozenset(filter(_OTHER_MACHINE[machine.model.has_menu].search, lines))
    return Verdict(
        tuple(sorted([*faults, *filter(None, [fault])])[::-1]), tuple(missed), lines, pleas, command
    )


def _run_on(engine: Engine, limit: int) -> None:
    machine = engine.machine
    index, resting = machine.tape_index, 0
    while not machine.report and not sights.has_reset(machine):
        engine.run_frames(_STRIDE)
        is_moving = machine.tape_index != index or machine.ula.deck.playing
        index, resting = machine.tape_index, 0 if is_moving else resting + _STRIDE
        if is_moving and machine.ula.frame >= limit:
            break
        if resting >= _TO_GO_ON or (resting >= _TO_SHOW_ITSELF and not _may_go_on(machine)):
            break
    engine.run_frames(2)  # so that the picture has it


def _may_go_on(machine: Machine) -> bool:
    return _has_more_tape(machine) or sights.is_blank(machine)


def _has_more_tape(machine: Machine) -> bool:
    return bool(machine.cassette and machine.cassette.next_step(machine.tape_index) is not None)


def _press_keys(engine: Engine) -> None:
    """Many programs touch the hardware only after their title."""
    for key in _KEYS:
        engine.perform(typist.pressing(engine, keys.parse(key)))
        engine.run_frames(_AFTER_A_KEY)


def _fault(engine: Engine) -> Fault | None:
    machine = engine.machine
    if sights.has_reset(machine):
        return Fault(_RESET, "resets")
    if report := Basic(machine).report:
        if report.code not in GOOD_ENDINGS:
            return Fault(_ERROR, f"stops with {report}")
        return Fault(_UNSTARTED, "does not start") if sights.is_unstarted(machine) else None
    if sights.awaits_tape(engine):
        return Fault(_STALL, "waits for more tape")
    if sights.is_blank(machine) and sights.sight(engine) == sights.BLANK:
        return Fault(_UNSEEN if any(machine.ula.sound_counts) else _BLANK, "shows nothing")
    return Fault(_HUNG, "hangs") if machine.core.halted and not machine.core.iff1 else None


def _next_command(machine: Machine) -> str | None:
    if sights.awaits_run(machine):
        return "RUN"
    cassette = machine.cassette
    if not cassette or not sights.is_unstarted(machine):
        return None
    step = cassette.next_step(machine.tape_index)
    header = None if step is None else cassette.block(step).header
    return {PROGRAM: 'LOAD ""', CODE: 'LOAD "" CODE'}.get(header.type) if header else None
