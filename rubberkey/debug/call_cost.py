"""`zx.call`: runs one machine code routine and counts its T-states."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from rubberkey.arguments import whole_number
from rubberkey.core.probe import NO_LINE, has_returned
from rubberkey.debug import call_stack, raw_calls
from rubberkey.debug.debugger import Debugger, debugger_of
from rubberkey.engine import banks, registers
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import BlockInterrupts, Idle, Out, SetCpu
from rubberkey.engine.registers import HIGHEST
from rubberkey.errors import Timeout, UsageError
from rubberkey.machine.machine import Machine
from rubberkey.symbols.expressions import FLAGS
from rubberkey_ula.devices.paging_128 import BANK_BITS
from rubberkey_ula.paging import PAGE

RETURN_ADDRESS = 0x3FFF  # the last byte of the ROM's font, where no program goes by itself
_KEPT = (*(name for name in HIGHEST if name not in tuple("afbcdehl")), "halted")
_JUST_HAPPENED = ("flags_computed_at", "interrupts_deferred_at", "iff2_read_at", "trapped_at")

_PAGING_PORT, _PLUS3_PORT = 0x7FFD, 0x1FFD
_BASIC_ROM = {_PAGING_PORT: 0x10, _PLUS3_PORT: 0x04}  # the bits that page 48 BASIC in
_COPY_AT = {_PAGING_PORT: 0x5B5C, _PLUS3_PORT: 0x5B67}  # BANKM and BANK678, from which the ROM pages back


class _Registers(SimpleNamespace):
    def __getattr__(self, name: str) -> bool:
        if name not in FLAGS:
            raise AttributeError(f"the Z80 has no register or flag {name!r}")
        return bool(self.f >> FLAGS[name] & 1)


@dataclass(frozen=True)
class Call:
    """What a routine cost, and what it gave."""

    tstates: int  # from the first instruction through the RET
    contended: int  # how many of them were lost to the ULA
    registers: SimpleNamespace  # as the routine left them; also the flags carry, zero, sign and parity

    @property
    def contended_share(self) -> float:
        """The share of the T-states that were lost to the ULA, from 0 to 1."""
        return self.contended / self.tstates

    @property
    def signed(self) -> SimpleNamespace:
        """The registers as two's complement numbers."""
        values = {name: value for name, value in vars(self.registers).items() if HIGHEST[name] >= 0xFF}
        return SimpleNamespace(
            **{name: n - (HIGHEST[name] + 1) * (n > HIGHEST[name] // 2) for name, n in values.items()}
        )


def wrapped(engine: Engine, what: str, value: Any, highest: int) -> int:
    lowest = -(highest + 1) // 2 if highest >= 0xFF else 0
    number = whole_number(what, engine.symbols.resolve(value), highest, lowest)
    return number % (highest + 1)


def _checked(engine: Engine, given: dict[str, Any], otherwise: dict[str, int]) -> dict[str, int]:
    for name in given:
        if name in ("pc", "iff1", "iff2"):
            raise UsageError(f"{name} cannot be given: the address and `interrupts` set it")
        if name not in HIGHEST and name not in FLAGS:
            raise UsageError(f"the Z80 has no register {name!r}")
    values = {
        name: wrapped(engine, f"register {name}", value, HIGHEST[name])
        for name, value in given.items()
        if name not in FLAGS
    }
    values = {name: value for name, value in otherwise.items() if name not in values} | values
    for name in given.keys() & FLAGS.keys():
        latest = next(
            (values[each] for each in reversed(values) if each in ("f", "af")), engine.machine.core.f
        )
        flags = latest & 0xFF & ~(1 << FLAGS[name])
        values.pop("f", None)
        values["f"] = flags | wrapped(engine, f"the flag {name}", given[name], 1) << FLAGS[name]
    return values


def stacked(engine: Engine, arguments: Any) -> bytes:
    if isinstance(arguments, str | bytes) or not isinstance(arguments, Iterable):
        raise UsageError(f"stack takes a list of words and bytes objects, not {arguments!r}")
    return b"".join(
        each
        if isinstance(each, bytes)
        else wrapped(engine, "a stack argument", each, 0xFFFF).to_bytes(2, "little")
        for each in arguments
    )


def _latches(machine: Machine) -> dict[int, int]:
    """What each paging port holds."""
    second = {_PLUS3_PORT: machine.ula.gate_array.latch} if "gate_array" in machine.model.devices else {}
    return {_PAGING_PORT: machine.ula.paging_128.latch} | second


def enter(engine: Engine, start: int) -> None:
    """Go to a routine for good, whose return address is on the stack already."""
    banks.jump(engine, start)
    debugger = debugger_of(engine)
    debugger.probe.calls.depth = 0
    call_stack.begin_routine(debugger.probe.calls, engine.machine)
    debugger.trust_calls()


def _run(engine: Engine, end: int, interrupts: bool) -> bool:
    """Run the routine. False if it has not returned by the clock `end`, or waits for what cannot come."""
    machine = engine.machine
    try:
        while machine.clock < end and not (machine.core.halted and not (interrupts and machine.core.iff1)):
            if not (interrupts or machine.ula.interrupt_blocked):  # a Timex's port 0xFF lifts it
                engine.apply(BlockInterrupts(True))
            frame_end = (machine.ula.frame + 1) * machine.frame_length
            if engine.run_until(min(end, frame_end), with_scripts=False):
                return True
        return False
    finally:
        if not interrupts:
            engine.apply(BlockInterrupts(False))


def why_not_back(engine: Engine, plan: Plan, name: str) -> str:
    """What became of a routine that has not returned."""
    core = engine.machine.core
    at = banks.visible(engine).describe(core.pc)
    if core.pc == plan.return_address and not core.halted:
        return f"{name} did not return: with no RET, it ran on to {at}"
    if not core.halted or (plan.interrupts and core.iff1):
        return f"{name} did not return in {plan.timeout} frames: PC is {at}"
    advice = "" if plan.interrupts else "; if it waits for one, give --interrupts (interrupts=True in Python)"
    return f"{name} did not return: it halted with interrupts off, and PC is {at}{advice}"


def checked_frame_tstate(machine: Machine, value: Any) -> int:
    if not machine.rom_end and value != 0:
        raise UsageError("a bare Z80 has no contention, so frame_tstate does not apply")
    return whole_number("the starting T-state", value, machine.frame_length - 1)


class Plan:
    """A call with its arguments checked, and its stack and paging chosen."""

    def __init__(
        self,
        engine: Engine,
        address: int | str,
        interrupts: bool,
        timeout: int,
        stack: Any,
        given: dict[str, Any],
    ) -> None:
        engine.require_rest()
        machine, self.interrupts = engine.machine, interrupts
        self.start = start = engine.symbols.address(address)
        self.timeout = whole_number("the timeout", timeout, lowest=1)
        is_raw = raw_calls.applies(machine)
        self.values = values = _checked(
            engine, given, raw_calls.starting_registers(machine) if is_raw else {}
        )
        self.arguments = stacked(engine, stack)
        size = 2 + len(self.arguments)
        latch, self._latches_before = banks.latch_for(engine, start), _latches(machine)
        latches = self._latches_before | ({} if latch is None else {_PAGING_PORT: latch})
        if is_raw and "sp" not in values:
            values["sp"] = raw_calls.stack_top(machine, None if latch is None else latch & BANK_BITS, size)
        self._copies: dict[int, bytes] = {}
        if is_raw and start >= PAGE and machine.model.has_menu and not machine.in_48_basic:
            self._copies = {port: machine.read(_COPY_AT[port], 1) for port in latches}
            latches = {port: value | _BASIC_ROM[port] for port, value in latches.items()}  # as under USR
        self._latches = latches
        self._paged = [port for port in latches if latches[port] != self._latches_before[port]]
        top = values.get("sp", machine.core.sp)
        self.sp = (top or 0x10000) - size
        if self.sp < machine.rom_end:
            where = "in ROM" if machine.rom_end else "below address 0"
            raise UsageError(f"with SP at {top} the return address would be {where}: give another sp")
        # A bare Z80 may have code anywhere, except in the place that holds the return address.
        self.return_address = RETURN_ADDRESS if machine.rom_end else self.sp

    def begin(self, engine: Engine, frame_tstate: int) -> None:
        """Put the machine at the routine's first instruction."""
        if engine.machine.rom_end:
            engine.apply(Idle(frame_tstate))
        for port in self._paged:
            engine.apply(Out(port, self._latches[port]))
        for port in self._copies:
            engine.write(_COPY_AT[port], bytes([self._latches[port]]))
        enabled = dict.fromkeys(("iff1", "iff2"), self.interrupts)
        registers.write(engine, self.values | enabled | {"pc": self.start, "sp": self.sp})
        # So that the routine's own code is first.
        engine.apply(SetCpu({"interrupts_deferred_at": engine.machine.core.fetches}))
        engine.write(self.sp, self.return_address.to_bytes(2, "little") + self.arguments)

    def page_back(self, engine: Engine) -> None:
        for port in self._paged:
            engine.apply(Out(port, self._latches_before[port]))
        for port, copy in self._copies.items():
            engine.write(_COPY_AT[port], copy)


def call(debugger: Debugger, plan: Plan, frame_tstate: int) -> Call:
    engine, machine = debugger.engine, debugger.machine
    core, probe = machine.core, debugger.probe
    frame_tstate = checked_frame_tstate(machine, frame_tstate)
    calls = call_stack.saved(debugger.calls)
    before = {name: getattr(core, name) for name in _KEPT}
    recent = [name for name in _JUST_HAPPENED if getattr(core, name) == core.fetches]
    had_passed, line = debugger.has_passed, probe.line

    plan.begin(engine, frame_tstate)
    call_stack.begin_routine(probe.calls, machine)
    debugger.trust_calls()
    clock, contended, probe.line = machine.clock, probe.contended, NO_LINE
    with debugger.without_points(), debugger.aiming(goals=[plan.return_address]):
        arrived = _run(engine, clock + plan.timeout * machine.frame_length, plan.interrupts)
    if not (arrived and has_returned(core, probe, plan.sp)):
        raise Timeout(why_not_back(engine, plan, engine.symbols.describe(plan.start)))
    left = _Registers(**{name: registers.read(machine, name) for name in HIGHEST})
    result = Call(machine.clock - clock, probe.contended - contended, left)

    engine.apply(SetCpu(before | dict.fromkeys(recent, core.fetches)))
    plan.page_back(engine)
    call_stack.restore(probe.calls, calls)
    debugger.trust_calls()
    probe.line = line
    if had_passed:
        debugger.pass_here()
    return result
