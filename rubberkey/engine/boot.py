"""Switching a machine on, and resetting it."""

from collections import Counter
from functools import lru_cache

from rubberkey.engine import key_scripts
from rubberkey.engine.engine import Engine, Listing
from rubberkey.engine.inputs import WindTape
from rubberkey.machine import disks
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import Header
from rubberkey_ula import hardware
from rubberkey_ula.models import Board

_SHORTEST_BOOT, _LONGEST_BOOT = 51, 150  # frames, round what Sinclair's ROMs need


@lru_cache(maxsize=8)
def _booted(board: Board) -> Checkpoint:
    """A machine at the ROM's first wait for a key. That is the same every time, so it is remembered."""
    engine = Engine(machine := Machine(board))
    engine.run_frames(_SHORTEST_BOOT)
    engine.wait(lambda: not machine.awaits_key, _LONGEST_BOOT - _SHORTEST_BOOT)
    machine.core.t = 0  # drop the overshoot, so that frames and T-states count from one moment
    machine.start_counting()
    return machine.checkpoint()


@lru_cache(maxsize=4)
def _in_usr0_mode(board: Board) -> Checkpoint:
    if not board.model.has_menu:
        raise MediaError(f"USR 0 mode needs a model with 128 BASIC, which the {board.model.title} is not")
    engine = switch_on(board)
    engine.perform(key_scripts.typing(engine, "RANDOMIZE USR 0\n"))
    machine = engine.machine
    engine.wait(lambda: not (machine.awaits_key and machine.in_48_basic), _LONGEST_BOOT)
    return machine.checkpoint()


def switch_on(board: Board, usr0: bool = False) -> Engine:
    """A new machine that waits for a key. USR 0 mode is 48 BASIC with the 128K's paging left open."""
    return Engine(Machine.at(_in_usr0_mode(board) if usr0 else _booted(board)))


def reset(engine: Engine) -> None:
    """Switch off and on. Tape, disk and paper stay where they are."""
    machine = engine.machine
    spare = switch_on(machine.board)
    spare.machine.fast = machine.fast
    disks.carry(machine, spare.machine)
    for device in hardware.devices(machine.board):
        device.carry(machine.ula, spare.machine.ula)
    spare.machine.insert(machine.cassette)
    spare.apply(WindTape(machine.tape_index))
    take_over(engine, spare.machine)


def take_over(engine: Engine, spare: Machine, listing: Listing | None = None) -> None:
    """Become a spare machine. Resets and loads are done on one, so that a failure harms nothing."""
    spare.saved = _joined(engine.machine.saved, spare.saved)
    engine.restart(spare.checkpoint(), listing)


def _joined(own: tuple[bytes, ...], brought: tuple[bytes, ...]) -> tuple[bytes, ...]:
    """A machine's SAVEd blocks, and then those files of a snapshot's that are not among them."""
    if brought[: len(own)] == own:
        return brought
    known, new = Counter(_files(own)), list[bytes]()
    for file in _files(brought):
        known[file] -= 1
        new += file if known[file] < 0 else ()
    blocks = (*own, *new)
    # A header whose data is yet to be SAVEd must be the last.
    if brought and Header.of(brought[-1]) and blocks[-1] != brought[-1]:
        return *blocks, brought[-1]
    return blocks


def _files(blocks: tuple[bytes, ...]) -> list[tuple[bytes, ...]]:
    """Each header with its data, and any other block alone."""
    files: list[tuple[bytes, ...]] = []
    for block in blocks:
        if files and Header.of(files[-1][-1]) and not Header.of(block):
            files[-1] += (block,)
        else:
            files.append((block,))
    return files
