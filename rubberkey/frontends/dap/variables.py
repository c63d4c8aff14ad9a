"""Registers, the program's data, BASIC's variables, and expressions."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from rubberkey.arguments import whole_number
from rubberkey.debug.beam import beam_at
from rubberkey.debug.coverage import basic_rows
from rubberkey.engine import banks
from rubberkey.engine.registers import HIGHEST, PAIRS
from rubberkey.errors import Error, UsageError
from rubberkey.frontends import debug_text
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import Session, request
from rubberkey.symbols.expressions import FLAGS
from rubberkey.symbols.table import Address
from rubberkey_ula.paging import PAGE

_MAIN_PAIRS = ("bc", "de", "hl", "ix", "iy", "sp", "pc")
_REGISTERS = ("a", "f", *_MAIN_PAIRS, *"bcdehl", *PAIRS[4:8], "i", "r", "im", "iff1")
_LARGEST, _BYTES_SHOWN = 0x400, 8
_OF_REGISTERS, _OF_DATA, _OF_BASIC, _OF_MACHINE, _FIRST_CHILD = range(1, 6)  # variablesReference


def _shown(name: str, value: str, **more: Any) -> Body:
    return {"name": name, "value": value, "variablesReference": 0} | more


def _number(value: int, size: int) -> str:
    return f"${value:0{2 * size}X} = {value}"


# Registers and the machine


def _register(session: Session, name: str) -> Body:
    value = session.monitor.value(f"@{name}")
    if HIGHEST.get(name, 1) < 0xFF:
        return _shown(name, str(value))
    if name == "f":
        return _shown(name, debug_text.flags(value))
    if HIGHEST[name] == 0xFF:
        return _shown(name, _number(value, 1))
    near = session.monitor.symbols.near(value)
    text = _number(value, 2) + f" ({near})" * bool(near)
    return _shown(name.replace("_", "'"), text, memoryReference=session.reference(value))


def _registers(session: Session) -> list[Body]:
    return [_register(session, name) for name in (*_REGISTERS, *FLAGS)]


def _machine(session: Session) -> list[Body]:
    zx, machine = session.zx, session.engine.machine
    x, y = beam_at(machine)
    values = {"model": zx.model, "frame": zx.frames, "T-state": zx.frame_tstate, "beam": f"x {x}, y {y}"}
    if machine.model.is_paged:
        values |= {name: session.monitor.value(f"@{name}") for name in ("bank", "rom")}
    return [_shown(name, str(value)) for name, value in values.items()]


# Data


def label_for(session: Session, name: str) -> str:
    """The label for a name, before which C and Boriel BASIC put an underscore."""
    values = session.engine.symbols.values
    return f"_{name}" if name not in values and f"_{name}" in values else name


def size_at(session: Session, address: Address) -> int:
    """The size of a label's data: up to the next label. The last is taken for C's int, or for a byte."""
    symbols = session.monitor.symbols_at(address)
    after = symbols.after(address)
    if after is not None and after - address <= _LARGEST:
        return after - address
    return 2 if symbols.names.get(address, "").startswith("_") and address < 0xFFFF else 1


def _labelled_data(session: Session, name: str) -> Body:
    address = session.engine.symbols.address(name)
    size = size_at(session, address)
    data = banks.read(session.engine.machine, address, min(size, _BYTES_SHOWN))
    text = _number(int.from_bytes(data, "little"), size) if size <= 2 else data.hex(" ").upper()
    return _shown(
        name, text + " …" * (size > len(data)), memoryReference=session.reference(address), evaluateName=name
    )


def _is_data(session: Session, name: str) -> bool:
    label = session.engine.symbols.labels.get(name)
    if label is None or label.constant or not PAGE <= label.value <= 0xFFFF:
        return False
    line = session.monitor.symbols_at(Address.of(label.value, label.bank)).line_at(label.value)
    return line is None or (line.address != label.value and not label.local)


def _data(session: Session) -> list[Body]:
    return [
        _labelled_data(session, name)
        for name in sorted(session.engine.symbols.labels)
        if _is_data(session, name)
    ]


# BASIC


def _basic_variables(session: Session) -> Mapping[str, Any]:
    with suppress(Error):
        return session.zx.basic.variables
    return {}


def _basic_value(session: Session, name: str, value: Any) -> Body:
    if not isinstance(value, list):
        return _shown(name, f'"{value}"' if isinstance(value, str) else repr(value))
    session.children.append(
        lambda: [_basic_value(session, f"({n})", item) for n, item in enumerate(value, 1)]
    )
    return _shown(name, f"array of {len(value)}", variablesReference=_FIRST_CHILD + len(session.children) - 1)


def _basic(session: Session) -> list[Body]:
    return [_basic_value(session, name, value) for name, value in _basic_variables(session).items()]


# Requests

_SCOPES: dict[int, tuple[str, Callable[[Session], list[Body]]]] = {
    _OF_BASIC: ("BASIC variables", _basic),
    _OF_REGISTERS: ("Registers", _registers),
    _OF_DATA: ("Data", _data),
    _OF_MACHINE: ("Machine", _machine),
}


@request("scopes")
def scopes(session: Session, arguments: Arguments) -> Body:
    has = {
        _OF_BASIC: basic_rows(session.engine.listing)[0] or _basic_variables(session),
        _OF_DATA: session.engine.symbols.labels,
    }
    shown = [(number, name) for number, (name, _) in _SCOPES.items() if has.get(number, True)]
    return {
        "scopes": [{"name": name, "variablesReference": number, "expensive": False} for number, name in shown]
    }


@request("variables")
def variables(session: Session, arguments: Arguments) -> Body:
    known = {number: partial(listed, session) for number, (_, listed) in _SCOPES.items()}
    known_now = known | dict(enumerate(session.children, _FIRST_CHILD))
    listed = known_now.get(arguments.get("variablesReference", int))
    if listed is None:
        raise UsageError("there are no such variables now")
    return {"variables": listed()}


@request("setVariable")
def set_variable(session: Session, arguments: Arguments) -> Body:
    scope, name, zx = arguments.get("variablesReference", int), arguments.get("name", str), session.zx
    value = session.monitor.value(arguments.get("value", str).partition(" = ")[0])
    if scope == _OF_REGISTERS and (name := name.replace("'", "_")) in (*_REGISTERS, *FLAGS):
        if name in FLAGS:
            zx.registers.f = (
                zx.registers.f & ~(1 << FLAGS[name]) | whole_number(name, value, 1) << FLAGS[name]
            )
        else:
            setattr(zx.registers, name, value)
        if name == "pc" and not session.is_running:
            session.after_response.append(partial(session.stopped, "goto"))
        return _register(session, name)
    if scope == _OF_DATA and (size := size_at(session, address := session.engine.symbols.address(name))) <= 2:
        data = whole_number(name, value, (1 << 8 * size) - 1).to_bytes(size, "little")
        banks.write(session.engine, address, data)
        return _labelled_data(session, name)
    raise UsageError(f"{name} cannot be set here")


def evaluated(session: Session, text: str) -> Body:
    """A BASIC program's variable, or else what a label of data holds, or else an expression."""
    text = text.strip()
    if not session.engine.symbols.labels and text in (known := _basic_variables(session)):
        return _basic_value(session, text, known[text])
    if text.lower() not in HIGHEST and _is_data(session, name := label_for(session, text)):
        return _labelled_data(session, name)
    value = session.engine.symbols.banked(text, session.monitor.value)
    if not 0 <= value <= 0xFFFF:
        return _shown(text, str(value))
    return _shown(text, _number(value, 1 + (value > 0xFF)), memoryReference=session.reference(value))
