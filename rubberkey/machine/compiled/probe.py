"""What the instrumented cores look for, and what they find."""

from ctypes import POINTER, Structure, c_int64, c_uint8, c_uint16

from rubberkey.machine.compiled.bus import Probe

__all__ = ["Probe"]

STOPPED = 64  # a reason for a run to end, beside those in traps.py

# Kinds of point and of access. All but LINE are also bits in `marks`.
EXECUTE, READ, WRITE, IN, OUT, GOAL, LINE = 1, 2, 4, 8, 16, 32, 64
# Kinds of step. A WAIT is the time in HALT, up to the end of the frame.
INSTRUCTION, INTERRUPT, NMI, WAIT = range(4)
# What ends a routine. Only where its stack is known from the start can JP (HL) be told from a jump.
BY_RET, BY_RET_OR_JUMP = 1, 2

NO_LINE = 0x4000  # past every line number: a direct command, or no program running
NOWHERE = -1
STACK_DEPTH = 32
MOST_ACCESSES = 16  # in one step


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


class Point(Structure):
    """A breakpoint or watchpoint."""

    _fields_ = (
        ("kinds", c_int64),
        ("mask", c_int64),
        ("first", c_int64),
        ("last", c_int64),
        ("place", c_int64),  # NOWHERE, unless only one bank's byte counts
        ("condition", POINTER(c_int64)),  # as conditions.py reads it
        ("fired", c_int64),
        ("access", Access),  # the latest that fired it
    )


class Traced(Structure):
    """The machine before a step."""

    _fields_ = (
        ("clock", c_int64),
        *((name, c_uint16) for name in ("pc", "af", "bc", "de", "hl", "ix", "iy", "sp")),
        ("kind", c_uint8),
        ("code", c_uint8 * 7),
    )


Probe._fields_ = (
    ("at", c_int64),  # where the current step began
    ("since", c_int64),  # and when, in this frame
    ("contended", c_int64),
    ("nmi_due", c_int64),
    # Points
    ("points", POINTER(Point)),
    ("point_count", c_int64),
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
    ("goal", c_int64),
    ("returning", c_int64),
    ("floor", c_int64),  # a return must take SP above this
    ("nested_at", c_int64),  # SP inside a further call, or NOWHERE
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
    ("marks", c_uint8 * 0x10000),  # by address and by port
    ("costs", Spent * 0x10000),
    ("line_costs", Spent * (NO_LINE + 1)),
)
