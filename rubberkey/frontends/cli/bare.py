"""`--model z80`: starts a bare CPU for a command, and takes the steps that it has."""

import argparse

from rubberkey.api.handle import engine_of
from rubberkey.api.z80 import Z80
from rubberkey.debug import call_cost
from rubberkey.debug.debugger import debugger_of
from rubberkey.engine.bare import BareEngine
from rubberkey.errors import Failure, Timeout, UsageError
from rubberkey.frontends.cli import assertions
from rubberkey.frontends.cli.options import refuse_spectrum_options
from rubberkey.frontends.cli.step_options import Step
from rubberkey.loader import machine_code, usr_entry
from rubberkey.symbols.table import Symbols

_HALT = b"\x76"
_STEPS = "frames", "until", "poke", "assert"


def start(args: argparse.Namespace, labels: Symbols) -> tuple[Z80, int | None]:
    """A CPU with any FILE loaded, and where that is usually entered."""
    refuse_spectrum_options(args)
    cpu = Z80()
    engine_of(cpu).symbols = labels
    if args.file is None:
        if args.address is not None:
            raise UsageError("--address needs a FILE")
        return cpu, None
    if args.address is None and not machine_code.is_intel_hex(args.file):
        raise UsageError(f"{args.file}: a bare Z80 takes an .ihx, or raw machine code with --address")
    origin = None if args.address is None else labels.address(args.address)
    blocks = machine_code.read(args.file, origin, lowest=0)
    for address, data in blocks:
        cpu.load(data, address)
    return cpu, usr_entry.usual_entry(blocks, labels) if origin is None else origin


class Program:
    """FILE, about to be entered at --start as a routine is. If it returns, it comes to a HALT."""

    def __init__(self, args: argparse.Namespace, labels: Symbols) -> None:
        self.cpu, usual = start(args, labels)
        engine = engine_of(self.cpu)
        assert isinstance(engine, BareEngine)
        self._engine, self._timeout = engine, args.timeout
        entry = (usual or 0) if args.start is None else args.start
        plan = call_cost.Plan(engine, entry, False, 1, [_HALT], {})
        self._exit = plan.return_address = plan.sp + 2
        plan.begin(engine, 0)
        call_cost.enter(engine, plan.start)

    def take(self, steps: list[Step]) -> None:
        """Take the steps and, if none runs the CPU before an --assert or the end, run it to its finish."""
        for name, _ in steps:
            if name not in _STEPS:
                raise UsageError(f"--{name} needs a Spectrum; a bare Z80 has --{', --'.join(_STEPS)}")
        has_run = False
        for name, value in steps:
            if name == "poke":
                self.cpu.memory[value[0]] = value[1]
                continue
            if name == "frames":
                self.cpu.run(frames=value)
            elif name == "until":
                self._run_to(value)
            else:
                if not has_run:
                    self._finish()
                assertions.require(self._engine, value)
            has_run = True
        if not has_run:
            self._finish()

    def _run_to(self, place: str) -> None:
        with self.cpu.break_at(place) as point:
            self._finish(f"not reached {place}")
        if not point.hits:
            end = "halted" if self.cpu.halted else "returned"
            raise Failure(f"the program {end} after {self.cpu.tstates:,} T-states, without reaching {place}")

    def _finish(self, unmet: str = "neither returned nor halted") -> None:
        """Run until the program returns, halts or comes to a breakpoint."""
        engine, machine = self._engine, self._engine.machine
        with debugger_of(engine).aiming(goals=[self._exit]):
            stop = engine.run_to_halt(machine.clock + self._timeout * machine.frame_length)
        if not stop:
            at = engine.symbols.describe(machine.core.pc)
            raise Timeout(
                f"the program had {unmet} after {self.cpu.tstates:,} T-states: PC is {at}; see --timeout"
            )
