"""`zx.sweep`: shares a routine's inputs among threads, each with a copy of the machine."""

import ctypes
import mmap
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from rubberkey.compiler.native import native
from rubberkey.core import traps
from rubberkey.core.bus import Bus
from rubberkey.core.call_stack import DEEPEST
from rubberkey.core.probe import DIRTY_SHIFT, GOAL
from rubberkey.core.probed import PROBED
from rubberkey.core.sweep import (
    DONE,
    FRAME_TSTATE,
    NOT_BACK,
    PAUSED,
    REGISTERS,
    STACK_WORD,
    Argument,
    Sweeper,
)
from rubberkey.debug.call_cost import Plan, checked_frame_tstate, stacked, why_not_back
from rubberkey.debug.debugger import debugger_of
from rubberkey.debug.sweep_inputs import Inputs, described
from rubberkey.debug.sweep_result import Sweep, bits_of
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import StopReplay
from rubberkey.errors import Failure, Timeout
from rubberkey.machine import storage
from rubberkey.machine.bare import BareMachine
from rubberkey.symbols.expressions import FLAGS

_LARGEST_SHARE = 4096  # inputs that a thread takes at once
_SHARES = 8  # for each thread at least, since inputs differ in cost
_LONGEST = 1 << 60  # T-states


def _pointer(target: Any, kind: Any) -> Any:
    """To an array or structure, which the caller keeps alive."""
    address = target.ctypes.data if isinstance(target, np.ndarray) else ctypes.addressof(target)
    return ctypes.cast(address, ctypes.POINTER(kind))


class _Job:
    """What the threads share: the state at the routine's start, the arguments and the results."""

    def __init__(
        self, engine: Engine, address: int | str, interrupts: bool, timeout: int, inputs: Inputs
    ) -> None:
        given = inputs.whole(0)
        stack, frame_tstate = given.pop("stack"), engine.symbols.resolve(given.pop("frame_tstate", 0))
        self.inputs, self.plan = inputs, Plan(engine, address, interrupts, timeout, stack, given)
        self.origin, self.equip_fork = engine.bare_fork(), engine.driver.equip_fork
        self.origin.apply(StopReplay())
        swept = {axis.name for axis in inputs.axes}
        frame_tstate = checked_frame_tstate(engine.machine, frame_tstate)
        self.plan.begin(self.origin, 0 if "frame_tstate" in swept else frame_tstate)
        self._tables: list[Any] = []
        arguments = self._arguments(given, stack)
        self.arguments = (Argument * len(arguments))(*arguments)
        self.tstates, self.contended = np.zeros(inputs.count, np.int64), np.zeros(inputs.count, np.int64)
        # Mapped pages, unlike numpy's huge ones, cost nothing for a register that never differs.
        cells = mmap.mmap(-1, 2 * len(REGISTERS) * inputs.count, access=mmap.ACCESS_COPY)
        self.differences = np.frombuffer(cells, np.uint16).reshape(len(REGISTERS), -1)
        self.usual = [0] * len(REGISTERS)
        self.end = inputs.count  # lowered to the first input that fails
        self.failures: dict[int, Exception] = {}
        self.lock = threading.Lock()

    def _arguments(self, given: dict[str, Any], stack: list[Any]) -> list[Argument]:
        """Registers are set in the order given and flags last, as for a call, since they may overlap."""
        arguments, registers, stride = [], {}, self.inputs.count
        for axis in self.inputs.axes:
            stride //= len(axis.values)
            if axis.name == "frame_tstate":
                if self.origin.machine.rom_end:
                    arguments.append(self._argument(axis.values, stride, FRAME_TSTATE))
            elif axis.name == "stack":
                arguments.append(self._argument(axis.values & 0xFFFF, stride, STACK_WORD))
                arguments[-1].address = self.plan.sp + 2 + len(stacked(self.origin, stack[: axis.position]))
            else:
                registers[axis.name] = axis.values, stride
        for name in sorted((name for name in given if name != "sp"), key=FLAGS.__contains__):
            values, stride = registers.get(name) or (np.array([self.origin.symbols.resolve(given[name])]), 1)
            target, shift, mask = bits_of(name)
            arguments.append(self._argument(values.astype(np.int64) & mask, stride, target, shift, mask))
        return arguments

    def _argument(self, values: Any, *others: int) -> Argument:
        self._tables.append(values)
        return Argument(_pointer(values, ctypes.c_int64), len(values), *others)


class _Worker:
    """Runs inputs on one machine, which must be as the job's origin is."""

    def __init__(self, job: _Job, engine: Engine) -> None:
        self._job, self._engine = job, engine
        machine, origin = engine.machine, job.origin.machine.core
        # Every input starts with a copy's fields, among which are the pointers that are this machine's own.
        self._start = job.origin.bare_fork()
        job.equip_fork(self._start)  # so that any coverage counts the lines that run
        self._probe = probe = debugger_of(self._start).probe
        probe.marks[job.plan.return_address], probe.goals[job.plan.return_address] = GOAL, -1
        probe.goal_depth = probe.goal_interrupts = DEEPEST
        start = self._start.machine.core
        start.probe, start.stops = ctypes.pointer(probe), traps.SAVE | (traps.LOAD if machine.cassette else 0)
        if isinstance(machine, BareMachine):
            start.link, start.stops_at_halt = ctypes.pointer(machine.link), False
        self._spans = np.array(storage.device_spans(origin), np.int64)
        self._sweeper = sweeper = Sweeper(
            enter=native(PROBED[type(origin)]).run.address,
            core_at=ctypes.addressof(machine.core),
            core=_pointer(machine.core, Bus),
            probe=ctypes.pointer(probe),
            dirty_words=_pointer(probe.dirty, ctypes.c_int64),
            origin=_pointer(start, Bus),
            core_bytes=_pointer(machine.core, ctypes.c_uint8),
            origin_bytes=_pointer(start, ctypes.c_uint8),
            spans=_pointer(self._spans, ctypes.c_int64),
            span_count=len(self._spans),
            arguments=job.arguments,
            argument_count=len(job.arguments),
            interrupts=job.plan.interrupts,
            timeout=min(job.plan.timeout * machine.frame_length, _LONGEST),
            count=job.inputs.count,
            tstates=_pointer(job.tstates, ctypes.c_int64),
            contended=_pointer(job.contended, ctypes.c_int64),
            registers=_pointer(job.differences, ctypes.c_uint16),
        )
        sweeper.disk_at, sweeper.disk_size = storage.disk_span(origin)
        sweeper.drive_b_at, sweeper.drive_b_size = storage.drive_b_span(origin)
        self._run = native(Sweeper).run

    def note_write(self, place: int, old: bytes, data: bytes) -> None:
        """What a user's function writes is undone too."""
        for part in range(place >> DIRTY_SHIFT, (place + len(data) - 1 >> DIRTY_SHIFT) + 1):
            self._probe.dirty[part] = 1

    def run(self, starts: Iterator[int], size: int) -> None:
        """Take shares of the inputs until there are none, or none before one that has failed."""
        job, sweeper = self._job, self._sweeper
        sweeper.usual[:] = job.usual
        for start in starts:
            sweeper.index, sweeper.end, reason = start, min(start + size, job.inputs.count), PAUSED
            while reason == PAUSED and sweeper.index < job.end:
                reason = self._run(ctypes.addressof(sweeper))
            if reason not in (DONE, PAUSED):
                failure = self._failure(reason)
                with job.lock:
                    job.failures[sweeper.index], job.end = failure, min(job.end, sweeper.index)
            if reason != DONE:
                return

    def _failure(self, reason: int) -> Exception:
        job, engine = self._job, self._engine
        name, swept = (
            engine.symbols.describe(job.plan.start),
            described(job.inputs.swept(self._sweeper.index)),
        )
        name += f" with {swept}" if swept else ""
        if reason == NOT_BACK:
            return Timeout(why_not_back(engine, job.plan, name))
        if isinstance(engine.machine, BareMachine):
            try:
                engine.machine.serve_trap(reason)
            except Exception as error:
                error.add_note(f"in the sweep of {name}")
                return error
        return Failure(f"{name} loads or saves a tape, which a sweep cannot undo")


def _run_first(job: _Job, worker: _Worker) -> None:
    """The first input's registers are the usual ones, from which only differences are kept."""
    worker.run(iter([0]), 1)
    job.usual = job.differences[:, 0].tolist()
    job.differences[:, 0] = 0


def _on_copies(job: _Job) -> None:
    worker, count = _Worker(job, job.origin.bare_fork()), job.inputs.count
    _run_first(job, worker)
    threads = min(os.cpu_count() or 1, job.end - 1)
    if threads > 0:
        size = min(count // (threads * _SHARES) + 1, _LARGEST_SHARE)
        starts = iter(range(1, count, size))
        workers = [worker, *(_Worker(job, job.origin.bare_fork()) for _ in range(threads - 1))]
        with ThreadPoolExecutor(threads) as pool:
            try:
                for running in [pool.submit(each.run, starts, size) for each in workers]:
                    running.result()
            finally:
                job.end = 0  # after Ctrl-C, so that the threads end


def _in_place(job: _Job, engine: Engine) -> None:
    """A user's functions know only their own machine, and may count on the order in which they are called."""
    machine, worker = engine.machine, _Worker(job, engine)
    before, outside = machine.checkpoint(), machine.on_write
    try:
        machine.restore(job.origin.machine.checkpoint())
        machine.on_write = worker.note_write
        _run_first(job, worker)
        worker.run(iter([1]), job.inputs.count)
    finally:
        machine.on_write = outside
        machine.restore(before)


def sweep(
    engine: Engine, address: int | str, interrupts: bool, timeout: int, arguments: dict[str, Any]
) -> Sweep:
    job = _Job(engine, address, interrupts, timeout, Inputs(engine, arguments))
    if isinstance(engine.machine, BareMachine) and engine.machine.devices:
        _in_place(job, engine)
    else:
        _on_copies(job)
    if job.failures:
        raise job.failures[min(job.failures)]
    return Sweep(job.inputs, job.tstates, job.contended, job.differences, job.usual)
