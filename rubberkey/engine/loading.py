"""Resets and loads. Each is done on a spare machine, so that one that fails or is cut short harms nothing."""

from functools import lru_cache

import rubberkey_roms as roms
from rubberkey import files
from rubberkey.arguments import UNBOUNDED
from rubberkey.engine import typist
from rubberkey.engine.driver import Driver
from rubberkey.engine.engine import TIMEOUT, Engine
from rubberkey.engine.inputs import WindTape
from rubberkey.engine.stop import Stop
from rubberkey.errors import blaming, warn
from rubberkey.machine import keys, snapshots
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.compiled import traps
from rubberkey.machine.firmware import FIRST_PROGRAM_BYTE
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.still import Still
from rubberkey_media.tape.block import CODE, PROGRAM
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import MODELS, Board
from rubberkey_ula.paging import screen_place

_SEED = 0x5C76
_SHORTEST_BOOT, _LONGEST_BOOT = 51, 150  # frames, round what Sinclair's ROMs need
_LOADER_PATIENCE = 250  # frames in which the tape does not move


@lru_cache(maxsize=8)
def _booted(board: Board) -> Checkpoint:
    """At the ROM's first wait for a key. That is the same every time, so each board boots only once."""
    engine = Engine(machine := Machine(board))
    engine.run_frames(_SHORTEST_BOOT)
    engine.wait(lambda: not machine.awaits_key, _LONGEST_BOOT - _SHORTEST_BOOT)
    machine.core.t = 0  # drop the overshoot, so that frames and T-states count from one moment
    machine.start_counting()
    return machine.checkpoint()


def switch_on(board: Board) -> Engine:
    return Engine(Machine.at(_booted(board)))


def reset(engine: Engine, *, afresh: bool = False) -> None:
    """The tape stays where it is. `afresh` goes back to the board that was chosen, with the deck empty."""
    machine = engine.machine
    spare = switch_on(engine.board if afresh else machine.board)
    spare.machine.fast = machine.fast
    if not afresh:
        spare.machine.insert(machine.cassette)
        spare.apply(WindTape(machine.tape_index))
    _take_over(engine, spare.machine)


def load(engine: Engine, opened: files.Opened, fast: bool = True, limit: int = UNBOUNDED) -> bool:
    """False if a tape has not come to its program in `limit` frames."""
    value, in_time = opened.value, True
    with blaming(opened.name):
        if isinstance(value, Still):
            machine = _showing(engine.machine.fork(), value)
        elif isinstance(value, Snapshot):
            machine, warnings = snapshots.revive(value, _board_for(value, engine.board))
            warn(opened.name, warnings)
            machine.fast &= fast
        else:
            machine, in_time = _with_program(_listening(engine.board, value, fast), limit)
            engine.sources |= {opened.path} if opened.path else set()
    listing = (str(opened.path or opened.name), opened.dialect) if opened.format == ".bas" else None
    _take_over(engine, machine, engine.listing if isinstance(value, Still) else listing)
    return in_time


def begin_loading(engine: Engine, tape: Tape) -> None:
    """Only enter LOAD "", so that the player sees and hears all of the tape."""
    _take_over(engine, _listening(engine.board, tape, fast=False).machine)


def set_seed(engine: Engine, seed: int | None) -> None:
    if seed is not None:
        engine.write(_SEED, seed.to_bytes(2, "little"))


def _take_over(engine: Engine, machine: Machine, listing: tuple[str, str | None] | None = None) -> None:
    machine.saved = engine.machine.saved
    engine.restart(machine.checkpoint(), listing)


def _showing(machine: Machine, still: Still) -> Machine:
    machine.write_at(screen_place(machine.ula.shadow_shown), still.data)
    Engine(machine).run_frames(2 if machine.core.t > 100 else 1)  # so that the picture has it
    machine.start_counting()
    return machine


def _board_for(snapshot: Snapshot, chosen: Board) -> Board:
    model = MODELS[snapshot.model]
    rom = chosen.rom if model is chosen.model else roms.genuine(model.roms)
    # Many writers store "no joystick" and "issue 3" for want of knowing better. Our own files know.
    if snapshot.private:
        return Board(model, rom, snapshot.issue, bool(snapshot.kempston))
    return Board(model, rom, min(snapshot.issue, chosen.issue), chosen.kempston)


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


def _listening(board: Board, tape: Tape, fast: bool) -> Engine:
    command, engine = command_for(tape), switch_on(board)
    machine = engine.machine
    machine.fast = fast
    if board.model.has_menu and not command:
        text = "\n"  # the Tape Loader
    elif machine.knows_editor:
        text = f'LOAD ""{command}\n'
    else:
        _press(engine, "j")  # another ROM may have Sinclair's keyword keys, or want the word spelt out
        has_keywords = machine.core.peek(machine.word(E_LINE)) == 0xEF
        if not has_keywords:
            _press(engine, "caps+0")
        elif command:
            _press(engine, "symbol+p", "symbol+p", "caps+symbol", "i")
        text = (f'LOAD ""{command}' if not has_keywords else "" if command else '""') + "\n"
    engine.perform(typist.typing(engine, text))
    machine.insert(Cassette(tape))
    return engine


def _press(engine: Engine, *chords: str) -> None:
    for chord in chords:
        engine.perform(typist.pressing(engine, keys.parse(chord)))


class _ToFirstStatement(Driver):
    def run(self, clock: int) -> Stop | None:
        machine = self.machine
        reason = machine.run_until(clock, traps.STATEMENT | traps.REPORT)
        has_begun = reason == traps.STATEMENT and machine.ula.deck.index
        return Stop("step", machine.core.pc) if has_begun or reason == traps.REPORT else None


def _with_program(engine: Engine, limit: int) -> tuple[Machine, bool]:
    """Stops before the first statement, at a report, when loading ceases, or after `limit` frames."""
    machine, plain = engine.machine, engine.driver
    state, position, still = machine.ula.deck, 0, -1

    def is_loading() -> bool:
        nonlocal position, still
        still = 0 if state.playing or state.index != position else still + 1
        position = state.index
        # Some programs start by loading over the stack, and never return to BASIC.
        return still < _LOADER_PATIENCE and not (position and machine.core.pc >= FIRST_PROGRAM_BYTE)

    engine.driver = _ToFirstStatement(machine)
    reason = engine.wait(is_loading, limit).reason
    if reason == "step" and machine.report:
        engine.driver = plain
        engine.run_frames(2)  # so that the picture has it
    machine.start_counting()
    return machine, reason != TIMEOUT
