"""40,100 SingleStepTests cases: registers, hidden state, memory, and when each access happens."""

import gzip
import json

from tests.support import shared
from tests.z80.recording_bus import FETCH, IDLE, PORT_READ, PORT_WRITE, READ, WRITE, RecordingBus, run

PLAIN = ("pc", "sp", "a", "f", "i", "r", "ix", "iy", "af_", "bc_", "de_", "hl_", "im", "iff1", "iff2")
RECENT = {"q": "flags_computed_at", "ei": "interrupts_deferred_at", "p": "iff2_read_at"}
# The pins that each kind of cycle pulses, and how many T-states into it.
PULSES = {
    FETCH: ("r-m-", 1),
    READ: ("r-m-", 1),
    WRITE: ("-wm-", 1),
    PORT_READ: ("r--i", 2),
    PORT_WRITE: ("-w-i", 2),
}

# The vectors carry Q across a DD or FD prefix, which the chip does not.
Q_ACROSS_A_PREFIX = {
    f"{opcode} {number}"
    for opcode, numbers in {
        "DD 37": "0001 0008 000C 0015 0018",
        "DD 3F": "0002 0008 0014 0016 0017",
        "FD 37": "0000 0005 0008 0013 0014 0016 0018",
        "FD 3F": "0001 000C",
    }.items()
    for number in numbers.split()
}


def registers(state):
    pairs = {high + low: state[high] << 8 | state[low] for high, low in ("bc", "de", "hl")}
    return {name: state[name] for name in PLAIN} | pairs | {"memptr": state["wz"]}


def differences(cpu, case):
    initial, final = case["initial"], case["final"]
    for name, value in registers(initial).items():
        setattr(cpu, name, value)
    for name, field in RECENT.items():
        setattr(cpu, field, cpu.fetches if initial[name] else 0)
    if initial["q"]:
        assert initial["q"] == initial["f"]
    for address, byte in initial["ram"]:
        cpu.memory[address] = byte
    cpu.port_value = case.get("ports", [[0, 0]])[0][1]

    cycles = [cycle for cycle in run(cpu, 1) if cycle[1] != IDLE]

    checks = {name: getattr(cpu, name) == value for name, value in registers(final).items()}
    recent = {name: getattr(cpu, field) == cpu.fetches for name, field in RECENT.items()}
    pulses = [(t, address, pins) for t, (address, _, pins) in enumerate(case["cycles"]) if pins != "----"]
    ports = [[port, byte, "rw"[kind == PORT_WRITE]] for _, kind, port, byte in cycles if kind >= PORT_READ]
    checks |= {
        "q": cpu.f * recent["q"] == final["q"],
        "ei": recent["ei"] == final["ei"],
        "p": recent["p"] == final["p"],
        "ram": all(cpu.memory[address] == byte for address, byte in final["ram"]),
        "time": cpu.t == len(case["cycles"]),
        "cycles": [(t + PULSES[kind][1], address, PULSES[kind][0]) for t, kind, address, _ in cycles]
        == pulses,
        "ports": ports == case.get("ports", []),
    }
    return {name for name, right in checks.items() if not right}


def test_every_case():
    cpu, found, count = RecordingBus(fetches=1), {}, 0
    with gzip.open(shared("cpu-vectors/singlestep.jsonl.gz")) as lines:
        for case in map(json.loads, lines):
            count += 1
            if wrong := differences(cpu, case):
                found[case["name"]] = wrong
    assert count == 40_100
    assert found == {name: {"f", "q"} for name in Q_ACROSS_A_PREFIX}
