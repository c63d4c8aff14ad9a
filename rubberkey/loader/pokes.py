"""Pokes that are made before a tape has loaded, and again afterwards if loading has overwritten them."""

from contextlib import suppress

from rubberkey.engine import banks, status, waits
from rubberkey.engine.engine import Engine
from rubberkey.errors import Timeout
from rubberkey.machine.machine import Machine

_TO_TAKE_OVER = 250  # frames in which a protected program unpacks itself
_STEPS = 25 * 70_000, 70_000, 500, 1  # T-states, in which a moment is narrowed down


class EarlyPokes:
    """Pokes that outlast loading. Call `watch` before each run, since a key may change when that ends."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._pending: dict[int, int] = {}

    def poke(self, address: int, value: int) -> None:
        banks.write(self._engine, address, bytes([value]))
        if status.has_more_tape(self._engine.machine):
            self._pending[address] = value

    def watch(self) -> None:
        if self._pending and (clock := _end_of_loading(self._engine)) is not None:
            self._engine.alarm = clock, self._repeat

    def _repeat(self) -> None:
        for address, value in self._pending.items():
            banks.write(self._engine, address, bytes([value]))
        self._pending.clear()


def _end_of_loading(engine: Engine) -> int | None:
    """The clock at which the last of what loads by itself is in place, before the program has used it."""
    twin = engine.bare_fork()
    with suppress(Timeout):
        waits.finish_loading(twin)
    cassette, end = twin.machine.cassette, twin.machine.tape_index
    last = cassette.last_step(end) if cassette else None
    if not cassette or last is None or last == cassette.last_step(engine.machine.tape_index):
        return None
    machine = engine.machine.fork()
    for step in _STEPS:
        before = machine.checkpoint()
        while cassette.last_step(machine.tape_index) != last and machine.clock < twin.machine.clock:
            before = machine.checkpoint()
            machine.run_until(machine.clock + step)
        if step != _STEPS[-1]:
            machine.restore(before)
    return _taking_over(machine)


def _taking_over(machine: Machine) -> int:
    """The clock at which the program starts. Its own loader may yet check, decrypt or move the bytes."""
    start, step = machine.clock, _STEPS[2]
    while status.rom_listens(machine) and machine.clock < start + machine.frame_length:
        machine.run_until(machine.clock + 1)
    if status.is_in_rom(machine):
        return machine.clock
    machine.run_until(start + machine.frame_length)  # past the loader's last look at the tape
    reads = machine.core.row_reads
    while machine.clock < start + _TO_TAKE_OVER * machine.frame_length:
        if machine.core.iff1 or machine.core.row_reads != reads:
            return machine.clock
        machine.run_until(machine.clock + step)
    return start + machine.frame_length
