"""Threads that take calls to compiled code from shared desks, and never touch the GIL.

They spin, since waking a thread takes longer than a machine's step does.
"""

from ctypes import POINTER, Structure, c_int64

from rubberkey.compiler.hints import call_native, seen, swapped

DONE, POSTED, TAKEN = range(3)
_MOST_CALLS = 7  # which also keeps each desk to cache lines of its own
_PATIENCE = 500_000  # looks at a desk: some tenths of a millisecond


class Desk(Structure):
    _fields_ = (
        ("state", c_int64 * 1),
        ("count", c_int64),
        ("calls", c_int64 * (2 * _MOST_CALLS)),  # each a function and its argument, which its result replaces
    )


def _worked_at(desk: Desk) -> bool:
    if seen(desk.state) != POSTED or not swapped(desk.state, POSTED, TAKEN):
        return False
    for number in range(desk.count):
        desk.calls[2 * number + 1] = call_native(desk.calls[2 * number], desk.calls[2 * number + 1])
    return swapped(desk.state, TAKEN, DONE)


class Desks(Structure):
    TITLE = "the loop for threads"
    ENTRIES = ("post", "wait", "serve")

    _fields_ = (
        ("desks", POINTER(Desk)),
        ("count", c_int64),
        ("chosen", c_int64),  # the desk that `post` and `wait` mean
    )

    def post(self) -> None:
        swapped(self.desks[self.chosen].state, DONE, POSTED)

    def wait(self) -> int:
        """Works meanwhile. Gives 0 if it should be called again."""
        at = self.chosen
        for _ in range(_PATIENCE):
            if seen(self.desks[self.chosen].state) == DONE:
                return 1
            _worked_at(self.desks[at])
            at = at + 1 if at + 1 < self.count else 0
        return 0

    def serve(self) -> None:
        """Until nothing has been posted for a while."""
        desks = self.desks  # read once, as `chosen` keeps changing beside them
        count = self.count
        at = idle = 0
        while idle < _PATIENCE:
            idle = 0 if _worked_at(desks[at]) else idle + 1
            at = at + 1 if at + 1 < count else 0
