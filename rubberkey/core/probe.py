"""What the instrumented cores look for, and what they find."""

from ctypes import POINTER, Structure, c_int32, c_int64, c_uint8, c_uint16

from rubberkey.core.bus import Bus, Probe
from rubberkey.core.call_stack import NOWHERE, CallStack, rise
from rubberkey_ula.paging import MEMORY_SIZE

__all__ = ["NOWHERE", "Probe"]

# Reasons for a run to end, beside those in traps.py. The last two are a bare Z80's: a HALT, if it
# `stops_at_halt`, and an exception in a user's function.
STOPPED, HALTED, FAILED = 64, 256, 512

# Kinds of point and of access. Up to LEAVE, which marks what lies outside a range, they are bits in `marks`.
EXECUTE, READ, WRITE, IN, OUT, GOAL, LEAVE, LINE, INTERRUPTED = (1 << bit for bit in range(9))
# Kinds of step. A WAIT is the time in HALT, up to the end of the frame.
INSTRUCTION, INTERRUPT, NMI, WAIT = range(4)

NO_LINE = 0x4000  # past every line number: a direct command, or no program running
STACK_DEPTH = 32
MOST_ACCESSES = 16  # in one step
FRAME_RING = 4096
USR_RETURN = 0x2D2B  # STACK-BC, to which USR's machine code returns
DIRTY_SHIFT = 8  # from a place to its entry in `dirty`
GUARDED = 1 << 32  # far above any variable


class Spent(Structure):
    _fields_ = (("tstates", c_int64), ("hits", c_int64))


class LineCount(Structure):
    _fields_ = (("hits", c_int64), ("statements", c_int64))


class Access(Structure):
    _fields_ = (
        ("kind", c_int64),
        ("address", c_int64),  # or a port; or a line, with its statement as the low byte
        ("value", c_int64),
        ("old", c_int64),
        ("pc", c_int64),  # of the step that made it
        ("clock", c_int64),  # when that step began
    )


class Term(Structure):
    """One operand of a guard: `source >> shift & mask`."""

    _fields_ = (
        ("variable", c_int64),  # as conditions.py numbers them, or NOWHERE for 0
        ("offset", c_int64),  # NOWHERE, or else the source is the word at this plus the variable
        ("shift", c_int64),
        ("mask", c_int64),
    )


class Guard(Structure):
    """A quick test that a condition cannot hold without. An empty one allows all.

    `first + sign * second` is at most `span` above `low`, counting round at GUARDED.
    """

    _fields_ = (("first", Term), ("sign", c_int64), ("second", Term), ("low", c_int64), ("span", c_int64))


class FrameUse(Structure):
    _fields_ = (
        ("busy", c_int32),
        ("interrupts", c_int32),
        ("woken", c_int32),  # whether an interrupt ended a HALT
        ("woken_after", c_int32),  # `busy` at that moment
        ("mark", c_int64),  # and `progress`
    )


class Point(Structure):
    """A breakpoint or watchpoint."""

    _fields_ = (
        ("kinds", c_int64),
        ("mask", c_int64),
        ("first", c_int64),
        ("last", c_int64),
        ("place", c_int64),  # NOWHERE, or that of `first` if only one bank counts
        ("guard", Guard),
        ("condition", POINTER(c_int64)),  # as conditions.py reads it
        ("fired", c_int64),
        ("access", Access),  # the latest that fired it
    )


class Traced(Structure):
    """One line of a trace: the machine before a step."""

    _fields_ = (
        ("clock", c_int64),
        *((name, c_uint16) for name in ("pc", "af", "bc", "de", "hl", "ix", "iy", "sp")),
        ("kind", c_uint8),
        ("code", c_uint8 * 5),
        ("page", c_uint16),  # PC's, in the memory array
    )


Probe._fields_ = (
    ("at", c_int64),  # where the current step began
    ("place", c_int64),
    ("since", c_int64),  # and when, in this frame
    ("contended", c_int64),
    ("nmi_due", c_int64),
    ("counting", c_int64),  # whether `costs` are wanted
    # Points
    ("points", POINTER(Point)),
    ("point_count", c_int64),
    ("point_kinds", c_int64),
    ("guard", Guard),  # that of the breakpoint, if there is just one
    ("resumed", c_int64),  # `fetches` at the last return from an interrupt
    ("passed", c_int64),  # the `moment` whose breakpoints have been dealt with
    ("passing", c_int64),  # note what fires, and go on
    ("fired", c_int64),
    ("access_count", c_int64),
    ("accesses", Access * MOST_ACCESSES),
    ("stack", c_int64 * STACK_DEPTH),
    # Ways to arrive
    ("arrived", c_int64),
    ("stepping", c_int64),  # leave the threaded code after every instruction
    ("steps", c_int64),  # counted only while stepping
    ("last_step", c_int64),  # the value of `steps` at which to stop
    ("step_kind", c_int64),
    ("goal_depth", c_int64),  # a goal counts in no more calls than this
    ("goal_interrupts", c_int64),  # and inside no more interrupts
    ("goal_before", c_int64),  # while passing, the latest arrival before this clock is noted
    ("goal_passed", c_int64),
    ("out_depth", c_int64),  # of the routine whose return is awaited, or NOWHERE
    ("floor", c_int64),  # if its call was not seen, a RET that takes SP above this will do
    # A ring of the latest steps
    ("trace", POINTER(Traced)),
    ("trace_length", c_int64),
    ("traced", c_int64),
    # BASIC
    ("line", c_int64),
    ("line_since", c_int64),
    ("line_counted", c_int64),  # the `moment` of the last statement
    ("covering", c_int64),
    ("covered", POINTER(LineCount)),  # shared with forks
    ("dirty", c_uint8 * (MEMORY_SIZE >> DIRTY_SHIFT)),  # the parts of memory that a sweep has to put back
    ("marks", c_uint8 * 0x10000),  # by address and by port
    ("goals", c_int64 * 0x10000),  # by address, a bit for each 16K of the memory array in which it counts
    ("costs", Spent * MEMORY_SIZE),  # by place, as are the next two
    ("waits", c_int64 * MEMORY_SIZE),  # the part that was spent in HALT
    ("addresses", c_uint16 * MEMORY_SIZE),  # at which it last ran
    ("frames", FrameUse * FRAME_RING),
    ("calls", CallStack),
    ("line_costs", Spent * (NO_LINE + 1)),
)


def has_returned(core: Bus, probe: Probe, slot: int) -> bool:
    """Whether PC is at a call's return address by a jump. Code with no RET may run on into it."""
    return not 0 < core.pc - probe.at <= 4 or rise(core.sp, slot) > 0
