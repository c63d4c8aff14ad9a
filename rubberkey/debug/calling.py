"""`zx.call`: what one routine costs."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from rubberkey.arguments import whole_number
from rubberkey.debug.debugger import Debugger
from rubberkey.engine import registers
from rubberkey.engine.inputs import Idle, SetCpu
from rubberkey.engine.registers import HIGHEST
from rubberkey.errors import UsageError
from rubberkey.machine.compiled.probe import NO_LINE
from rubberkey_ula.paging import PAGE

RETURN_ADDRESS = 0x3FFF  # the last byte of the ROM's font, where no program goes by itself
_KEPT = (*(name for name in HIGHEST if name not in tuple("afbcdehl")), "halted")
_JUST_HAPPENED = ("flags_computed_at", "interrupts_deferred_at", "iff2_read_at", "trapped_at")


@dataclass(frozen=True)
class Call:
    """What a routine cost, and what it gave."""

    tstates: int  # from the first instruction through the RET
    contended: int  # how many of them were lost to the ULA
    registers: SimpleNamespace  # as the routine left them

    @property
    def contended_share(self) -> float:
        """From 0 to 1."""
        return self.contended / self.tstates


def call(
    debugger: Debugger,
    address: int | str,
    frame_tstate: int,
    interrupts: bool,
    timeout: int,
    given: dict[str, Any],
) -> Call:
    engine, machine = debugger.engine, debugger.machine
    core, probe = machine.core, debugger.probe
    start = engine.symbols.address(address)
    frame_tstate = whole_number("the starting T-state", frame_tstate, machine.frame_length - 1)
    timeout = whole_number("the timeout", timeout, lowest=1)
    for name in given:
        if name in ("pc", "iff1", "iff2"):
            raise UsageError(f"{name} cannot be given: the address and `interrupts` set it")
        if name not in HIGHEST:
            raise UsageError(f"the Z80 has no register {name!r}")
    values = registers.checked(engine, given)
    sp = values.get("sp", core.sp) - 2 & 0xFFFF
    if not PAGE <= sp < 0xFFFF:
        raise UsageError(f"with SP at {sp + 2 & 0xFFFF} the return address would be in ROM: give another sp")
    before = {name: getattr(core, name) for name in _KEPT}
    recent = [name for name in _JUST_HAPPENED if getattr(core, name) == core.fetches]
    had_passed, line = debugger.has_passed, probe.line

    engine.apply(Idle(frame_tstate))
    registers.write(engine, values | {"pc": start, "sp": sp, "iff1": interrupts, "iff2": interrupts})
    engine.apply(SetCpu({"interrupts_deferred_at": core.fetches}))  # so that the routine's own code is first
    engine.write(sp, RETURN_ADDRESS.to_bytes(2, "little"))
    clock, contended, probe.line = machine.clock, probe.contended, NO_LINE
    with debugger.without_points(), debugger.aiming(goal=RETURN_ADDRESS):
        returned = engine.run_until(clock + timeout * machine.frame_length, with_scripts=False)
    if not returned:
        name, at = engine.symbols.describe(start), engine.symbols.describe(core.pc)
        state = "halted with interrupts off, and " if core.halted and not core.iff1 else ""
        raise TimeoutError(f"{name} did not return in {timeout} frames: {state}PC is {at}")
    left = SimpleNamespace(**{name: registers.read(machine, name) for name in HIGHEST})
    result = Call(machine.clock - clock, probe.contended - contended, left)

    engine.apply(SetCpu(before | dict.fromkeys(recent, core.fetches)))
    probe.line = line
    if had_passed:
        debugger.pass_here()
    return result
