"""A model put together: the ULA with its devices, and their ports as one function each way.

A core holds the devices of all the models in its circuit, and `ula.fitted` says which of them answer.
"""

from ctypes import c_uint8
from functools import cache, reduce
from graphlib import TopologicalSorter
from importlib import import_module
from itertools import pairwise, product
from typing import Any

from rubberkey_ula import deck, slots
from rubberkey_ula.devices import UNANSWERED, Device, EndFrame, Fetching, Port, Read, Write, WriteCycle, beta
from rubberkey_ula.drive import Cable, Drive
from rubberkey_ula.models import MODELS, Board
from rubberkey_ula.paging import BASIC_BANKS, PAGE, rom_place
from rubberkey_ula.state import Ula

_DEVICES: dict[str, Device] = {
    name: import_module(f"rubberkey_ula.devices.{name}").DEVICE
    for model in MODELS.values()
    for name in (*model.devices, *model.optional_devices)
}
_BITS = {name: 1 << number for number, name in enumerate(_DEVICES)}
STORES = {f"{name}_store": device.store for name, device in _DEVICES.items() if device.store}


class Hardware(Ula):
    _fields_ = (
        *((name, device.state) for name, device in _DEVICES.items()),
        ("cable", Cable),
        ("drive", Drive),
        ("drive_b", Drive),
        *((name, c_uint8 * store.size) for name, store in STORES.items()),
    )


def devices(board: Board) -> list[Device]:
    return [_DEVICES[name] for name in board.devices]


def kept(ula: Hardware, board: Board) -> dict[str, Any]:
    """By device, what no standard chunk of a .szx holds."""
    return {name: keep(ula) for name in board.devices if (keep := _DEVICES[name].keep)}


def resume(ula: Hardware, board: Board, states: dict[str, Any]) -> None:
    for name in states.keys() & board.devices:
        _DEVICES[name].resume(ula, states[name])


def power_on(ula: Hardware, board: Board) -> None:
    """Set up a zeroed structure."""
    model, image = board.model, board.firmware
    ula.timing = model.timing
    ula.timing.first_pixel += board.setting("late")
    # The CPU sees INT begin sooner, and end no sooner. That has been measured only on the 48K.
    ula.has_late_interrupt = board.setting("late") and not model.is_paged
    ula.timing.interrupt += ula.has_late_interrupt
    ula.has_snow, ula.has_fine_border = model.has_snow, model.has_fine_border
    silenced = {device.answers_for for device in devices(board)}
    ula.fitted = sum(_BITS[name] for name in board.devices if name not in silenced)
    ula.deck.stop_bits = deck.STOP | (0 if model.has_menu else deck.STOP_48K)
    ula.used_pages = sum(1 << model.bank_places[bank] // PAGE for bank in model.banks)
    for number in range(len(model.roms)):
        page = image[number * PAGE :][:PAGE]
        slots.fit(ula, rom_place(number), page * (PAGE // len(page)))  # 8K shows twice
    for quarter, bank in enumerate(BASIC_BANKS, 1):
        slots.map_page(ula, quarter, model.bank_places[bank])
        if bank not in model.banks:
            slots.fit(ula, model.bank_places[bank], slots.BLANK)
    slots.choose_rom(ula, 0)
    for device in devices(board):
        device.power_on(ula, board)
    if board.tr_dos:  # it counts as a part of snapshots only once it has been used
        slots.fit(ula, rom_place(beta.ROM), board.tr_dos)
        beta.page(ula, False)


# Each port wraps the function for those after it. The compiler inlines them all into one chain of tests.


def reader(circuit: str) -> Read:
    return reduce(_reading, [each for each in _ports(circuit) if each[1].read], _idle_bus)


def latcher(circuit: str) -> Write:
    """To follow a read, for the devices that take what was on the bus."""
    return reduce(_writing, [each for each in _ports(circuit) if each[1].latches_reads], _unheard)


def latch_finder(circuit: str) -> Read:
    """Gives 0 for a port whose reads are latched, and otherwise 0xFF."""
    ports = [(bit, port._replace(read=_latched)) for bit, port in _ports(circuit) if port.latches_reads]
    return reduce(_reading, ports, _idle_bus)


def writer(circuit: str) -> Write:
    return reduce(_writing, [each for each in _ports(circuit) if each[1].write], _unheard)


def cycle_writer(circuit: str) -> WriteCycle:
    """As `writer`, but a latch takes its value only as the cycle ends."""
    prompt = [each for each in _ports(circuit) if each[1].write and not each[1].latches_reads]
    write, latch = reduce(_writing, prompt, _unheard), latcher(circuit)

    def write_cycle(ula: Ula, t: int, end: int, port: int, value: int) -> None:
        write(ula, t, port, value)
        latch(ula, end, port, value)

    return write_cycle


def ula_writer(circuit: str) -> Write:
    """As `writer`, for a port that ends in 0xFE, which few devices can hear."""
    ports = [(bit, port) for bit, port in _ports(circuit) if (port.match ^ 0xFE) & port.mask & 0xFF == 0]
    return reduce(_writing, [each for each in ports if each[1].write], _unheard)


def fetch_watcher(circuit: str) -> Fetching:
    watchers = [(_BITS[name], own) for name in _names(circuit) if (own := _DEVICES[name].fetching)]
    return reduce(_watching, watchers, _unwatched)


def frame_ender(circuit: str) -> EndFrame:
    enders = [(_BITS[name], own) for name in _names(circuit) if (own := _DEVICES[name].end_frame)]
    return reduce(_ending, enders, _untimed)


@cache
def _names(circuit: str) -> tuple[str, ...]:
    """From last to first, in an order that agrees with each model's own."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for model in MODELS.values():
        if model.circuit == circuit:
            for earlier, later in (
                *pairwise(model.devices),
                *product(model.optional_devices, model.devices[-1:]),
            ):
                order.add(earlier, later)
    return tuple(order.static_order())


def _ports(circuit: str) -> list[tuple[int, Port]]:
    """From last to first, each with its device's bit."""
    return [(_BITS[name], port) for name in _names(circuit) for port in reversed(_DEVICES[name].ports)]


def _reading(rest: Read, first: tuple[int, Port]) -> Read:
    bit, mask, match, own = first[0], first[1].mask, first[1].match, first[1].read or _idle_bus

    def read(ula: Ula, t: int, port: int) -> int:
        value = own(ula, t, port) if port & mask == match and ula.fitted & bit else UNANSWERED
        return value if value != UNANSWERED else rest(ula, t, port)

    return read


def _writing(rest: Write, first: tuple[int, Port]) -> Write:
    bit, mask, match, own = first[0], first[1].mask, first[1].match, first[1].write or _unheard

    def write(ula: Ula, t: int, port: int, value: int) -> None:
        if port & mask == match and ula.fitted & bit:
            own(ula, t, port, value)
        rest(ula, t, port, value)

    return write


def _watching(rest: Fetching, first: tuple[int, Fetching]) -> Fetching:
    bit, own = first

    def fetching(ula: Ula, address: int) -> None:
        if ula.fitted & bit:
            own(ula, address)
        rest(ula, address)

    return fetching


def _ending(rest: EndFrame, first: tuple[int, EndFrame]) -> EndFrame:
    bit, own = first

    def end_frame(ula: Ula) -> None:
        if ula.fitted & bit:
            own(ula)
        rest(ula)

    return end_frame


def _untimed(ula: Ula, /) -> None:
    pass


def _idle_bus(ula: Ula, t: int, port: int, /) -> int:
    return 0xFF


def _latched(ula: Ula, t: int, port: int, /) -> int:
    return 0


def _unheard(ula: Ula, t: int, port: int, value: int, /) -> None:
    pass


def _unwatched(ula: Ula, address: int, /) -> None:
    pass
