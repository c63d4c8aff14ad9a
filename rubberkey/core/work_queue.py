"""Threads that take calls to compiled code from shared slots, and never touch the GIL.

They spin, since waking a thread takes longer than a machine's step does.
"""

from ctypes import POINTER, Structure, c_int64

from rubberkey.compiler.hints import call_native, seen, swapped

DONE, POSTED, TAKEN = range(3)
_MOST_CALLS = 7  # which also keeps each slot to cache lines of its own
_PATIENCE = 500_000  # looks at a slot: some tenths of a millisecond


class Slot(Structure):
    _fields_ = (
        ("state", c_int64 * 1),
        ("count", c_int64),
        ("calls", c_int64 * (2 * _MOST_CALLS)),  # each a function and its argument, which its result replaces
    )


def _worked_at(slot: Slot) -> bool:
    if seen(slot.state) != POSTED or not swapped(slot.state, POSTED, TAKEN):
        return False
    for number in range(slot.count):
        slot.calls[2 * number + 1] = call_native(slot.calls[2 * number], slot.calls[2 * number + 1])
    return swapped(slot.state, TAKEN, DONE)


class WorkSlots(Structure):
    TITLE = "the loop for threads"
    ENTRIES = ("post", "wait", "serve")

    _fields_ = (
        ("slots", POINTER(Slot)),
        ("count", c_int64),
        ("chosen", c_int64),  # the slot that `post` and `wait` mean
    )

    def post(self) -> None:
        swapped(self.slots[self.chosen].state, DONE, POSTED)

    def wait(self) -> int:
        """Works meanwhile. Gives 0 if it should be called again."""
        at = self.chosen
        for _ in range(_PATIENCE):
            if seen(self.slots[self.chosen].state) == DONE:
                return 1
            _worked_at(self.slots[at])
            at = at + 1 if at + 1 < self.count else 0
        return 0

    def serve(self) -> None:
        """Until nothing has been posted for a while."""
        slots = self.slots  # read once, as `chosen` keeps changing beside them
        count = self.count
        at = idle = 0
        while idle < _PATIENCE:
            idle = 0 if _worked_at(slots[at]) else idle + 1
            at = at + 1 if at + 1 < count else 0
