"""Booting, and getting the ROM to load a tape's first program."""

import math

from rubberkey.engine import typist
from rubberkey.machine import keys
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.compiled import traps
from rubberkey.machine.firmware import FIRST_PROGRAM_BYTE
from rubberkey.machine.machine import Board, Machine
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import CODE, PROGRAM
from rubberkey_media.tape.tape import Tape

_BOOT_FRAMES = 150  # Sinclair's ROMs need fewer
_LOADER_PATIENCE = 250  # frames in which the tape does not move


def boot(machine: Machine, board: Board) -> None:
    """From power-on to the ROM's first wait for a key."""
    machine.power_on(board)
    machine.run_frames(50)
    for _ in range(_BOOT_FRAMES - 50):
        machine.run_frames(1)
        if machine.awaits_key:
            break
    machine.core.t = 0  # drop the overshoot, so that frames and T-states count from one moment
    machine.start_counting()


def command_for(tape: Tape) -> str:
    """What a user would type after LOAD "" for this tape."""
    blocks = [block for block in tape.blocks if not block.silent]
    types = {block.header.type for block in blocks if block.header}
    if PROGRAM not in types and CODE in types:
        return " CODE"
    if PROGRAM not in types and blocks and all(block.standard for block in blocks):
        shown = "; ".join(block.description for block in blocks[:4]) + ("; ..." if len(blocks) > 4 else "")
        raise MediaError(f"the tape has no program or code for LOAD to start with; it holds: {shown}")
    return ""


def load_tape(machine: Machine, board: Board, tape: Tape, fast: bool, limit: int | None = None) -> None:
    """Stops before the first statement, at a report, when loading ceases, or after `limit` frames."""
    command, cassette = command_for(tape), Cassette(tape)
    boot(machine, board)
    machine.fast = fast
    enter_load(machine, command)
    machine.insert(cassette)

    state, core = machine.ula.deck, machine.core
    position = still = 0
    last_frame = math.inf if limit is None else machine.ula.frame + limit
    while still < _LOADER_PATIENCE and machine.ula.frame < last_frame:
        reason = machine.run_frames(1, traps.STATEMENT | traps.REPORT)
        if reason == traps.REPORT:
            machine.run_frames(2)  # so that the picture has it
            return
        # Some programs start by loading over the stack, and never return to BASIC.
        if state.index and (reason == traps.STATEMENT or core.pc >= FIRST_PROGRAM_BYTE):
            return
        still = 0 if state.playing or state.index != position else still + 1
        position = state.index


def enter_load(machine: Machine, command: str) -> None:
    """With the deck still empty, the ROM is left listening."""
    if machine.model == "128k" and not command:
        text = "\n"  # the menu's Tape Loader
    elif machine.knows_editor:
        text = f'LOAD ""{command}\n'
    else:
        _press(machine, "j")  # another ROM may have Sinclair's keyword keys, or want the word spelt out
        has_keywords = machine.core.peek(machine.word(E_LINE)) == 0xEF
        if not has_keywords:
            _press(machine, "caps+0")
        elif command:
            for key in ("symbol+p", "symbol+p", "caps+symbol", "i"):
                _press(machine, key)
        text = (f'LOAD ""{command}' if not has_keywords else "" if command else '""') + "\n"
    for _ in typist.typing(machine, text):
        machine.run_frames(1)


def _press(machine: Machine, key: str) -> None:
    for held in keys.parse(key), 0:
        keys.set_held(machine, held)
        machine.run_frames(5)
