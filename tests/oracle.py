"""SkoolKit's contended simulator, set up as a copy of one of our machines."""

import pytest
from skoolkit import CCMIOSimulator, CSimulator, simutils
from skoolkit.cmiosimulator import CMIOSimulator
from skoolkit.pagingtracer import Memory, PagingTracer
from skoolkit.simulator import Simulator

# Our names, and the index in SkoolKit's registers of each byte or word.
_PLACES = {
    "af": (simutils.A, simutils.F),
    "bc": (simutils.B, simutils.C),
    "de": (simutils.D, simutils.E),
    "hl": (simutils.H, simutils.L),
    "ix": (simutils.IXh, simutils.IXl),
    "iy": (simutils.IYh, simutils.IYl),
    "af_": (simutils.xA, simutils.xF),
    "bc_": (simutils.xB, simutils.xC),
    "de_": (simutils.xD, simutils.xE),
    "hl_": (simutils.xH, simutils.xL),
    "sp": (simutils.SP,),
    "pc": (simutils.PC,),
    "memptr": (simutils.MEMPTR,),
    "i": (simutils.I,),
    "r": (simutils.R,),
    "im": (simutils.IM,),
    "iff1": (simutils.IFF,),
}
REGISTERS = tuple(_PLACES)


class Oracle(PagingTracer):
    """SkoolKit has no floating bus and no EAR echo, so those come from here: an idle bus, issue 3."""

    def __init__(self, memory, contended=True):
        fast, slow = (CCMIOSimulator, CMIOSimulator) if contended else (CSimulator, Simulator)
        self.simulator = simutils.from_memory(fast or slow, memory)
        self.simulator.set_tracer(self)
        self.border = 0
        self.out7ffd, self.outfffd, self.outfe, self.ay = getattr(memory, "o7ffd", 0), 0, 0, [0] * 16

    @classmethod
    def copying(cls, zx):
        if zx.model == "48k":
            oracle = cls(list(zx.memory[:]))
        else:
            oracle = cls(Memory([list(bank) for bank in zx.memory.banks], zx._machine.ula.paging_128.latch))
        oracle.set({name: getattr(zx.registers, name) for name in REGISTERS})
        oracle.t, oracle.outfe = zx.frame_tstate, zx._machine.ula.port_fe.latch
        return oracle

    def read_port(self, registers, port):
        return 0xFF if port & 1 or self.outfe & 0x10 else 0xBF

    @property
    def t(self):
        return self.simulator.registers[simutils.T]

    @t.setter
    def t(self, value):
        self.simulator.registers[simutils.T] = value

    def set(self, values):
        self.simulator.registers[simutils.HALT] = 0
        for name, value in values.items():
            parts = divmod(value, 256) if len(_PLACES[name]) == 2 else (value,)
            for place, part in zip(_PLACES[name], parts, strict=True):
                self.simulator.registers[place] = part

    def registers(self):
        values = self.simulator.registers
        found = {
            name: values[places[0]] << 8 | values[places[1]] if len(places) == 2 else values[places[0]]
            for name, places in _PLACES.items()
        }
        found["pc"] = (found["pc"] + values[simutils.HALT]) & 0xFFFF  # SkoolKit stays on the HALT
        return found

    def ram(self):
        memory = self.simulator.memory
        return b"".join(map(bytes, memory.banks)) if isinstance(memory, Memory) else bytes(memory[0x4000:])

    def step(self):
        self.simulator.run(self.simulator.registers[simutils.PC])

    def run_until(self, t):
        """With interrupts."""
        if not hasattr(self.simulator, "trace"):
            pytest.skip("SkoolKit was installed without its C simulator")
        self.simulator.trace(
            self.simulator.registers[simutils.PC], None, 0, t, True, None, None, None, None, None
        )


def ram_of(zx):
    return b"".join(map(bytes, zx.memory.banks)) if zx.model == "128k" else zx.memory[0x4000:]
