"""Every question about what a program is doing: has it crashed, is it loading, what does it show?"""

from __future__ import annotations

import re
from typing import NamedTuple

from rubberkey.core import traps
from rubberkey.engine import key_scripts
from rubberkey.engine.engine import MET, Engine
from rubberkey.engine.inputs import InsertTape, LoadFast
from rubberkey.machine import output
from rubberkey.machine.cassette import silence
from rubberkey.machine.machine import Machine
from rubberkey.machine.turning_over import INTENT
from rubberkey.ocr.screen_text import screen_text
from rubberkey_media.basic.memory import PROG, VARS
from rubberkey_media.basic.program import LINE_LIMIT
from rubberkey_media.basic.reports import Report, report_of
from rubberkey_media.lazy_numpy import np
from rubberkey_media.tape.block import CODE, PROGRAM, Header

PROGRAM_STATUSES = "title", "animation", "report", "blank", "reset", "waiting for a tape"
TITLE, ANIMATION, REPORT, BLANK, RESET, TAPE = PROGRAM_STATUSES
HALT, REJECTED = "halt", "rejected"  # with REPORT, RESET and TAPE, the kinds of crash
_COPYRIGHT = re.compile(r"© ?19\d\d.*(Sinclair|Amstrad|Timex)")
_OK, _STOP, _DIRECT_LINE = 0, 9, 0xFFFE
_BY_A_KEY = (13, 17, 21)  # reports D, H and L
_SCREEN, _NXTLIN = 0x4000, 0x5C55
_END_OF_VARIABLES = 0x80
_LD_BYTES = range(0x0556 - traps.LOAD_AT, 0x0605 - traps.LOAD_AT)  # from the trap, wherever a ROM has that
_PAPER, _ABOVE_REPORT = (slice(24, -24), slice(32, -32)), (slice(24, -40), slice(32, -32))
_TO_EDITOR = 150  # frames in which any ROM gets from a reset or a report to its wait for a key
_LOOK_AWAY = 60  # frames; the ROM is deaf for a second after an edge, such as that at a tape's end
# Frames; uneven, so that no rhythm of the border goes unseen.
_GLIMPSES = 1, 3, 7, 15, 31, 50, 75, 100, 125, 150


class Crash(NamedTuple):
    """What has gone wrong with a program."""

    kind: str
    words: str

    @property
    def sentence(self) -> str:
        return f"BASIC stopped with {self.words}" if self.kind == REPORT else self.words


def crash(engine: Engine) -> Crash | None:
    """What has gone wrong, if anything has. The machine is left as it is."""
    machine = engine.machine
    if machine.rejected is not None and (not machine.in_48_basic or key_scripts.has_unfinished_line(machine)):
        return Crash(REJECTED, f"the ROM rejects this line: {machine.rejected}")
    if has_reset(engine):
        return Crash(RESET, f"the {machine.model.title} has reset")
    if is_error(machine) and has_stopped(engine):
        return Crash(REPORT, str(last_report(machine)))
    if is_dead(machine):
        return Crash(HALT, f"HALT with interrupts off, at 0x{machine.core.pc - 1 & 0xFFFF:04X}")
    if machine.cassette and not has_more_tape(machine) and awaits_tape(engine):
        return Crash(TAPE, "the tape has ended, and the loader is waiting for more")
    return None


def program_status(engine: Engine) -> str:
    """One of PROGRAM_STATUSES: what someone who glanced at the screen would say."""
    machine = engine.machine
    if has_reset(engine) or is_at_opening_screen(machine):
        return RESET
    if has_stopped(engine):
        return REPORT if is_error(machine) or is_unstarted(machine) or shows_only_report(machine) else TITLE
    if awaits_tape(engine):
        return TAPE
    return ANIMATION if _moves(engine) else BLANK if is_blank(machine) else TITLE


# BASIC


def last_report(machine: Machine) -> Report | None:
    """The report that BASIC has printed, until it runs something else."""
    report = machine.report
    return report and report_of(*report, "128k" if machine.model.has_menu else "48k")


def is_error(machine: Machine) -> bool:
    """Whether BASIC's report is of something that has gone wrong."""
    core = machine.core
    if not core.reported or core.report_number in (_OK, _STOP):
        return False
    if core.report_number in _BY_A_KEY and (machine.keys_used or machine.rzx):
        return False
    # At a program's end the ROM reports whatever is in ERR_NR, where the +3's Loader leaves a number.
    is_past_last_line = core.peek(machine.word(_NXTLIN)) >= LINE_LIMIT >> 8
    return not (is_past_last_line and core.report_number == core.old_error)


def has_stopped(engine: Engine) -> bool:
    """Whether BASIC has printed a report and gone back to its editor. Some loaders seize control there."""
    machine = engine.machine
    return bool(machine.report) and is_in_rom(machine) and _at_key_wait(engine) is not None


def has_reset(engine: Engine) -> bool:
    """Whether the ROM has started again, or is doing so, without the user having asked for that."""
    machine = engine.machine
    if machine.fresh_at == machine.core.statements or not is_in_rom(machine) or rom_listens(machine):
        return False
    if machine.core.iff1 and has_program(machine):  # the ROM tests its memory with interrupts off
        return False
    waiting = _at_key_wait(engine)
    return waiting is not None and is_at_opening_screen(waiting)


def is_at_opening_screen(machine: Machine) -> bool:
    """Whether the ROM waits in its menu or editor as it does when switched on, with no program or report."""
    if has_program(machine) or not is_in_rom(machine):
        return False
    if machine.report or not machine.knows_editor:
        return bool(_COPYRIGHT.search(screen_text(machine)))
    is_editor = key_scripts.is_editing(machine) and not key_scripts.is_in_input(machine)
    return machine.awaits_key and (is_editor or not machine.in_48_basic)


def _at_key_wait(engine: Engine) -> Machine | None:
    """The machine or a copy, at the wait for a key that the ROM is making for. None if it is not."""
    if engine.machine.awaits_key or not engine.machine.knows_editor:
        return engine.machine
    twin = engine.bare_fork()
    machine, statements = twin.machine, twin.machine.core.statements

    def is_on_its_way() -> bool:
        return not machine.awaits_key and is_in_rom(machine) and machine.core.statements == statements

    has_come = twin.wait(is_on_its_way, _TO_EDITOR).reason == MET and machine.awaits_key
    return machine if has_come and machine.core.statements == statements else None


def has_program(machine: Machine) -> bool:
    """Whether there is a program. False only if BASIC is in order, and has no lines or variables."""
    start = machine.word(PROG)
    return machine.word(VARS) != start or machine.core.peek(start) != _END_OF_VARIABLES


def is_in_rom(machine: Machine) -> bool:
    """Whether the ROM is running, or one of the routines that it keeps in RAM."""
    pc = machine.core.pc
    if pc < _SCREEN:
        return machine.locate(pc).in_rom
    return pc < machine.landmarks.first_program_byte and (machine.model.has_menu or machine.model.is_timex)


def is_dead(machine: Machine) -> bool:
    """Whether the CPU is halted where no interrupt can wake it."""
    return bool(machine.core.halted and not machine.core.iff1)


# The picture


def is_blank(machine: Machine) -> bool:
    """Whether the last frame was all of one colour, inside the border."""
    return _is_plain(output.picture(machine.core)[_PAPER])


def shows_only_report(machine: Machine) -> bool:
    return _is_plain(output.picture(machine.core)[_ABOVE_REPORT])


def _is_plain(pixels: np.ndarray) -> bool:
    colours = pixels.tobytes()
    return colours == colours[:3] * (len(colours) // 3)


def _moves(engine: Engine) -> bool:
    """Whether the picture will change by itself, other than by FLASH."""
    twin = engine.bare_fork()
    core = twin.machine.core
    phases = [output.picture(core, other_flash_phase=other).tobytes() for other in (False, True)]
    screen = twin.machine.screen
    for frame in range(1, _GLIMPSES[-1] + 1):
        twin.run_frames(1)
        is_worth_a_look = frame in _GLIMPSES or twin.machine.screen != screen
        if is_worth_a_look and output.picture(core).tobytes() not in phases:
            return True
    return False


# The tape


def rom_listens(machine: Machine) -> bool:
    """Whether the ROM's own loader is running."""
    core = machine.core
    return core.pc - core.load_at in _LD_BYTES and bool(core.known_routines[machine.ula.rom] & traps.LOAD)


def is_stranded(machine: Machine) -> bool:
    """Whether the ROM is listening to a deck that has nothing to play."""
    return rom_listens(machine) and not has_more_tape(machine) and not machine.ula.deck.playing


def awaits_tape(engine: Engine) -> bool:
    """Whether any loader is listening. Only a tape in the deck tells, so a copy is given a silent one."""
    if engine.machine.core.iff1:  # an interrupt would spoil its timing
        return False
    twin = engine.bare_fork()
    state, index = twin.machine.ula.deck, twin.machine.tape_index
    if state.playing and has_more_tape(twin.machine):
        return True
    twin.run_frames(_LOOK_AWAY)
    if twin.machine.tape_index < index or twin.machine.cassette is not engine.machine.cassette:
        # It has been wound back or turned over to what was wanted.
        return False
    twin.apply(InsertTape(silence()))
    twin.apply(LoadFast(False))
    twin.run_frames(2)
    if not state.playing:
        return False
    twin.run_frames(_LOOK_AWAY)
    twin.run_until(twin.machine.clock + twin.machine.frame_length * 3 // 4)
    return bool(state.playing and state.listens >= INTENT)


def has_more_tape(machine: Machine) -> bool:
    return bool(machine.cassette and machine.cassette.next_step(machine.tape_index) is not None)


def last_header(machine: Machine) -> Header | None:
    """The header of the block that has just been loaded."""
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
