"""Tells a +3DOS that is already running of a second drive, which it looks for only as it starts."""

from rubberkey.machine.machine import Location, Machine

# In bank 7: the pointer to drive B's parameters, its letter and unit there, and the routine that asks for
# "the disk for B:" while both letters share one drive.
_B_POINTER, _B_LETTER, _B_UNIT, _CHANGE_DISK = 0x22A2, 0x2349, 0x234A, 0x23EB
_B_PARAMETERS = b"\x2d\xe3"
# In bank 5: +3 BASIC's paging routine, with its first bytes, and its flag for drive B.
_SWAP, _SWAP_CODE, _FLAGS3, _HAS_B = 0x1B00, b"\xf5\xc5\x01\xfd\x7f", 0x1B66, 0x20


def tell_of_drive_b(machine: Machine) -> None:
    """Set what starting with two drives would have, unless a program has taken that memory for itself."""
    dos, basic = machine.bank(7), machine.bank(5)
    if dos[_B_POINTER:][:2] != _B_PARAMETERS or dos[_B_LETTER:][:2] != b"B\0":
        return
    machine.write_at(machine.place(Location(7, _B_UNIT)), b"\1")
    machine.write_at(machine.place(Location(7, _CHANGE_DISK)), bytes(2))
    if basic[_SWAP:][: len(_SWAP_CODE)] == _SWAP_CODE:
        machine.write_at(machine.place(Location(5, _FLAGS3)), bytes([basic[_FLAGS3] | _HAS_B]))
