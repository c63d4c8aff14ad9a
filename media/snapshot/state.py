"""A stopped Spectrum as a plain value, whatever file it came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CpuState:
    af: int = 0
    bc: int = 0
    de: int = 0
    hl: int = 0
    af_: int = 0
    bc_: int = 0
    de_: int = 0
    hl_: int = 0
    ix: int = 0
    iy: int = 0
    sp: int = 0
    pc: int = 0  # past the HALT when halted, as in the chip
    i: int = 0
    r: int = 0
    im: int = 0
    iff1: bool = False
    iff2: bool = False
    memptr: int = 0
    halted: bool = False
    after_ei: bool = False  # no interrupt is accepted before the next instruction
    flags_set: bool = False  # the last instruction computed flags, so Q equals F


@dataclass(frozen=True)
class Snapshot:
    model: str  # "48k" or "128k"
    cpu: CpuState
    banks: dict[int, bytes]  # 16K each: 5, 2 and 0 on a 48K, all eight on a 128K
    frame_tstate: int = 0
    port_fe: int = 0  # the last OUT to the ULA: border, MIC and speaker
    port_7ffd: int = 0
    ay_selected: int = 0
    ay_registers: bytes = bytes(16)
    issue: int = 3
    kempston: bool | None = None  # None where the file does not say
    private: bytes = b""  # the body of our own .szx chunk, which only the machine interprets
    warnings: tuple[str, ...] = ()
