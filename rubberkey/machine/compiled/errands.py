"""Makes many calls to compiled code for one release of the GIL, which threads are slow to hand over."""

from ctypes import POINTER, Structure, c_int64

from rubberkey.compiler.hints import call_native


class Errands(Structure):
    TITLE = "the loop for threads"
    ENTRIES = ("run",)

    _fields_ = (
        ("calls", POINTER(c_int64)),  # pairs of a function and its argument, which its result replaces
        ("count", c_int64),
    )

    def run(self) -> None:
        for number in range(self.count):
            self.calls[2 * number + 1] = call_native(self.calls[2 * number], self.calls[2 * number + 1])
