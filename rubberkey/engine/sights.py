"""What has become of a program, as someone who glanced at the screen would put it."""

from __future__ import annotations

import re
from functools import cache

from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import InsertTape, LoadFast
from rubberkey.engine.reading import screen_text
from rubberkey.machine import output
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.machine import Machine
from rubberkey_media.arrays import np
from rubberkey_media.basic.memory import PROG
from rubberkey_media.basic.program import LINE_LIMIT
from rubberkey_media.tape.block import CODE, PROGRAM, Header, pause_block
from rubberkey_media.tape.signal import CLOCK, Pause
from rubberkey_media.tape.tape import Tape

TITLE, ANIMATION, REPORT, BLANK, RESET, TAPE = SIGHTS = (
    "title",
    "animation",
    "report",
    "blank",
    "reset",
    "waiting for a tape",
)
_COPYRIGHT = re.compile(r"© ?19\d\d.*(Sinclair|Amstrad|Timex)")
_OK, _STOP, _DIRECT_LINE = 0, 9, 0xFFFE
_SCREEN, _VARS = 0x4000, 0x5C4B
_END_OF_VARIABLES = 0x80
_PAPER, _ABOVE_REPORT = (slice(24, -24), slice(32, -32)), (slice(24, -40), slice(32, -32))
_LOOK_AWAY = 60  # frames; the ROM is deaf for a second after an edge, such as that at a tape's end
_INTENT = 200  # reads in most of a frame; a loader makes four times as many, and a menu a few
_GLIMPSES = (1, 2, 4, 8, 16, 19, 25, 25, 25, 25)  # frames apart; uneven, so that no rhythm goes unseen


def sight(engine: Engine) -> str:
    """One of SIGHTS. The machine is left as it is."""
    machine = engine.machine
    if has_reset(machine):
        return RESET
    if machine.report:
        has_failed = machine.report[0] not in (_OK, _STOP) or is_unstarted(machine)
        return REPORT if has_failed or shows_only_report(machine) else TITLE
    if awaits_tape(engine):
        return TAPE
    return ANIMATION if _moves(engine) else BLANK if is_blank(machine) else TITLE


def has_reset(machine: Machine) -> bool:
    """Whether the ROM shows its opening screen, with no program."""
    is_idle = machine.core.pc < machine.landmarks.first_program_byte and not has_program(machine)
    return is_idle and bool(_COPYRIGHT.search(screen_text(machine)))


def has_program(machine: Machine) -> bool:
    """False only if BASIC is in order, and has no lines."""
    start = machine.word(PROG)
    return machine.word(_VARS) != start or machine.core.peek(start) != _END_OF_VARIABLES


def is_blank(machine: Machine) -> bool:
    return _is_plain(output.picture(machine.core)[_PAPER])


def shows_only_report(machine: Machine) -> bool:
    return _is_plain(output.picture(machine.core)[_ABOVE_REPORT])


def _is_plain(pixels: np.ndarray) -> bool:
    colours = pixels.tobytes()
    return colours == colours[:3] * (len(colours) // 3)


def _moves(engine: Engine) -> bool:
    """FLASH alone is no movement."""
    twin = engine.bare_fork()
    core = twin.machine.core
    phases = [output.picture(core, other_flash_phase=other).tobytes() for other in (False, True)]
    for frames in _GLIMPSES:
        twin.run_frames(frames)
        if output.picture(core).tobytes() not in phases:
            return True
    return False


def awaits_tape(engine: Engine) -> bool:
    """Whether any loader is listening. Only a tape in the deck tells, so a copy is given a silent one."""
    twin = engine.bare_fork()
    state = twin.machine.ula.deck
    if state.playing:
        return True
    twin.run_frames(_LOOK_AWAY)
    twin.apply(InsertTape(_silence()))
    twin.apply(LoadFast(False))
    twin.run_frames(2)
    if not state.playing:
        return False
    twin.run_frames(_LOOK_AWAY)
    twin.run_until(twin.machine.clock + twin.machine.frame_length * 3 // 4)
    return bool(state.playing and state.listens >= _INTENT)


@cache
def _silence() -> Cassette:
    return Cassette(Tape((pause_block(Pause(10 * CLOCK)),), (0,), b""))


def has_more_tape(machine: Machine) -> bool:
    return bool(machine.cassette and machine.cassette.next_step(machine.tape_index) is not None)


def last_header(machine: Machine) -> Header | None:
    """That of the block that has just been loaded."""
    cassette = machine.cassette
    data = cassette.last_step(machine.tape_index) if cassette else None
    header = cassette.last_step(cassette.starts[data]) if cassette and data is not None else None
    return cassette.block(header).header if cassette and header is not None else None


def is_unstarted(machine: Machine) -> bool:
    """Whether BASIC says OK to a direct command, such as LOAD, and no program has shown anything."""
    report, header = machine.report, last_header(machine)
    if header and (header.type, header.param1) == (CODE, _SCREEN) and not has_more_tape(machine):
        return False  # a picture has nothing to start
    is_direct = report is not None and report[:2] == (_OK, _DIRECT_LINE)
    return is_direct and (report == (_OK, _DIRECT_LINE, 1) or shows_only_report(machine))


def awaits_run(machine: Machine) -> bool:
    """Whether BASIC has stopped, and the last thing loaded was a program with no autostart line."""
    header = last_header(machine) if machine.report else None
    return bool(header and header.type == PROGRAM and header.param1 >= LINE_LIMIT and header.param2)
