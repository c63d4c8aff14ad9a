"""Calls a routine for one input after another, each from the same state, on an instrumented core."""

from ctypes import POINTER, Structure, c_int64, c_uint8, c_uint16
from typing import Any

from rubberkey.compiler.hints import call_native, outlined
from rubberkey.core import traps
from rubberkey.core.bus import Bus
from rubberkey.core.conditions import VARIABLES, variable
from rubberkey.core.probe import DIRTY_SHIFT, STOPPED, Probe, has_returned
from rubberkey_ula.paging import MEMORY_SIZE

REGISTERS = VARIABLES[: VARIABLES.index("frame_tstate")]
FRAME_TSTATE, STACK_WORD = len(REGISTERS), len(REGISTERS) + 1  # what else an argument can set
DONE, PAUSED, NOT_BACK = -1, -2, -3  # how `run` ends, if not with one of the core's own reasons
_REGISTER_COUNT = len(REGISTERS)
_SLICE = 50_000_000  # T-states between returns to Python, so that Ctrl-C is prompt
_DIRTY_WORDS = MEMORY_SIZE >> DIRTY_SHIFT + 3


class Argument(Structure):
    """Input n has `values[n // stride % length]`."""

    _fields_ = (
        ("values", POINTER(c_int64)),
        *((name, c_int64) for name in ("length", "stride", "target")),
        ("shift", c_int64),  # and `mask`, of its bits in a register
        ("mask", c_int64),
        ("address", c_int64),  # of a word on the stack
    )


class Sweeper(Structure):
    """One thread's part of a sweep."""

    TITLE = "the sweep"
    ENTRIES = ("run",)

    _fields_ = (
        ("enter", c_int64),  # the instrumented core's `run`
        ("core_at", c_int64),
        ("core", POINTER(Bus)),
        ("probe", POINTER(Probe)),
        ("dirty_words", POINTER(c_int64)),  # the probe's `dirty`, eight at a time
        ("origin", POINTER(Bus)),  # the state from which each input starts
        ("core_bytes", POINTER(c_uint8)),
        ("origin_bytes", POINTER(c_uint8)),
        ("spans", POINTER(c_int64)),  # offsets and sizes, in pairs, of the state that is not memory
        ("span_count", c_int64),
        ("disk_at", c_int64),
        ("disk_size", c_int64),
        ("drive_b_at", c_int64),
        ("drive_b_size", c_int64),
        ("arguments", POINTER(Argument)),
        ("argument_count", c_int64),
        ("interrupts", c_int64),
        ("timeout", c_int64),  # in T-states
        ("index", c_int64),
        ("end", c_int64),
        ("is_under_way", c_int64),
        ("started", c_int64),  # the clock when this input began
        # The results, for every thread. Zeros are left unwritten, so that they take no memory.
        ("count", c_int64),
        ("tstates", POINTER(c_int64)),
        ("contended", POINTER(c_int64)),
        ("registers", POINTER(c_uint16)),  # `count` for each, as the bits that differ from `usual`
        ("usual", c_int64 * _REGISTER_COUNT),
    )

    def run(self) -> int:
        """Go on towards `end`. Unless that is DONE, `index` is the input that is under way."""
        core, probe, spent = self.core[0], self.probe[0], 0
        frame = core.ula.timing.frame
        while self.index < self.end:
            if spent > _SLICE:
                return PAUSED
            if not self.is_under_way:
                self.begin()
            before = _clock(core)
            left = self.started + self.timeout - before
            if left <= 0 or (core.halted and not (self.interrupts and core.iff1)):
                return NOT_BACK
            if not self.interrupts:
                core.ula.interrupt_blocked = 1  # a Timex's port 0xFF lifts it
            core.until = core.t + left if core.t + left < frame else frame
            reason = call_native(self.enter, self.core_at)
            spent += _clock(core) - before
            if reason == STOPPED:
                if not has_returned(core, probe, self.origin[0].sp):
                    return NOT_BACK
                self.finish()
            elif reason != traps.DEADLINE:
                return reason
        return DONE

    def begin(self) -> None:
        core, probe = self.core[0], self.probe[0]
        self.undo()
        number = 0
        while number < self.argument_count:
            argument = self.arguments[number]
            _give(core, probe, argument, argument.values[self.index // argument.stride % argument.length])
            number += 1
        probe.arrived = probe.contended = probe.calls.depth = 0
        self.is_under_way, self.started = 1, _clock(core)

    def undo(self) -> None:
        """Put back the registers and devices, and as much of memory as was written."""
        core, origin, dirty = self.core[0], self.origin[0], self.probe[0].dirty
        if core.ula.drive.writes != origin.ula.drive.writes:
            _copy(self.core_bytes, self.origin_bytes, self.disk_at, self.disk_size)
        if core.ula.drive_b.writes != origin.ula.drive_b.writes:
            _copy(self.core_bytes, self.origin_bytes, self.drive_b_at, self.drive_b_size)
        number = 0
        while number < self.span_count:
            _copy(self.core_bytes, self.origin_bytes, self.spans[2 * number], self.spans[2 * number + 1])
            number += 1
        word, words = 0, self.dirty_words
        while word < _DIRTY_WORDS:
            part = 8 * word
            while words[word] and part < 8 * word + 8:
                if dirty[part]:
                    _copy(core.ula.memory, origin.ula.memory, part << DIRTY_SHIFT, 1 << DIRTY_SHIFT)
                part += 1
            words[word] = 0
            word += 1

    def finish(self) -> None:
        core, probe, number = self.core[0], self.probe[0], 0
        self.tstates[self.index] = _clock(core) - self.started
        if probe.contended:
            self.contended[self.index] = probe.contended
        while number < _REGISTER_COUNT:
            difference = variable(core, probe.accesses[0], number) ^ self.usual[number]
            if difference:
                self.registers[number * self.count + self.index] = difference
            number += 1
        self.is_under_way = 0
        self.index += 1


def _clock(core: Bus) -> int:
    return core.ula.frame * core.ula.timing.frame + core.t


@outlined
def _copy(target: Any, source: Any, offset: int, size: int) -> None:
    end = offset + size
    while offset < end:
        target[offset] = source[offset]
        offset += 1


def _give(core: Bus, probe: Probe, argument: Argument, value: int) -> None:
    if argument.target == FRAME_TSTATE:
        core.t = value
    elif argument.target == STACK_WORD:
        core.ula.memory[core.locate(argument.address)] = value & 0xFF
        core.ula.memory[core.locate(argument.address + 1)] = value >> 8
    else:
        others = variable(core, probe.accesses[0], argument.target) & ~(argument.mask << argument.shift)
        _set_register(core, argument.target, others | value << argument.shift)


def _set_register(core: Bus, n: int, value: int) -> None:
    """By its number in REGISTERS. SP, PC and the flip-flops are the same for every input."""
    if n == 0:
        core.af = value
    elif n == 1:
        core.bc = value
    elif n == 2:
        core.de = value
    elif n == 3:
        core.hl = value
    elif n == 4:
        core.ix = value
    elif n == 5:
        core.iy = value
    elif n < 12:
        core.af_, core.bc_ = value if n == 8 else core.af_, value if n == 9 else core.bc_
        core.de_, core.hl_ = value if n == 10 else core.de_, value if n == 11 else core.hl_
    elif n == 12:
        core.memptr = value
    elif n == 13:
        core.i = value
    elif n == 14:
        core.r = value
    else:
        core.im = value
