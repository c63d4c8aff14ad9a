"""The instrumented cores: the same machines, which also count, watch and stop as a `Probe` says.

They add no field, so either build can carry on from where the other stopped. Inside the threaded
code they only count and take notes. Whatever needs thought is done between two stretches of it.
"""

from collections.abc import Callable

from rubberkey.compiler.hints import outlined, rarely
from rubberkey.core import call_stack, traps
from rubberkey.core.bare_z80 import BareZ80, MappedZ80
from rubberkey.core.conditions import allows, evaluate
from rubberkey.core.cores import CORES, named_class
from rubberkey.core.probe import (
    DIRTY_SHIFT,
    EXECUTE,
    FAILED,
    FRAME_RING,
    GOAL,
    IN,
    INSTRUCTION,
    INTERRUPT,
    INTERRUPTED,
    LEAVE,
    LINE,
    MOST_ACCESSES,
    NMI,
    NO_LINE,
    NOWHERE,
    OUT,
    READ,
    STOPPED,
    USR_RETURN,
    WAIT,
    WRITE,
    Access,
    Point,
)
from rubberkey.core.run_loop import Core
from rubberkey_z80 import interrupts

_WRAPPED = "run", "execute", "take_interrupt", "stay_halted", "read", "write", "read_port", "write_port"
_RET = 0xC9


def progress(core: Core) -> int:
    """A number that changes when anything loads from tape or disk, and when BASIC reports."""
    return core.ula.deck.index + core.ula.drive.transfers + core.ula.drive_b.transfers + core.reports


class Probed(Core):
    """A core with breakpoints, watchpoints, a trace and a profile."""

    SHORTCUTS = TRANSLATES = False
    RECONSIDERS = True

    # The plain core's own methods, since compiled code has no super().
    plain_run: Callable[[], int]
    plain_execute: Callable[[], None]
    plain_take_interrupt: Callable[[], None]
    plain_stay_halted: Callable[[], None]
    plain_read: Callable[[int], int]
    plain_write: Callable[[int, int], None]
    plain_read_port: Callable[[int], int]
    plain_write_port: Callable[[int, int], None]

    def run(self) -> int:
        probe = self.probe[0]
        probe.line_since = probe.calls.since = self.clock()
        if probe.nmi_due:
            probe.nmi_due = 0
            self.take_nmi()
        reason = self.plain_run()
        self.enter_line(probe.line)
        call_stack.settle(probe.calls, self.clock())
        return STOPPED if self.must_stop() and reason != FAILED else reason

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
        if rarely(probe.counting != 0):
            cost = probe.costs[probe.place]
            cost.tstates += self.t - probe.since
            cost.hits += 1
            probe.addresses[probe.place] = probe.at
        if rarely(self.t >= self.deadline or probe.marks[self.pc] & (EXECUTE | GOAL | LEAVE) != 0):
            return False
        self.begin_instruction()
        return True

    def begin_instruction(self) -> None:
        probe = self.probe[0]
        probe.at, probe.place, probe.since = self.pc, self.locate(self.pc), self.t

    def goes_on(self) -> bool:
        """Past a mark that will stop nothing, as with a condition that does not hold."""
        probe = self.probe[0]
        access = probe.accesses[MOST_ACCESSES - 1]
        access.address = self.pc
        access.value = access.old = 0
        if rarely(self.t >= self.deadline):
            return False
        in_doubt = probe.marks[self.pc] & (GOAL | LEAVE) != 0 or allows(self, probe.guard, access)
        if rarely(in_doubt) and self.may_stop(access):
            return False
        self.begin_instruction()
        return True

    def may_stop(self, access: Access) -> bool:
        probe, number = self.probe[0], 0
        while number < probe.point_count:
            point = probe.points[number]
            number += 1
            if point.kinds == EXECUTE:
                if rarely(self.holds(point, access) and self.covers(point, self.pc, self.locate(self.pc))):
                    return True
            elif point.kinds == LEAVE and self.has_left(point):
                return True
        return probe.marks[self.pc] & GOAL != 0 and self.is_at_goal()

    def called(self) -> None:
        probe = self.probe[0]
        stack, back = probe.calls, self.word(self.sp)
        if rarely(call_stack.rise(self.sp, stack.active[stack.depth].sp) >= 0 and stack.depth != 0):
            self.unwind(call_stack.depth_before_call(stack, self.sp + 2, probe.at))
        if back != self.pc:  # else it only wants to know where it is
            self.enter(call_stack.BY_CALL, back)

    def returned(self) -> None:
        probe = self.probe[0]
        if rarely(probe.calls.depth == probe.out_depth) and call_stack.rise(self.sp, probe.floor) > 0:
            probe.arrived = 1
            self.deadline = 0
        self.jumped()
        if rarely(self.pc == self.bc) and self.word(self.sp) == USR_RETURN:
            self.enter(call_stack.BY_USR, USR_RETURN)

    def jumped(self) -> None:
        self.unwind(call_stack.depth_after_return(self.probe[0].calls, self.sp, self.pc))

    def enter(self, kind: int, back: int) -> None:
        probe = self.probe[0]
        stack = probe.calls
        if stack.depth < call_stack.DEEPEST:
            call_stack.settle(stack, self.clock())
            caller, call = stack.active[stack.depth], stack.active[stack.depth + 1]
            call.sp, call.back, call.kind = self.sp, back, kind
            call.site, call.site_place = probe.at, probe.place
            call.entry, call.entry_place = self.pc, self.locate(self.pc)
            call.interrupts = caller.interrupts + (1 if kind == call_stack.BY_INTERRUPT else 0)
            stack.depth += 1
            if stack.timing:
                call_stack.count_call(stack)

    def unwind(self, depth: int) -> None:
        probe = self.probe[0]
        stack = probe.calls
        call_stack.settle(stack, self.clock())
        if rarely(stack.active[depth].interrupts != stack.active[stack.depth].interrupts):
            probe.resumed = self.fetches
        stack.depth = depth
        if rarely(depth < probe.out_depth):
            probe.arrived = 1
            self.deadline = 0

    def word(self, address: int) -> int:
        return self.peek(address) | self.peek(address + 1 & 0xFFFF) << 8

    def wait(self, tstates: int) -> None:
        self.t += tstates
        self.probe[0].contended += tstates

    def read(self, address: int) -> int:
        value = self.plain_read(address)
        self.watch(READ, address, value, value)
        return value

    def write(self, address: int, value: int) -> None:
        self.watch(WRITE, address, value, self.peek(address))
        self.probe[0].dirty[self.locate(address) >> DIRTY_SHIFT] = 1
        self.plain_write(address, value)

    def read_port(self, port: int) -> int:
        value = self.plain_read_port(port)
        self.watch(IN, port, value, value)
        return value

    def write_port(self, port: int, value: int) -> None:
        self.watch(OUT, port, value, value)
        self.plain_write_port(port, value)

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
        marked = probe.marks[self.pc] & EXECUTE or probe.point_kinds & LINE
        if marked and probe.passed != self.moment() and not after_tape:
            probe.passed = self.moment()
            if self.breaks():
                self.until = 0
                return
        self.follow_basic()
        self.begin_step(INSTRUCTION)
        start, fetches = self.t, self.fetches
        if probe.stepping or after_tape:
            self.deadline = 0
        self.plain_execute()
        if self.fetches != fetches:  # else a trap came first
            self.count_busy(start)
            if probe.marks[self.pc] & LEAVE:
                self.check_step(LEAVE)
            self.end_step()

    def run_stretch(self) -> None:
        self.execute()

    def take_interrupt(self) -> None:
        self.begin_step(INTERRUPT)
        use = self.probe[0].frames[self.ula.frame & FRAME_RING - 1]
        if self.halted and not use.woken:
            use.woken, use.woken_after, use.mark = 1, use.busy, progress(self)
        self.plain_take_interrupt()
        use.interrupts += 1
        self.end_interrupt()

    def take_nmi(self) -> None:
        self.begin_step(NMI)
        self.plain_take_nmi()
        self.end_interrupt()

    def plain_take_nmi(self) -> None:
        interrupts.nmi(self)

    @outlined
    def end_interrupt(self) -> None:
        probe, place, now = self.probe[0], self.locate(self.pc), self.t
        probe.costs[place].tstates += now - probe.since
        probe.addresses[place] = self.pc
        self.count_busy(probe.since)
        self.t = probe.since  # the time to take it is the handler's
        self.enter(call_stack.BY_INTERRUPT, probe.at)
        self.t = now
        if probe.point_kinds & INTERRUPTED:
            self.check_step(INTERRUPTED)
        self.end_step()

    def stay_halted(self) -> None:
        probe, frame = self.probe[0], self.ula.timing.frame
        if not self.iff1:  # so that INT does not cut the step short
            self.deadline = self.until if self.until < frame else frame
        self.begin_step(WAIT)
        self.plain_stay_halted()
        place, waited, stack = self.locate(self.pc - 1 & 0xFFFF), self.t - probe.since, probe.calls
        probe.addresses[place] = self.pc - 1
        probe.costs[place].tstates += waited
        probe.waits[place] += waited
        if stack.timing:
            stack.nodes[stack.active[stack.depth].node].halted += waited
        self.end_step()

    def count_busy(self, start: int) -> None:
        frames, frame, over = self.probe[0].frames, self.ula.frame, self.t - self.ula.timing.frame
        over = over if over > 0 else 0
        frames[frame & FRAME_RING - 1].busy += self.t - start - over
        frames[frame + 1 & FRAME_RING - 1].busy += over

    def begin_step(self, kind: int) -> None:
        probe = self.probe[0]
        self.begin_instruction()
        probe.step_kind = kind
        if probe.trace_length:
            entry = probe.trace[probe.traced & probe.trace_length - 1]
            entry.clock, entry.kind, entry.page = self.clock(), kind, probe.place >> 14
            entry.pc, entry.sp = self.pc, self.sp
            entry.af, entry.bc = self.af, self.bc
            entry.de, entry.hl = self.de, self.hl
            entry.ix, entry.iy = self.ix, self.iy
            offset = 0
            while offset < 5:
                entry.code[offset] = self.peek(self.pc + offset & 0xFFFF)
                offset += 1

    @outlined
    def end_step(self) -> None:
        probe = self.probe[0]
        if probe.access_count:
            self.check_accesses()
        if probe.stepping:
            probe.steps += 1
            probe.traced += 1
            if probe.steps == probe.last_step:
                probe.arrived = 1
        if probe.marks[self.pc] & GOAL and self.is_at_goal() and not self.halted:
            if not probe.passing:
                probe.arrived = 1
            elif self.clock() < probe.goal_before:
                probe.goal_passed = self.clock()
        if self.must_stop():
            self.until = 0

    def is_at_goal(self) -> bool:
        probe = self.probe[0]
        depth = probe.calls.depth
        return (
            depth <= probe.goal_depth
            and probe.calls.active[depth].interrupts <= probe.goal_interrupts
            and probe.goals[self.pc] >> (self.locate(self.pc) >> 14) & 1 != 0
        )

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

    def check_step(self, kind: int) -> None:
        """Where the step that has just ended has taken PC."""
        probe = self.probe[0]
        access = probe.accesses[MOST_ACCESSES - 1]
        access.kind, access.address = kind, self.pc
        access.pc, access.clock = probe.at, self.clock() - self.t + probe.since
        access.value = access.old = 0
        self.check(access)

    def covers(self, point: Point, address: int, place: int) -> bool:
        if point.place != NOWHERE:
            return 0 <= place - point.place <= point.last - point.first
        return point.first <= address & point.mask <= point.last

    def has_left(self, point: Point) -> bool:
        probe = self.probe[0]
        return (
            self.covers(point, probe.at, probe.place)
            and not self.covers(point, self.pc, self.locate(self.pc))
            and probe.resumed != self.fetches
        )

    def holds(self, point: Point, access: Access) -> bool:
        stack = self.probe[0].stack
        return allows(self, point.guard, access) and evaluate(self, point.condition, stack, access) != 0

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
            if not point.kinds & access.kind:
                continue
            if access.kind == LEAVE:
                is_there = self.has_left(point)
            else:
                is_there = self.covers(point, access.address, self.locate(access.address & 0xFFFF))
            if is_there and self.holds(point, access):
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


def _probed(core: type[Core]) -> type[Core]:
    own = {f"plain_{name}": getattr(core, name) for name in _WRAPPED}
    title = f"{core.TITLE}'s debugger"
    return named_class(__name__, f"Probed{core.__name__}", (Probed, core), TITLE=title, **own)


_begin_instruction, _execute_from_bus = Probed.begin_instruction, MappedZ80.execute_from_bus


class ProbedZ80(_probed(MappedZ80)):  # type: ignore[misc]
    """The bare Z80's instrumented core, which also serves whenever it has ROM or claimed addresses."""

    plain_execute, plain_take_nmi = MappedZ80.run_stretch, MappedZ80.take_nmi

    def begin_instruction(self) -> None:
        _begin_instruction(self)
        link = self.link[0]
        link.pc, link.t, link.fetches = self.pc, self.t, self.fetches

    def execute_from_bus(self) -> None:
        """Its time is counted as the interrupt's, and not as an instruction's too."""
        probe = self.probe[0]
        counting, probe.counting = probe.counting, 0
        _execute_from_bus(self)
        probe.counting = counting


PROBED: dict[type[Core], type[Core]] = {core: _probed(core) for core in set(CORES.values())}
PROBED[BareZ80] = ProbedZ80
