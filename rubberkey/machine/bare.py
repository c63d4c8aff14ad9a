"""`BareMachine`: a Z80 with 64K of RAM and a user's devices, in the shape of a Spectrum's `Machine`."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, Self

from rubberkey.compiler.native import native
from rubberkey.compiler.translation.translator import Translator
from rubberkey.core.bare_z80 import FRAME, BareZ80
from rubberkey.core.probe import FAILED, Probe
from rubberkey.core.probed import ProbedZ80
from rubberkey.core.user_devices import Link
from rubberkey.machine import storage, user_devices
from rubberkey.machine.firmware import Firmware, Landmarks
from rubberkey.machine.machine import Checkpoint, Location, Machine
from rubberkey.machine.user_devices import UserDevice
from rubberkey_ula.models import Board, Model
from rubberkey_ula.paging import PAGE
from rubberkey_ula.timing import Contention, Timing

_BANKS = (0, 1, 2, 3)
_NO_FIRMWARE = Firmware((), (frozenset(),), Landmarks())


class _BareModel(Model):
    is_paged = False

    @cached_property
    def bank_places(self) -> dict[int, int]:
        return {bank: bank * PAGE for bank in self.banks}

    def __reduce__(self) -> Any:
        return "BARE"


BARE = _BareModel(
    name="z80",
    title="bare Z80",
    timing=Timing(clock=50 * FRAME, line=FRAME, frame=FRAME),
    contention=Contention(b"", lead=0),
    banks=_BANKS,
    contended_banks=(),
    roms=(),
    devices=(),
)


@cache
def _shared_translator() -> Translator:
    return Translator(BareZ80)


class BareMachine(Machine):
    """A bare Z80. Its devices outlast a checkpoint, and a fork shares their functions."""

    rom_end = 0
    core: BareZ80
    link: Link
    devices: tuple[UserDevice, ...] = ()
    protected: tuple[range, ...] = ()
    filled = 0  # a bit for each address that the user has loaded or written
    stops_at_halt = False
    _link_protects = False
    _VALUES = (*Machine._VALUES, "protected", "filled")  # noqa: SLF001

    def __init__(self) -> None:
        """A CPU just switched on, with its memory clear."""
        vars(self).update(self._built(Board(BARE, b"")))
        self.core.power_on()
        self.ula.timing, self.ula.used_pages = BARE.timing, (1 << len(_BANKS)) - 1
        self._connect()

    @staticmethod
    def _built(board: Board) -> dict[str, Any]:
        core = storage.allocate(BareZ80)
        return {
            "firmware": _NO_FIRMWARE,
            "landmarks": _NO_FIRMWARE.landmarks,
            "board": board,
            "model": BARE,
            "frame_length": FRAME,
            "core": core,
            "ula": core.ula,
            "memory": memoryview(core.ula.memory).cast("B"),
            "link": user_devices.new_link(core),
            "_address": ctypes.addressof(core),
        }

    def _connect(self) -> None:
        self.core.link, self.core.has_devices = ctypes.pointer(self.link), bool(self.devices)
        self.core.probe = None  # of a copy that a user's function has made during a run
        self.link.told = self.link.write_count
        if self.protected or self._link_protects:
            self.protect(self.protected)

    @cached_property
    def translator(self) -> Translator:  # type: ignore[override]
        """The plain core's. A machine with ROM or claimed addresses never needs it compiled."""
        return _shared_translator()

    # Devices

    def attach(self, device: UserDevice) -> None:
        self.devices += (device,)
        user_devices.claim(self.link, device)
        self.core.has_devices = True

    def protect(self, spans: tuple[range, ...]) -> None:
        self.protected, self._link_protects = spans, bool(spans)
        user_devices.protect(self.link, spans)

    @property
    def is_mapped(self) -> bool:
        """Whether any address is more than plain RAM."""
        return bool(self.protected) or any(device.is_memory for device in self.devices)

    # Copies

    def fork(self) -> Self:
        twin = super().fork()
        BareMachine._connect(twin)
        for device in self.devices:
            twin.attach(device)
        return twin

    def __getstate__(self) -> tuple[Checkpoint, tuple[UserDevice, ...]]:  # type: ignore[override]
        return self.checkpoint(), self.devices

    def __setstate__(self, state: tuple[Checkpoint, tuple[UserDevice, ...]]) -> None:  # type: ignore[override]
        self.restore(state[0])
        for device in state[1]:
            self.attach(device)

    # Time

    def run_until(self, clock: int, stops: int = 0, enter: Callable[[int], int] | None = None) -> int:
        self.core.stops_at_halt = self.stops_at_halt
        if self.is_mapped and not self.core.probe:
            enter = self._enter_mapped
        return super().run_until(clock, stops, enter)

    @cached_property
    def _idle_probe(self) -> Probe:
        return storage.new_probe()

    def _enter_mapped(self, address: int) -> int:
        self.core.probe = ctypes.pointer(self._idle_probe)
        try:
            return int(native(ProbedZ80).run(address))
        finally:
            self.core.probe = None

    def serve_trap(self, reason: int) -> bool:
        if reason == FAILED:
            user_devices.raise_exception(self.link)
        return False

    # Memory

    def locate(self, address: int) -> Location:
        return Location(*divmod(address, PAGE))

    def write(self, address: int, data: bytes) -> None:
        done = 0
        for place, size in self._places(address, len(data)):
            self.write_at(place, data[done : done + size])
            done += size

    def _settle_picture(self, place: int) -> None:
        pass
