"""A stopped Spectrum as a plain value, whatever file it came from."""

from dataclasses import dataclass
from typing import NamedTuple

from rubberkey_media.errors import MediaError
from rubberkey_media.screen import Still

BANK_SIZE = 0x4000
DOCK_SLOT_SIZE, PALETTE_SIZE = 0x2000, 64
BASIC_BANKS, _EIGHT_BANKS = (5, 2, 0), tuple(range(8))
_ALL_RAM_BANKS = ((0, 1, 2, 3), (4, 5, 6, 7), (4, 5, 6, 3), (4, 7, 6, 3))


class ModelFacts(NamedTuple):
    """What the snapshot formats need to know of a model."""

    title: str
    frame: int  # T-states
    interrupt: int
    banks: tuple[int, ...]
    rom_size: int
    ports: tuple[str, ...] = ()  # the fields of a Snapshot that it has, of those that not all have


_AY = ("ay_selected", "ay_registers")
_128K = ModelFacts("128K", 70908, 36, _EIGHT_BANKS, 2 * BANK_SIZE, ("port_7ffd", *_AY))
_PLUS_3 = ModelFacts("+3", 70908, 32, _EIGHT_BANKS, 4 * BANK_SIZE, ("port_7ffd", "port_1ffd", *_AY))
KINDS = {
    "16k": ModelFacts("16K", 69888, 32, (5,), BANK_SIZE),
    "48k": ModelFacts("48K", 69888, 32, BASIC_BANKS, BANK_SIZE),
    "128k": _128K,
    "plus2": _128K._replace(title="+2"),
    "plus2a": _PLUS_3._replace(title="+2A"),
    "plus3": _PLUS_3,
    "pentagon": _128K._replace(title="Pentagon", frame=71680),
    "tc2048": ModelFacts("Timex TC2048", 69888, 32, BASIC_BANKS, BANK_SIZE, ("port_f4", "port_ff")),
    "ts2068": ModelFacts("Timex TS2068", 58688, 32, BASIC_BANKS, 0x6000, ("port_f4", "port_ff", *_AY)),
}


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
    model: str  # a key of KINDS
    cpu: CpuState
    banks: dict[int, bytes]  # 16K each: 5, 2 and 0 on a 48K, all eight on a 128K
    frame_tstate: int = 0
    port_fe: int = 0  # the last OUT to the ULA: border, MIC and speaker
    port_7ffd: int = 0
    ay_selected: int = 0
    ay_registers: bytes = bytes(16)
    issue: int = 3
    kempston: bool | None = None  # None where the file does not say
    port_1ffd: int = 0
    port_f4: int = 0
    port_ff: int = 0
    late: bool = False
    melodik: bool = False  # an AY on a 16K, 48K or TC2048
    mouse: bool = False  # Kempston's
    printer: bool = True  # a ZX Printer, unless the file says that there is none
    palette: bytes = b""  # ULAplus's, if that is fitted
    palette_mode: int = 0
    palette_selected: int = 0
    rom: bytes = b""  # in place of the model's own
    cartridge: bytes = b""  # in an Interface 2
    dock: tuple[tuple[int, bool, bytes], ...] = ()  # a Timex's: each 8K's slot, whether it is RAM, and bytes
    beta: bytes = b""  # a Pentagon's disk interface, if in use: system, track, sector, data and status
    in_tr_dos: bool = False  # whether its ROM is paged in
    private: bytes = b""  # our own part of a .szx, which only the machine interprets
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Check the fields: compiled code has no bounds checks, so nothing out of range may reach it."""
        for bank in self.kind.banks:
            if bank not in self.banks:
                raise MediaError(f"memory for {_place(self.model, bank)} is missing")
            if len(self.banks[bank]) != BANK_SIZE:
                raise MediaError(f"memory for {_place(self.model, bank)} is not 16K long")
        if not 0 <= self.cpu.im <= 2:
            raise MediaError(f"there is no interrupt mode {self.cpu.im}")
        if not 0 <= self.frame_tstate < self.kind.frame:
            raise MediaError(f"T-state {self.frame_tstate} is outside the frame")
        for what, data, size in (
            ("ROM", self.rom, self.kind.rom_size),
            ("cartridge", self.cartridge, BANK_SIZE),
            ("palette", self.palette, PALETTE_SIZE),
        ):
            if len(data) not in (0, size):
                raise MediaError(f"its {what} has {len(data):,} bytes, where {size:,} are needed")
        if any(not 0 <= slot < 8 or len(data) != DOCK_SLOT_SIZE for slot, _, data in self.dock):
            raise MediaError("its cartridge is damaged")
        if self.model == "16k":  # what the CPU reads where there is no RAM
            object.__setattr__(self, "banks", self.banks | dict.fromkeys((2, 0), b"\xff" * BANK_SIZE))

    @property
    def kind(self) -> ModelFacts:
        return KINDS[self.model]

    @property
    def is_paged(self) -> bool:
        return "port_7ffd" in self.kind.ports

    @property
    def has_ay(self) -> bool:
        return self.melodik or "ay_registers" in self.kind.ports

    @property
    def border(self) -> int:
        return self.port_fe & 7

    @property
    def ram(self) -> bytes:
        """What the CPU sees from 0x4000 up."""
        seen = (5, 2, self.port_7ffd & 7 if self.is_paged else 0)
        if self.port_1ffd & 1:
            seen = _ALL_RAM_BANKS[self.port_1ffd >> 1 & 3][1:]
        return b"".join(self.banks[bank] for bank in seen)

    @property
    def still(self) -> Still:
        bank = self.banks[7 if self.is_paged and self.port_7ffd & 8 else 5]
        return Still.shown(bank, self.port_ff, self.palette * (self.palette_mode & 1), self.border)


def split_48k(ram: bytes) -> dict[int, bytes]:
    return {bank: ram[slot * BANK_SIZE :][:BANK_SIZE] for slot, bank in enumerate(BASIC_BANKS)}


def _place(model: str, bank: int) -> str:
    if KINDS[model].banks == _EIGHT_BANKS:
        return f"bank {bank}"
    start = (KINDS[model].banks.index(bank) + 1) * BANK_SIZE
    return f"0x{start:04X}-0x{start + BANK_SIZE - 1:04X}"
