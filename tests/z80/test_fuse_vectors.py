"""The Fuse project's 1,356 cases: registers, memory, and every bus event at its time."""

from tests.support import shared
from tests.z80.recording_bus import FETCH, IDLE, PORT_READ, READ, WRITE, RecordingBus, run

PAIRS = ("af", "bc", "de", "hl", "af_", "bc_", "de_", "hl_", "ix", "iy", "sp", "pc", "memptr")
OTHERS = ("i", "r", "iff1", "iff2", "im", "halted")

# What differs in the six cases that the vectors' README explains. Five are from before it was known
# what a repeating block instruction does to the flags; and Fuse leaves PC on a HALT.
KNOWN_DIFFERENCES = {
    "edb2_1": {"af", "memptr"},
    "edb3_1": {"af", "memptr"},
    "edb9_2": {"af"},
    "edba_1": {"memptr"},
    "edbb_1": {"af", "memptr"},
    "76": {"pc"},
}


def cases(name):
    text = shared(f"cpu-vectors/fuse/{name}").read_text()
    return [case.strip().splitlines() for case in text.split("\n\n") if case.strip()]


def state(pairs, others):
    *numbers, tstates = others.split()
    values = [int(number, 16) for number in pairs.split() + numbers]
    return dict(zip(PAIRS + OTHERS, values, strict=True)) | {"t": int(tstates)}


def poke(memory, lines):
    for line in lines:
        numbers = [int(number, 16) for number in line.split()[:-1]]
        for offset, byte in enumerate(numbers[1:]):
            memory[(numbers[0] + offset) & 0xFFFF] = byte


def port_events(t, kind, port, value):
    contended = port & 0xC000 == 0x4000
    later = [1] if port & 1 == 0 else [1, 2, 3] if contended else []
    yield from [f"{t} PC {port:04x}"] * contended
    yield f"{t + 1} {'PR' if kind == PORT_READ else 'PW'} {port:04x} {value:02x}"
    yield from (f"{t + delay} PC {port:04x}" for delay in later)


def fuse_events(cycles):
    opcode = None
    for number, (t, kind, address, value) in enumerate(cycles):
        if kind == IDLE:
            yield from (f"{t + tick} MC {address:04x}" for tick in range(value))
        elif kind in (FETCH, READ, WRITE):
            opcode = (value if opcode not in (0xCB, 0xED) else None) if kind == FETCH else opcode
            yield f"{t} MC {address:04x}"
            # Fuse logs no read of the offset of a relative jump that is not taken.
            goes_on = [cycle[1] for cycle in cycles[number + 1 : number + 2]] != [IDLE]
            if not (kind == READ and opcode in (0x10, 0x20, 0x28, 0x30, 0x38) and goes_on):
                yield f"{t + 3 + (kind == FETCH)} {'MW' if kind == WRITE else 'MR'} {address:04x} {value:02x}"
        else:
            yield from port_events(t, kind, address, value)


def differences(given, expected):
    cpu = RecordingBus(fetches=1, port_value=-1)
    memory = memoryview(cpu.memory).cast("B")
    memory[:] = bytes.fromhex("deadbeef") * 0x4000
    poke(memory, given[3:-1])
    final_memory = bytearray(memory)
    initial = state(*given[1:3])
    for name, value in initial.items():
        setattr(cpu, name, value)

    cycles = run(cpu, initial["t"])

    events = [line.strip() for line in expected if line.startswith(" ")]
    pairs, others, *changes = expected[1 + len(events) :]
    poke(final_memory, changes)
    wrong = {name for name, value in state(pairs, others).items() if getattr(cpu, name) != value}
    wrong |= {"memory"} if memory != final_memory else set()
    return wrong | ({"events"} if list(fuse_events(cycles)) != events else set())


def test_every_case():
    pairs = list(zip(cases("tests.in"), cases("tests.expected"), strict=True))
    assert len(pairs) == 1356
    found = {given[0]: wrong for given, expected in pairs if (wrong := differences(given, expected))}
    assert found == KNOWN_DIFFERENCES
