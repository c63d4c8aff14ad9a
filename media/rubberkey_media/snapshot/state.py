"""A stopped Spectrum as a plain value, whatever file it came from."""

from dataclasses import dataclass

from rubberkey_media.errors import MediaError

BANK_SIZE = 0x4000
MODEL_BANKS = {"48k": (5, 2, 0), "128k": tuple(range(8))}
FRAME_TSTATES = {"48k": 69888, "128k": 70908}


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

    def __post_init__(self) -> None:
        """Compiled code has no bounds checks, so nothing out of range may get this far."""
        for bank in MODEL_BANKS[self.model]:
            if bank not in self.banks:
                raise MediaError(f"memory for {_place(self.model, bank)} is missing")
            if len(self.banks[bank]) != BANK_SIZE:
                raise MediaError(f"memory for {_place(self.model, bank)} is not 16K long")
        if not 0 <= self.cpu.im <= 2:
            raise MediaError(f"there is no interrupt mode {self.cpu.im}")
        if not 0 <= self.frame_tstate < FRAME_TSTATES[self.model]:
            raise MediaError(f"T-state {self.frame_tstate} is outside the frame")

    @property
    def border(self) -> int:
        return self.port_fe & 7

    @property
    def ram(self) -> bytes:
        """What the CPU sees from 0x4000 up."""
        return self.banks[5] + self.banks[2] + self.banks[self.port_7ffd & 7 if self.model == "128k" else 0]

    @property
    def screen(self) -> bytes:
        """The bitmap and attributes on display."""
        return self.banks[7 if self.model == "128k" and self.port_7ffd & 8 else 5][:6912]


def split_48k(ram: bytes) -> dict[int, bytes]:
    return {bank: ram[slot * BANK_SIZE :][:BANK_SIZE] for slot, bank in enumerate(MODEL_BANKS["48k"])}


def _place(model: str, bank: int) -> str:
    if model == "128k":
        return f"bank {bank}"
    start = (MODEL_BANKS[model].index(bank) + 1) * BANK_SIZE
    return f"0x{start:04X}-0x{start + BANK_SIZE - 1:04X}"
