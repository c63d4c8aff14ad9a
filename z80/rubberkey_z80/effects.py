"""What an instruction does, found by rehearsing its steps on a bus that only takes notes."""

from functools import cache
from typing import NamedTuple

from rubberkey_z80 import decode
from rubberkey_z80.cpu import Cpu

LONGEST = 4  # bytes
# Where the pairs point in a rehearsal, so that an address written to tells which of them gave it.
HL_AT, SP_AT, INDEX_AT = 0x1100, 0x2200, 0x3300

_slots = cache(decode.slots)


class Effects(NamedTuple):
    """All that may happen, whichever way a condition goes."""

    steps: tuple[decode.Step, ...]  # from its first fetch to its end
    length: int
    operands: tuple[int, ...]  # the offsets of the bytes that are read, not fetched, in that order
    opcodes: tuple[int, ...]  # the offsets of the bytes that choose the steps
    tstates: int  # at most, without waits
    cycles: int  # that a machine could hold up, at most
    writes: frozenset[int]
    ports_read: frozenset[int]
    writes_port: bool
    halts: bool
    goes_on: bool  # to the instruction that follows it
    jumps: bool
    target: int | None  # of the jump, if the instruction alone decides it


class _Rehearsal(Cpu):
    t: int

    def __init__(self, machine: type[Cpu], code: bytes, address: int, flags: int, bc: int, data: int) -> None:
        pointers = {"hl": HL_AT, "sp": SP_AT, "ix": INDEX_AT, "iy": INDEX_AT}
        super().__init__(pc=address, f=flags, bc=bc, **{name: at + data for name, at in pointers.items()})
        self.code, self.start, self.data, self.cycles, self.writes_port = code, address, data + 1, 0, False
        self.steps: list[decode.Step] = []
        self.opcodes: list[int] = []
        self.operands: list[int] = []
        self.writes: list[int] = []
        self.ports_read: list[int] = []
        pending = [*decode.ENTRY]
        while (step := pending.pop(0))[0] is not decode.next_opcode:
            function, constants = step
            if function is decode.indexed_opcode:  # no second prefix follows
                step = function, constants = decode.first_opcode, constants
            self.steps.append(step)
            outcome = function(self, *constants)
            if function is decode.indexed_cb_opcode:
                self.opcodes.append(self.operands[-1])
            if not pending and outcome is not None:
                pending = [*_slots(machine)[outcome]]

    def fetch(self, address: int) -> int:
        self.cycles += 1
        self.opcodes.append(address - self.start & 0xFFFF)
        return self.code[self.opcodes[-1]]

    def read_operand(self, address: int) -> int:
        self.read(address)
        self.operands.append(address - self.start & 0xFFFF)
        return self.code[self.operands[-1]]

    def read(self, address: int) -> int:
        self.t, self.cycles = self.t + 3, self.cycles + 1
        return self.data

    def write(self, address: int, value: int) -> None:
        self.read(address)
        self.writes.append(address)

    def idle(self, address: int, tstates: int) -> None:
        self.t, self.cycles = self.t + tstates, self.cycles + tstates

    def read_port(self, port: int) -> int:
        self.idle(port, 4)
        self.ports_read.append(port)
        return self.data

    def write_port(self, port: int, value: int) -> None:
        self.idle(port, 4)
        self.writes_port = True


def examine(code: bytes, address: int, machine: type[Cpu] = Cpu) -> Effects | None:
    """`code` is the LONGEST bytes from `address`. None for a prefix that another follows."""
    if code[0] | 0x20 == 0xFD and code[1] in (0xDD, 0xED, 0xFD):
        return None
    # Between them, these meet and fail every condition, and repeat and end every block instruction.
    conditions = (0x00, 0x0101), (0xFF, 0x0001), (0xFF, 0x0202)
    runs = [_Rehearsal(machine, code, address, *condition, 0) for condition in conditions]
    first = runs[0]
    length = max(first.opcodes + first.operands) + 1
    onward = address + length & 0xFFFF
    ends, target = {run.pc for run in runs}, None
    if ends != {onward} or onward in (HL_AT, INDEX_AT, 0x0101):  # where a jump or return could go by chance
        others = {_Rehearsal(machine, code, address, *condition, 1).pc for condition in conditions}
        target = min((ends & others) - {onward}, default=None)
        ends |= others
    return Effects(
        steps=tuple(first.steps),
        length=length,
        operands=tuple(first.operands),
        opcodes=tuple(first.opcodes),
        tstates=max(run.t for run in runs),
        cycles=max(run.cycles for run in runs),
        writes=frozenset(written for run in runs for written in run.writes),
        ports_read=frozenset(port for run in runs for port in run.ports_read),
        writes_port=first.writes_port,
        halts=bool(first.halted),
        goes_on=onward in ends,
        jumps=ends != {onward},
        target=target,
    )


def each_slot() -> dict[int, bytes]:
    """An instruction for each slot that ends one, with 0x55 for every operand."""
    pages = {decode.PAGE_MAIN: b"", **{page: bytes([op]) for op, page in decode.PREFIXES.items()}}
    pages[decode.PAGE_INDEXED_CB] = b"\xdd\xcb\x55"
    return {
        page + op: (prefix + bytes([op])).ljust(LONGEST, b"\x55")
        for page, prefix in pages.items()
        for op in range(256)
        if op not in decode.PREFIXES or page in (decode.PAGE_CB, decode.PAGE_ED, decode.PAGE_INDEXED_CB)
    }
