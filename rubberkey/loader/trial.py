"""A trial: runs a program for a while on a spare machine, and finds fault with what comes of it."""

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from rubberkey.core import port_decoding
from rubberkey.engine import key_scripts, status, waits
from rubberkey.engine.engine import Engine
from rubberkey.errors import Timeout
from rubberkey.loader import missing_hardware
from rubberkey.loader.missing_hardware import MissingHardware
from rubberkey.machine import keys
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey.ocr.screen_text import screen_text
from rubberkey_media.tape.block import CODE, PROGRAM

# The harm of each fault. Going without hardware ranks among the lesser ones.
_ERROR, _STALL, _BLANK, _UPSETS_PAGING = 80, 60, 50, 35
_RESET_LATER, _CRASH_AT_A_KEY, _HUNG, _UNSEEN = 25, 8, 5, 4

_STRIDE = 25
_GLANCE, _TO_SHOW_ITSELF, _TO_SHOW_ANYTHING, _PLAY = 150, 500, 2500, 750  # frames
_KEYS, _AFTER_A_KEY, _MOST_PARTS = ("enter", "0", "1", "space"), 100, 3
_MORE_KEYS = "s", "0", "enter", "joy-fire"  # which start most games once the controls are chosen
_LOWEST_CODE = 24000  # that BASIC leaves room for
_NONSENSE = 12  # the report that 48 BASIC gives to a keyword of 128 BASIC
_OTHER_MACHINE = {
    False: re.compile(r"(?i)\b128 ?k|spectrum 128|\b128 (only|mode|req)|(out of|enough) memory"),
    True: re.compile(r"(?i)\b48 ?k|\b48 (only|mode|basic)|\busr ?0"),
}
_DEMAND = re.compile(r"(?i)\b(only|requir|need|must|sorry|please use|memory)")


class Fault(NamedTuple):
    """Something that went wrong in a trial."""

    harm: int
    words: str  # to follow "it"


RESET, UNSTARTED = Fault(90, "resets"), Fault(40, "does not start")


class Verdict(NamedTuple):
    """All that a trial has shown."""

    faults: tuple[Fault, ...]  # the worst first
    missed: tuple[MissingHardware, ...]
    lines: frozenset[str]  # on the screen
    pleas: frozenset[str]  # those of them that may be asking for another model
    commands: tuple[str, ...]  # of which a user would type one next
    is_alive: bool  # it has read the keys or come to a proper end, as wild code does not
    fears_paging: bool
    loaded: Checkpoint | None  # when the tape had played all that it does with no key pressed


def judge(engine: Engine, richer: bool) -> Verdict:
    """Try a machine that has just been loaded. With `richer`, any hardware that it misses is a fault."""
    machine = engine.machine
    pagings = machine.core.writes_to[port_decoding.PAGING]
    loaded = _run_on(engine)
    fault, commands, is_alive = _fault(engine), _next_commands(machine), _is_alive(engine)
    text = screen_text(machine)
    if not machine.report and (not fault or fault.harm <= _BLANK):
        later = _later_fault(engine, pagings)
        fault = max(filter(None, (fault, later)), default=None)
    missed = missing_hardware.wanted(machine) if richer else missing_hardware.missed(machine)
    lacked = missed if richer else missing_hardware.needed(machine)
    faults = [fault_of(each) for each in lacked if each.harm]
    lines = frozenset(text.splitlines())
    may_plead = richer or _DEMAND.search(text)
    pleas = filter(_OTHER_MACHINE[machine.model.has_menu].search, lines if may_plead else ())
    return Verdict(
        tuple(sorted([*faults, *filter(None, [fault])], reverse=True)),
        tuple(missed),
        lines,
        frozenset(pleas),
        commands,
        is_alive,
        missing_hardware.has_paged_by_accident(machine),
        loaded,
    )


def starts_badly(engine: Engine) -> bool:
    """Whether a program's first seconds give any reason for a whole trial. This takes next to no time."""
    machine = engine.machine
    engine.wait(lambda: 0 if machine.report or machine.ula.deck.playing or machine.awaits_key else 5, _GLANCE)
    crash = status.crash(engine)
    return bool(crash or missing_hardware.missed(machine) or _next_commands(machine))


def is_in_trouble(engine: Engine) -> bool:
    """Whether a running program has crashed, lacks hardware, or says that it needs another model."""
    machine, text = engine.machine, screen_text(engine.machine)
    pleads = _OTHER_MACHINE[machine.model.has_menu].search(text) and _DEMAND.search(text)
    return bool(pleads or missing_hardware.needed(machine) or status.crash(engine))


def fault_of(missed: MissingHardware) -> Fault:
    return Fault(missed.harm, f"{missed.verb} {missed.title}")


def missed_by(engine: Engine) -> list[MissingHardware]:
    """The hardware that a machine with no tape misses, when a few keys are pressed."""
    engine.run_frames(_AFTER_A_KEY)
    for key in _KEYS:
        _loads_after(engine, key)
    return missing_hardware.wanted(engine.machine)


def _frames_to_run(engine: Engine) -> int:
    return 0 if status.has_stopped(engine) or status.has_reset(engine) else _STRIDE


def _run_on(engine: Engine) -> Checkpoint | None:
    """Run until the program has loaded, and has had time to show itself. Gives the tape's last stop."""
    machine, was_playing, loaded = engine.machine, False, None

    def look() -> int:
        nonlocal was_playing, loaded
        is_playing = bool(machine.ula.deck.playing)
        loaded = None if is_playing else machine.checkpoint() if was_playing else loaded
        was_playing = is_playing
        return _frames_to_run(engine)

    with suppress(Timeout):
        waits.wait(engine, look, _TO_SHOW_ITSELF)
        waits.wait(engine, lambda: status.is_blank(machine) and look(), _TO_SHOW_ANYTHING - _TO_SHOW_ITSELF)
    engine.run_frames(2)  # so that the picture has it
    return loaded


def _is_alive(engine: Engine) -> bool:
    machine, twin = engine.machine, engine.bare_fork()
    twin.run_frames(_STRIDE)
    reads_keys = twin.machine.core.row_reads > machine.core.row_reads
    return reads_keys or any(machine.ula.sound_counts) or twin.machine.screen != machine.screen


def _later_fault(engine: Engine, pagings: int) -> Fault | None:
    """Press keys, as many programs touch the hardware or load the rest only after their title.

    A key may mean "quit" or BREAK, so little weight is given to what follows.
    """
    machine, was_dead = engine.machine, status.is_dead(engine.machine)
    for _ in range(_MOST_PARTS):
        if not any(_loads_after(engine, key) for key in _KEYS):
            break
        _run_on(engine)
        if status.has_reset(engine):
            return Fault(_RESET_LATER, "resets when it has loaded more")
    if not machine.model.has_menu:
        if machine.report and machine.report[0] == _NONSENSE:
            return Fault(_CRASH_AT_A_KEY, f"stops at a key with {status.last_report(machine)}")
        is_suspect = any(each.writes_to_need for each in missing_hardware.missed(machine))
        return Fault(_CRASH_AT_A_KEY, "resets at a key") if is_suspect and status.has_reset(engine) else None
    if status.has_more_tape(machine):
        _run_on(engine)  # a crash on the way back to BASIC takes its time
    if machine.core.writes_to[port_decoding.PAGING] == pagings:
        # It may be a 48K program, whose writes to other ports reach the 128K's only in play.
        if not any(_loads_after(engine, key) for key in _MORE_KEYS):
            engine.wait(partial(_frames_to_run, engine), _PLAY)
        if missing_hardware.has_paged_by_accident(machine):
            return Fault(_UPSETS_PAGING, "pages itself out by accident")
    if status.has_reset(engine):
        return Fault(_CRASH_AT_A_KEY, "resets at a key")
    return Fault(_CRASH_AT_A_KEY, "hangs at a key") if status.is_dead(machine) and not was_dead else None


def _loads_after(engine: Engine, key: str) -> bool:
    machine = engine.machine
    index = machine.tape_index
    if _frames_to_run(engine):
        engine.perform(key_scripts.pressing(engine, keys.parse(key)))
        engine.run_frames(_AFTER_A_KEY)
    return machine.tape_index != index


def _fault(engine: Engine) -> Fault | None:
    machine, crash = engine.machine, status.crash(engine)
    if crash and crash.kind == status.RESET:
        return RESET
    if crash and crash.kind == status.REPORT:
        return Fault(_ERROR, f"stops with {crash.words}")
    if status.has_stopped(engine):
        return UNSTARTED if status.is_unstarted(machine) else None
    if status.awaits_tape(engine):
        return Fault(_STALL, "waits for more tape")
    if status.is_blank(machine) and status.program_status(engine) == status.BLANK:
        return Fault(_UNSEEN if any(machine.ula.sound_counts) else _BLANK, "shows nothing")
    return Fault(_HUNG, "hangs") if crash else None


def _next_commands(machine: Machine) -> tuple[str, ...]:
    cassette, header = machine.cassette, status.last_header(machine)
    if header and status.awaits_run(machine):
        return ("RUN", "GO TO 0") if header.param2 < header.length else ("RUN",)  # RUN clears its variables
    if not cassette or not status.is_unstarted(machine):
        return ()
    step = cassette.next_step(machine.tape_index)
    upcoming = None if step is None else cassette.block(step).header
    if upcoming and upcoming.type in (PROGRAM, CODE):
        return ('LOAD ""' if upcoming.type == PROGRAM else 'LOAD "" CODE',)
    if header and header.type == CODE and header.param1 >= _LOWEST_CODE:
        return (f"CLEAR {header.param1 - 1}: RANDOMIZE USR {header.param1}",)
    return ()
