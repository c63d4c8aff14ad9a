"""Hardware that a program uses, and which is not there."""

import re
from typing import Any, NamedTuple

from rubberkey.core import port_decoding
from rubberkey.machine.machine import Machine
from rubberkey.machine.ram import all_ram
from rubberkey_ula.add_ons import ADD_ONS
from rubberkey_ula.models import MODELS


class MissingHardware(NamedTuple):
    """A device that programs can be seen to look for."""

    title: str
    devices: tuple[str, ...]  # any of which will do
    harm: int  # of going without, on the scale of trial.py; 0 if programs mostly just look for it
    writes_to_need: int | None = None  # so many show that a program cannot do without it
    verb: str = "writes to"

    @property
    def models(self) -> list[str]:
        """The models that have it built in, the plainest first."""
        return [name for name, model in MODELS.items() if {*self.devices} & {*model.devices}]

    @property
    def add_on(self) -> tuple[str, Any] | None:
        """The name and value of the add-on that plugs it in."""
        for row in ADD_ONS.values():
            for value in row.values:
                if {*self.devices} & {*row.fitting(value).devices}:
                    return row.name, value
        return None


_EXTRA_BANKS, _LARGE = 5, 40_000  # that a 128K has; bytes
_PAGERS = "paging_128", "gate_array", "paging_pentagon"
_KINDS = {
    # A program that only asks whether it has a 128K pages a few times, or once for each bank.
    port_decoding.PAGING: MissingHardware("the 128K's memory", _PAGERS, 30, writes_to_need=40),
    port_decoding.TIMEX_SCREEN: MissingHardware("the Timex's screen modes", ("scld",), 20, writes_to_need=1),
    port_decoding.TIMEX_AY: MissingHardware("the 2068's sound chip", ("ay_2068",), 11),
    port_decoding.ULAPLUS: MissingHardware("ULAplus", ("ulaplus",), 13),
    port_decoding.AY: MissingHardware("the 128K's sound chip", ("ay",), 12),
    port_decoding.TURBOSOUND: MissingHardware("a second sound chip", ("turbosound",), 11),
    port_decoding.PLUS3_PAGING: MissingHardware("the +2A's paging port", ("gate_array",), 0),
    port_decoding.NEXT: MissingHardware("the Spectrum Next's registers", (), 0),
}
_MOUSE = MissingHardware("a mouse", ("mouse",), 9, verb="reads")
# LD A,n with IN A,(0xDF), or LD BC,nn with IN r,(C), for its buttons or its X counter.
_MOUSE_CODE = re.compile(rb"\x3e[\xfa\xfb]\xdb\xdf|\x01\xdf[\xfa\xfb]\xed[\x40\x48\x50\x58\x60\x68\x78]")


def missed(machine: Machine) -> list[MissingHardware]:
    """The absent hardware that has been used since the machine was switched on, the worst first."""
    writes, fitted = machine.core.writes_to, {*machine.board.devices}
    found = [each for kind, each in _KINDS.items() if writes[kind] and fitted.isdisjoint(each.devices)]
    # A joystick's IN A,(0xDF) has anything on the high address lines, and so hits the counters by chance.
    reads = machine.core.mouse_reads
    both = min(reads[port_decoding.MOUSE_X], reads[port_decoding.MOUSE_Y])
    found += [_MOUSE] * (2 * both > reads[port_decoding.NOT_MOUSE] and "mouse" not in fitted)
    return sorted(found, key=lambda each: -each.harm)


def wanted(machine: Machine) -> list[MissingHardware]:
    """`missed`, and a mouse if there is code for one: many programs read it only when well under way."""
    found, blocks = missed(machine), machine.cassette.tape.blocks if machine.cassette else ()
    if _MOUSE in found or "mouse" in machine.board.devices:
        return found
    has_code = any(map(_MOUSE_CODE.search, (all_ram(machine), *(each.data or b"" for each in blocks))))
    return sorted(found + [_MOUSE] * has_code, key=lambda each: -each.harm)


def needed(machine: Machine) -> list[MissingHardware]:
    """The missing hardware without which the program cannot be doing what it means to."""
    writes, blocks = machine.core.writes_to, machine.cassette.tape.blocks if machine.cassette else ()
    heavy = [each for kind, each in _KINDS.items() if 0 < (each.writes_to_need or 0) <= writes[kind]]
    size = sum(len(each.data or b"") for each in blocks)
    if writes[port_decoding.PAGING] >= _EXTRA_BANKS and size > _LARGE:
        heavy.append(_KINDS[port_decoding.PAGING])  # it has filled them all, and so overwritten itself
    return [each for each in missed(machine) if each in heavy]


def has_paged_by_accident(machine: Machine) -> bool:
    """Whether a write that means nothing to a 48K has reached the paging port, or would have."""
    return bool(machine.core.writes_to[port_decoding.STRAY_PAGING])
