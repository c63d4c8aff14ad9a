"""A core for each circuit: the run loop, with its memory map and devices bound at compile time."""

import sys

from rubberkey.compiler.hints import outlined, rarely
from rubberkey.core.run_loop import Core
from rubberkey_ula import hardware
from rubberkey_ula.devices import Fetching, beta, scld
from rubberkey_ula.models import MODELS
from rubberkey_ula.paging import PAGE, SCREEN_SIZE, TIMEX_SCREEN_AT, is_contended, is_screen


class FixedCore(Core):
    """The 48K's core, with no paging."""

    def locate(self, address: int) -> int:
        return address  # its slots never move

    def may_have_paged(self) -> None:
        pass


class PagedCore(Core):
    """The 128K's core, with paged ROM and RAM."""

    UNPAGED = range(PAGE, 3 * PAGE)  # banks 5 and 2

    def fetch(self, address: int) -> int:
        if address < PAGE:  # a branch is predicted, where the look-up of a slot would have to be waited for
            return self.ula.memory[address + self.ula.slots[0]]
        return self.begin_read(address)


class FamilyCore(Core):
    """The core of every other model. It asks at run time what the other two take for granted."""

    tell_devices: Fetching

    def fetch(self, address: int) -> int:
        ula = self.ula
        if address < ula.plain_rom_end:
            return ula.memory[address + ula.slots[0]]
        if rarely(address - ula.watch_from & 0xFFFF < ula.watch_length):
            self.tell_devices(ula, address)
        return self.begin_read(address)

    def contend(self, place: int) -> None:
        if rarely(is_contended(place)):
            self.wait(self.contention()[self.t])
            self.note_contended(self.ula.memory[place], self.t)

    def note_contended(self, value: int, t: int) -> None:
        self.ula.last_contended, self.ula.last_contended_at = value, t

    def before_nmi(self) -> None:
        if self.ula.watch_length:  # the button is the Beta 128's own, and pages TR-DOS in
            beta.page(self.ula, True)

    def note_port_write(self) -> None:
        self.ula.cable.by_rom = 1 if self.pc < self.ula.plain_rom_end else 0

    def is_displayed(self, place: int) -> bool:
        return is_screen(place) or (self.ula.is_timex != 0 and 0 <= place - TIMEX_SCREEN_AT < SCREEN_SIZE)

    def is_ula_port(self, port: int) -> bool:
        return scld.is_own_port(port) if self.ula.is_timex else port & 1 == 0


def named_class(module: str, name: str, bases: tuple[type, ...], **members: object) -> type[Core]:
    """A class that the compiler's process can import by its name."""
    made = type(name, bases, {"__module__": module, **members})
    setattr(sys.modules[module], name, made)
    return made


def _core(circuit: str, base: type[Core], title: str) -> type[Core]:
    return named_class(
        __name__,
        f"Core_{circuit}",
        (base,),
        TITLE=title,
        HAS_SNOW=all(model.has_snow for model in MODELS.values() if model.circuit == circuit),
        read_devices=staticmethod(hardware.reader(circuit)),
        latch_devices=staticmethod(hardware.latcher(circuit)),
        find_latch=staticmethod(hardware.latch_finder(circuit)),
        write_devices=staticmethod(hardware.writer(circuit)),
        write_cycle=staticmethod(outlined(hardware.cycle_writer(circuit))),
        write_ula=staticmethod(hardware.ula_writer(circuit)),
        end_devices_frame=staticmethod(hardware.frame_ender(circuit)),
        tell_devices=staticmethod(outlined(hardware.fetch_watcher(circuit))),
    )


_CIRCUITS = {
    "48k": _core("48k", FixedCore, "the 48K"),
    "128k": _core("128k", PagedCore, "the 128K"),
    "family": _core("family", FamilyCore, "the other models"),
}
CORES = {model: _CIRCUITS[model.circuit] for model in MODELS.values()}
