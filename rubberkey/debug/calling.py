"""`zx.call`: what one routine costs."""

from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from rubberkey.api.registers import HIGHEST
from rubberkey.arguments import whole_number
from rubberkey.debug.debugger import Debugger
from rubberkey.engine.inputs import idle_until
from rubberkey.errors import UsageError
from rubberkey.machine.compiled.probe import NO_LINE
from rubberkey_ula.paging import PAGE

RETURN_ADDRESS = 0x3FFF  # the last byte of the ROM's font, where no program goes by itself
_KEPT = (*(name for name in HIGHEST if name not in tuple("afbcdehl")), "halted")
_JUST_HAPPENED = ("flags_computed_at", "interrupts_deferred_at", "iff2_read_at", "trapped_at")


@dataclass(frozen=True)
class Call:
    tstates: int  # from the first instruction through the RET
    contended: int  # how many of them were lost to the ULA
    registers: SimpleNamespace  # as the routine left them

    @property
    def contended_share(self) -> float:
        return self.contended / self.tstates


def call(
    debugger: Debugger,
    address: int | str,
    frame_tstate: int,
    interrupts: bool,
    timeout: int,
    given: dict[str, Any],
) -> Call:
    zx, machine, instrument = debugger.zx, debugger.machine, debugger.instrument
    core, probe = machine.core, instrument.probe
    start = zx.labels._address(address)
    frame_tstate = whole_number("the starting T-state", frame_tstate, machine.frame_length - 1)
    timeout = whole_number("the timeout", timeout, lowest=1)
    values = _checked(given, zx.labels._resolve)
    sp = values.get("sp", core.sp) - 2 & 0xFFFF
    if not PAGE <= sp < 0xFFFF:
        raise UsageError(f"with SP at {sp + 2 & 0xFFFF} the return address would be in ROM: give another sp")
    before = {name: getattr(core, name) for name in _KEPT}
    recent = [name for name in _JUST_HAPPENED if getattr(core, name) == core.fetches]
    had_passed, line = instrument.has_passed, probe.line

    debugger.do(partial(idle_until, frame_tstate))
    for name, value in (values | {"pc": start, "sp": sp, "iff1": interrupts, "iff2": interrupts}).items():
        setattr(zx.registers, name, value)
    core.interrupts_deferred_at = core.fetches  # so that the count starts with the routine's own instruction
    machine.write(sp, RETURN_ADDRESS.to_bytes(2, "little"))
    clock, contended, probe.line = machine.clock, probe.contended, NO_LINE
    with debugger.without_points(), instrument.aiming(goal=RETURN_ADDRESS):
        returned = debugger.run_until(clock + timeout * machine.frame_length, with_scripts=False)
    if not returned:
        name, at = zx.labels._describe(start), zx.labels._describe(core.pc)
        state = "halted with interrupts off, and " if core.halted and not core.iff1 else ""
        raise TimeoutError(f"{name} did not return in {timeout} frames: {state}PC is {at}")
    registers = SimpleNamespace(**{name: getattr(zx.registers, name) for name in HIGHEST})
    result = Call(machine.clock - clock, probe.contended - contended, registers)

    for name, value in (before | dict.fromkeys(recent, core.fetches)).items():
        setattr(core, name, value)
    probe.line = line
    if had_passed:
        instrument.pass_here()
    return result


def _checked(given: dict[str, Any], resolve: Any) -> dict[str, int]:
    for name in given:
        if name in ("pc", "iff1", "iff2"):
            raise UsageError(f"{name} cannot be given: the address and `interrupts` set it")
        if name not in HIGHEST:
            raise UsageError(f"the Z80 has no register {name!r}")
    return {name: whole_number(f"register {name}", resolve(given[name]), HIGHEST[name]) for name in given}
