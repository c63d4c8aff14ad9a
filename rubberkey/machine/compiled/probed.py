"""The instrumented cores: the same machines, which also count, watch and stop as a `Probe` says.

They add no field, so either build can carry on from where the other stopped. Inside the threaded
code they only count and take notes. Whatever needs thought is done between two stretches of it.
"""

from rubberkey.compiler.hints import outlined, rarely
from rubberkey.machine.compiled import traps
from rubberkey.machine.compiled.conditions import evaluate
from rubberkey.machine.compiled.cores import CORES, named_class
from rubberkey.machine.compiled.probe import (
    BY_RET_OR_JUMP,
    EXECUTE,
    GOAL,
    IN,
    INSTRUCTION,
    INTERRUPT,
    LINE,
    MOST_ACCESSES,
    NMI,
    NO_LINE,
    NOWHERE,
    OUT,
    READ,
    STOPPED,
    WAIT,
    WRITE,
    Access,
)
from rubberkey.machine.compiled.spectrum import Core
from rubberkey_z80 import interrupts

# Compiled code has no super().
_run, _execute, _take_interrupt, _stay_halted = Core.run, Core.execute, Core.take_interrupt, Core.stay_halted
_read, _write, _read_port, _write_port = Core.read, Core.write, Core.read_port, Core.write_port

_CALL, _RET = 0xCD, 0xC9


class Probed(Core):
    SHORTCUTS = TRANSLATES = False

    def run(self) -> int:
        probe = self.probe[0]
        probe.line_since = self.clock()
        if probe.nmi_due:
            probe.nmi_due = 0
            self.begin_step(NMI)
            interrupts.nmi(self)
            self.end_interrupt()
        reason = _run(self)
        self.enter_line(probe.line)
        return STOPPED if self.must_stop() else reason

    def must_stop(self) -> bool:
        probe = self.probe[0]
        return probe.arrived != 0 or (probe.fired != 0 and not probe.passing)

    def clock(self) -> int:
        return self.ula.frame * self.ula.timing.frame + self.t

    def moment(self) -> int:
        """A name for the instruction that comes next. A trap looks at it twice, or moves PC in no time."""
        return self.fetches << 16 | self.pc

    # Inside the threaded code

    def proceeds(self) -> bool:
        probe = self.probe[0]
        cost = probe.costs[probe.at]
        cost.tstates += self.t - probe.since
        cost.hits += 1
        probe.at, probe.since = self.pc, self.t
        return self.t < self.deadline and not rarely(probe.marks[self.pc] & (EXECUTE | GOAL) != 0)

    def wait(self, tstates: int) -> None:
        self.t += tstates
        self.probe[0].contended += tstates

    def read(self, address: int) -> int:
        value = _read(self, address)
        self.watch(READ, address, value, value)
        return value

    def write(self, address: int, value: int) -> None:
        self.watch(WRITE, address, value, self.peek(address))
        _write(self, address, value)

    def read_port(self, port: int) -> int:
        value = _read_port(self, port)
        self.watch(IN, port, value, value)
        return value

    def write_port(self, port: int, value: int) -> None:
        self.watch(OUT, port, value, value)
        _write_port(self, port, value)

    def watch(self, kind: int, address: int, value: int, old: int) -> None:
        probe = self.probe[0]
        if rarely(probe.marks[address] & kind != 0):
            access = probe.accesses[probe.access_count & MOST_ACCESSES - 1]
            access.kind, access.address = kind, address
            access.value, access.old = value, old
            access.pc, access.clock = probe.at, probe.since
            probe.access_count += 1
            self.deadline = 0

    # Steps

    def execute(self) -> None:
        probe = self.probe[0]
        # A tape trap and the RET that it leaves to come are one step: no clock tells them apart.
        after_tape = self.trapped_at == self.fetches and self.peek(self.pc) == _RET
        if probe.marks[self.pc] & EXECUTE and probe.passed != self.moment() and not after_tape:
            probe.passed = self.moment()
            if self.breaks():
                self.until = 0
                return
        self.follow_basic()
        self.begin_step(INSTRUCTION)
        opcode, sp, fetches = self.peek(self.pc), self.sp, self.fetches
        if opcode == 0xED or opcode | 0x20 == 0xFD:
            following = self.peek(self.pc + 1 & 0xFFFF)
            opcode = following if opcode != 0xED else _RET if following & 0xC7 == 0x45 else 0
        if probe.stepping or after_tape:
            self.deadline = 0
        _execute(self)
        if self.fetches != fetches:  # else a trap came first
            self.end_step(opcode, sp)

    def run_stretch(self) -> None:
        self.execute()

    def take_interrupt(self) -> None:
        self.begin_step(INTERRUPT)
        _take_interrupt(self)
        self.end_interrupt()

    def end_interrupt(self) -> None:
        probe = self.probe[0]
        probe.costs[self.pc].tstates += self.t - probe.since
        self.end_step(_CALL, self.sp + 2)

    def stay_halted(self) -> None:
        probe, frame = self.probe[0], self.ula.timing.frame
        if not self.iff1:  # so that INT does not cut the step short
            self.deadline = self.until if self.until < frame else frame
        self.begin_step(WAIT)
        _stay_halted(self)
        probe.costs[self.pc - 1 & 0xFFFF].tstates += self.t - probe.since
        self.end_step(0, self.sp)

    def begin_step(self, kind: int) -> None:
        probe = self.probe[0]
        probe.at, probe.since, probe.step_kind = self.pc, self.t, kind
        if probe.trace_length:
            entry = probe.trace[probe.traced & probe.trace_length - 1]
            entry.clock, entry.kind = self.clock(), kind
            entry.pc, entry.sp = self.pc, self.sp
            entry.af, entry.bc = self.af, self.bc
            entry.de, entry.hl = self.de, self.hl
            entry.ix, entry.iy = self.ix, self.iy
            offset = 0
            while offset < 5:
                entry.code[offset] = self.peek(self.pc + offset & 0xFFFF)
                offset += 1

    @outlined
    def end_step(self, opcode: int, sp: int) -> None:
        probe = self.probe[0]
        if probe.access_count:
            self.check_accesses()
        if probe.stepping:
            probe.steps += 1
            probe.traced += 1
            if probe.steps == probe.last_step or (probe.returning and self.has_returned(opcode, sp)):
                probe.arrived = 1
        if self.pc == probe.goal and not self.halted:
            probe.arrived = 1
        if self.must_stop():
            self.until = 0

    def has_returned(self, opcode: int, sp: int) -> bool:
        """`sp` is from before the step. Further calls are followed, since a routine may POP before one."""
        probe, moved = self.probe[0], _rise(self.sp, sp)
        if probe.nested_at != NOWHERE:
            if _rise(self.sp, probe.nested_at) > 0:
                probe.nested_at = NOWHERE
            return False
        if moved == -2 and (opcode == _CALL or opcode & 0xC7 == 0xC4 or opcode & 0xC7 == 0xC7):
            probe.nested_at = self.sp
        is_return = moved == 2 and (opcode == _RET or opcode & 0xC7 == 0xC0)
        is_jump = opcode == 0xE9 and probe.returning == BY_RET_OR_JUMP
        return (is_return or is_jump) and _rise(self.sp, probe.floor) > 0

    # Points

    def breaks(self) -> bool:
        probe = self.probe[0]
        access = probe.accesses[MOST_ACCESSES - 1]
        access.kind, access.address = EXECUTE, self.pc
        access.pc, access.clock = self.pc, self.clock()
        access.value = access.old = 0
        self.check(access)
        line = self.starting_line()
        if line != NOWHERE:
            access.kind, access.address = LINE, line << 8 | self.peek(traps.SUBPPC)
            self.check(access)
        return self.must_stop()

    def check_accesses(self) -> None:
        probe, number = self.probe[0], 0
        while number < probe.access_count:
            access = probe.accesses[number]
            access.clock += self.clock() - self.t
            self.check(access)
            number += 1
        probe.access_count = 0

    @outlined
    def check(self, access: Access) -> None:
        probe, number = self.probe[0], 0
        while number < probe.point_count:
            point = probe.points[number]
            number += 1
            if (
                point.kinds & access.kind
                and point.first <= access.address & point.mask <= point.last
                and (point.place == NOWHERE or point.place == self.locate(access.address))
                and evaluate(self, point.condition, probe.stack, access)
            ):
                kept = point.access
                kept.kind, kept.address, kept.pc = access.kind, access.address, access.pc
                kept.value, kept.old, kept.clock = access.value, access.old, access.clock
                point.fired = probe.fired = 1

    # BASIC

    def knows(self, trap: int, at: int, at_128: int) -> bool:
        if self.pc != at and self.pc != at_128:
            return False
        known = self.known_routines[self.ula.rom]
        return (known if self.pc == at else known >> traps.OF_128_BASIC) & trap != 0

    def starting_line(self) -> int:
        """The line, if a statement of it is about to run."""
        if self.knows(traps.STATEMENT, traps.STATEMENT_AT, self.statement_at):
            line = self.peek(traps.PPC) | self.peek(traps.PPC + 1) << 8
            if self.peek(traps.FLAGS) & traps.RUNNING:
                return line if line < NO_LINE else NO_LINE
        return NOWHERE

    def follow_basic(self) -> None:
        """The traps end a stretch of threaded code at every statement and report, so none is missed."""
        probe, line = self.probe[0], self.starting_line()
        if line != NOWHERE and probe.line_counted != self.moment():
            probe.line_counted = self.moment()
            self.enter_line(line)
            hit = 1 if self.peek(traps.SUBPPC) == 1 else 0
            probe.line_costs[line].hits += hit
            if probe.covering:
                probe.covered[line].hits += hit
                probe.covered[line].statements += 1
        elif self.knows(traps.REPORT, traps.REPORT_AT, self.report_at):
            self.enter_line(NO_LINE)

    def enter_line(self, line: int) -> None:
        probe = self.probe[0]
        probe.line_costs[probe.line].tstates += self.clock() - probe.line_since
        probe.line, probe.line_since = line, self.clock()


def _rise(sp: int, earlier: int) -> int:
    return (sp - earlier + 0x8000 & 0xFFFF) - 0x8000


PROBED = {
    core: named_class(__name__, f"Probed{core.__name__}", (Probed, core), TITLE=f"{core.TITLE}'s debugger")
    for core in set(CORES.values())
}
