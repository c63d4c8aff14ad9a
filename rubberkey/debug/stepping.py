"""Step into, over and out."""

from rubberkey.debug.code import instruction_at
from rubberkey.debug.debugger import Debugger
from rubberkey.engine.stop import Stop
from rubberkey.machine.compiled.probe import BY_RET, BY_RET_OR_JUMP, INSTRUCTION

_REPEATS = ("LDIR", "LDDR", "CPIR", "CPDR", "INIR", "INDR", "OTIR", "OTDR")


class Stepper:
    def __init__(self, debugger: Debugger, timeout: int) -> None:
        self._debugger, self._timeout, machine = debugger, timeout, debugger.machine
        self._engine, self._core = debugger.engine, machine.core
        self._deadline = machine.clock + timeout * machine.frame_length

    def into(self, count: int) -> Stop:
        return self._land(self._steps(count) if count else Stop("step", self._core.pc))

    def out(self) -> Stop:
        self._debugger.pass_here()
        return self._land(self._run(returning=BY_RET))

    def over(self) -> Stop:
        return self._land(self._over())

    def _over(self) -> Stop:
        core = self._core
        if core.halted:
            return self._run(goal=core.pc)
        while True:
            instruction, sp = instruction_at(self._engine, core.pc), core.sp
            stop = self._steps(1)
            if stop.hit or self._debugger.probe.step_kind == INSTRUCTION:
                break
            stop = self._run(returning=BY_RET_OR_JUMP)  # an interrupt came first
            if stop.hit or core.pc != instruction.address:
                return stop
        after = instruction.address + len(instruction.code) & 0xFFFF
        if stop.hit:
            return stop
        if core.halted or (instruction.text in _REPEATS and core.pc != after):
            return self._run(goal=after)
        if instruction.text.startswith(("CALL", "RST")) and core.sp != sp and core.pc != after:
            return self._run(returning=BY_RET_OR_JUMP)
        return stop

    def _steps(self, count: int) -> Stop:
        self._debugger.pass_here()
        return self._run(steps=count)

    def _run(self, **aim: int) -> Stop:
        with self._debugger.aiming(**aim):
            stop = self._engine.run_until(self._deadline)
        if stop is None:
            at = self._engine.symbols.describe(self._core.pc)
            raise TimeoutError(f"the step did not end in {self._timeout} frames: PC is {at}")
        return stop

    def _land(self, stop: Stop) -> Stop:
        if not stop.hit:
            self._debugger.pass_here()
        self._engine.reports_seen = self._core.reports
        return stop
