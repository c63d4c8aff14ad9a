"""Sets the seed of BASIC's RND, in a program that has one."""

import re

from rubberkey.core.traps import ERR_NR
from rubberkey.engine.engine import Engine
from rubberkey.loader.tape_hints import files_of
from rubberkey.machine import ram
from rubberkey.machine.machine import Machine
from rubberkey_media.basic.memory import E_LINE, PROG, VARS
from rubberkey_media.tape.block import PROGRAM

_SEED, _FRAMES = 0x5C76, 0x5C78
_CHANS, _STKEND, _T_ADDR, _COORDS_Y, _S_POSN = 0x5C4F, 0x5C65, 0x5C74, 0x5C7E, 0x5C88
_END_OF_VARIABLES = 0x5CB6
# RANDOMIZE with nothing, 0, NOT PI or VAL "0", which takes its seed from FRAMES.
_FROM_THE_CLOCK = re.compile(rb'\xf9 *(0\x0e\0{5}|\xc3\xa7|\xb0"0")? *[:\r]')


def set_seed(engine: Engine, seed: int) -> bool:
    """Set SEED. False, with nothing changed, if the program has taken over the system variables."""
    machine = engine.machine
    if not uses_system_variables(machine):
        return False
    engine.write(_SEED, seed.to_bytes(2, "little"))
    if _seeds_itself(machine):
        engine.write(_FRAMES, seed.to_bytes(2, "little"))
    return True


def uses_system_variables(machine: Machine) -> bool:
    """Whether IY points at the system variables, and BASIC's pointers and SEED's neighbours are sane."""
    peek, pointers = machine.core.peek, [*map(machine.word, (_CHANS, PROG, VARS, E_LINE, _STKEND))]
    is_in_order = pointers[0] >= _END_OF_VARIABLES and pointers == sorted(pointers)
    is_in_range = machine.word(_T_ADDR) < 0x4000 and peek(_COORDS_Y) < 176
    return machine.core.iy == ERR_NR and is_in_order and is_in_range and peek(_S_POSN) <= 33


def _seeds_itself(machine: Machine) -> bool:
    programs = [ram.basic_lines(machine)]
    if machine.cassette:  # its later parts too
        programs += [data for _, data in files_of(machine.cassette.tape, PROGRAM)]
    return any(map(_FROM_THE_CLOCK.search, programs))
