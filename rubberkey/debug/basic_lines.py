"""The running BASIC line and the GO SUB stack."""

from rubberkey.basic.state import Basic
from rubberkey.core.call_stack import BY_USR
from rubberkey.debug.call_stack import ROM_END
from rubberkey.debug.debugger import Debugger
from rubberkey.debug.listings import running_line
from rubberkey.machine.machine import Machine

_ERR_SP = 0x5C3D  # the GO SUB stack lies above the word that this points to
_ENTRY_SIZE, _END_MARK = 3, 0x3E
_MOST_SHOWN = 200


def is_running(debugger: Debugger) -> bool:
    """Whether the ROM is at work on a line of a program, and not for machine code."""
    machine, stack = debugger.machine, debugger.calls
    return (
        machine.core.pc < ROM_END
        and not machine.report
        and running_line(machine) is not None
        and not any(call.kind == BY_USR or call.site >= ROM_END for call in stack.active[1 : stack.depth + 1])
    )


def callers(machine: Machine) -> list[int]:
    """The lines whose GO SUBs await a RETURN, the latest first."""
    found = []
    for at in range(machine.word(_ERR_SP) + 2, 0xFFFF, _ENTRY_SIZE)[:_MOST_SHOWN]:
        if (line := machine.word(at)) >> 8 >= _END_MARK:
            break
        found.append(line)
    return found


def other_line(machine: Machine, returns: int | None, entering: bool = True) -> str:
    """A condition for a statement that begins a line or, if `entering`, comes into another part-way.

    With `returns`, there must have been so many more RETURNs than GO SUBs.
    """
    test = "address & 255 == 1" + f" or address >> 8 != {Basic(machine).line or 0}" * entering
    if returns is None:
        return test
    level = f"dpeek({_ERR_SP}) >= {machine.word(_ERR_SP) + _ENTRY_SIZE * returns}"
    return level if returns else f"({test}) and {level}"
