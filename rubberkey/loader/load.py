"""Puts a file into a new machine, and takes it as far as its program's first statement."""

from typing import NamedTuple

from rubberkey.engine import boot, key_scripts, waits
from rubberkey.engine.engine import TIMEOUT, Engine, Script
from rubberkey.machine import disks, keys
from rubberkey.machine.cassette import Cassette
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import CODE, PROGRAM
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import Board

_LOAD, _LOAD_CODE = b'\xef""', b'\xef"" \xaf'  # as tokens
_BREAKS = (13, 21)  # reports D and L
_LOADER_PATIENCE = 250  # frames in which the tape does not move
_LONGEST_PRELUDE = 90_000  # frames before a command of a procedure is due


class Procedure(NamedTuple):
    """What a user would do to start a tape."""

    loader: str  # "basic", "code" or "usr0"
    commands: tuple[str, ...] = ()  # such as RUN; each is typed when BASIC next reports


def usual_loader(tape: Tape) -> str:
    """LOAD "" CODE for a tape that has only code, and else LOAD "". Refuses one that has neither."""
    blocks = [block for block in tape.blocks if not block.silent]
    types = {block.header.type for block in blocks if block.header}
    if PROGRAM not in types and CODE in types:
        return "code"
    if PROGRAM not in types and blocks and all(block.standard for block in blocks):
        shown = "; ".join(block.description for block in blocks[:4]) + ("; ..." if len(blocks) > 4 else "")
        raise MediaError(f"the tape has no program or code for LOAD to start with; it holds: {shown}")
    return "basic"


def from_tape(board: Board, tape: Tape, procedure: Procedure, fast: bool, limit: int) -> tuple[Engine, bool]:
    """A machine that is about to begin the program, and whether it came to that in `limit` frames."""
    engine = listening(board, tape, procedure.loader, fast)
    engine.load_timeout, machine, began = limit, engine.machine, engine.machine.ula.frame
    in_time = _to_first_statement(engine, limit)
    for command in procedure.commands:
        engine.wait(lambda: not machine.report, min(limit, _LONGEST_PRELUDE) if in_time else 0)
        if not machine.report:
            break
        with waits.stopping_at_statement(engine):  # the command's own
            engine.perform(_entering(engine, command))
        in_time = _to_first_statement(engine, limit)
    machine.start_counting()
    machine.frames_loading = machine.ula.frame - began
    return engine, in_time


def from_disk(board: Board, disk: Disk) -> Engine:
    """A machine that is about to begin the disk's program or, with none, has just been switched on."""
    from rubberkey.loader import disk as disk_start

    rom = disks.rom_for(disk, board.model)
    can_start = catalogue.can_start(disk)
    if can_start and disk_start.how(disk).startswith("RUN"):  # most programs for TR-DOS expect USR 0 mode
        engine = listening(board, disk_start.tr_dos_starter(disk), "usr0", fast=True)
        _to_first_statement(engine, _LONGEST_PRELUDE)
        engine.machine.insert(None)
    else:
        engine = boot.switch_on(board, usr0=can_start and disk_start.how(disk) == disk_start.AT_PROMPT)
    disks.insert(engine.machine, disk, rom)
    if can_start:
        disk_start.start(engine, disk)
    engine.machine.keys_used = False
    return engine


def listening(board: Board, tape: Tape, loader: str, fast: bool) -> Engine:
    """A machine that has been given its LOAD command, with the tape in the deck."""
    command = " CODE" if (usual_loader(tape) if loader == "usr0" else loader) == "code" else ""
    engine = boot.switch_on(board, usr0=loader == "usr0")
    machine = engine.machine
    machine.fast, tokens = fast, None
    if board.model.has_menu and loader != "usr0" and not command:
        text = "\n"  # the Tape Loader
    elif machine.knows_editor:
        text, tokens = f'LOAD ""{command}\n', _LOAD_CODE if command else _LOAD
    else:
        _press(engine, "j")  # another ROM may have Sinclair's keyword keys, or want the word spelt out
        has_keywords = machine.core.peek(machine.word(E_LINE)) == 0xEF
        if not has_keywords:
            _press(engine, "caps+0")
        elif command:
            _press(engine, "symbol+p", "symbol+p", "caps+symbol", "i")
        text = (f'LOAD ""{command}' if not has_keywords else "" if command else '""') + "\n"
    line, end = key_scripts.lines_of(text)
    engine.perform(key_scripts.typing_lines(engine, [line._replace(tokens=tokens), end]))
    # A 128K now hears the first header as pulses. Golden frames depend on the time that takes.
    machine.insert(Cassette(tape, winds_back=True))
    machine.keys_used, machine.fresh_at = False, None
    return engine


def typing_commands(engine: Engine, commands: tuple[str, ...]) -> Script:
    """Types each command when BASIC next reports, for a player who is watching the tape load."""
    machine = engine.machine
    for command in commands:
        for _ in range(_LONGEST_PRELUDE):
            if machine.report:
                break
            yield 1
        if not machine.report or machine.report[0] in _BREAKS:  # the player has taken over
            return
        yield from _entering(engine, command)


def _entering(engine: Engine, command: str) -> Script:
    if not engine.machine.in_48_basic:
        yield from key_scripts.typing(engine, " ")  # 128 BASIC shows its report until a key is pressed
    yield from key_scripts.typing(engine, f"{command}\n")


def _press(engine: Engine, *chords: str) -> None:
    for chord in chords:
        engine.perform(key_scripts.pressing(engine, keys.parse(chord)))


def _to_first_statement(engine: Engine, limit: int) -> bool:
    """Run to the first statement, to a report, or until loading ceases. False after `limit` frames."""
    machine = engine.machine
    state, position, still = machine.ula.deck, 0, -1

    def is_loading() -> bool:
        nonlocal position, still
        still = 0 if state.playing or state.index != position else still + 1
        position = state.index
        # Some programs start by loading over the stack, and never return to BASIC.
        has_started = position and machine.core.pc >= machine.landmarks.first_program_byte
        return still < _LOADER_PATIENCE and not has_started

    with waits.stopping_at_statement(engine, lambda: state.index):
        reason = engine.wait(is_loading, limit).reason
    if reason == "step" and machine.report:
        engine.run_frames(2)  # so that the ROM is waiting for a key
    return reason != TIMEOUT
