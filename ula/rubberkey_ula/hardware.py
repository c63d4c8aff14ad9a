"""A model put together: the ULA with its devices, and their ports as one function each way."""

from functools import reduce
from importlib import import_module

from rubberkey_ula import deck
from rubberkey_ula.devices import UNANSWERED, Device, Port, Read, Write
from rubberkey_ula.models import MODELS, Board, Model
from rubberkey_ula.state import Ula

_DEVICES: dict[str, Device] = {
    name: import_module(f"rubberkey_ula.devices.{name}").DEVICE
    for model in MODELS.values()
    for name in model.devices
}


class Hardware(Ula):
    _fields_ = tuple((name, device.state) for name, device in _DEVICES.items())


def devices(model: Model) -> list[Device]:
    return [_DEVICES[name] for name in model.devices]


def power_on(ula: Hardware, board: Board) -> None:
    """Set up a zeroed structure."""
    ula.timing, ula.used_pages = board.model.timing, board.model.used_pages
    ula.deck.stop_bits = deck.STOP | (0 if board.model.has_menu else deck.STOP_48K)
    for device in devices(board.model):
        device.power_on(ula, board)


# Each port wraps the function for those after it. The compiler inlines them all into one chain of tests.


def reader(model: Model) -> Read:
    answer = reduce(_reading, [port for port in reversed(_ports(model)) if port.read], _idle_bus)
    latch = reduce(_writing, [port for port in reversed(_ports(model)) if port.latches_reads], _unheard)

    def read(ula: Ula, t: int, port: int) -> int:
        value = answer(ula, t, port)
        latch(ula, t, port, value)
        return value

    return read


def writer(model: Model) -> Write:
    return reduce(_writing, [port for port in reversed(_ports(model)) if port.write], _unheard)


def _ports(model: Model) -> list[Port]:
    return [port for device in devices(model) for port in device.ports]


def _reading(rest: Read, first: Port) -> Read:
    mask, match, own = first.mask, first.match, first.read or _idle_bus

    def read(ula: Ula, t: int, port: int) -> int:
        value = own(ula, t, port) if port & mask == match else UNANSWERED
        return value if value != UNANSWERED else rest(ula, t, port)

    return read


def _writing(rest: Write, first: Port) -> Write:
    mask, match, own = first.mask, first.match, first.write or _unheard

    def write(ula: Ula, t: int, port: int, value: int) -> None:
        if port & mask == match:
            own(ula, t, port, value)
        rest(ula, t, port, value)

    return write


def _idle_bus(ula: Ula, t: int, port: int, /) -> int:
    return 0xFF


def _unheard(ula: Ula, t: int, port: int, value: int, /) -> None:
    pass
