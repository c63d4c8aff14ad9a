"""Takes a SCREEN$ from a machine's display, and shows one there."""

from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey_media.screen import Still
from rubberkey_ula.devices import scld
from rubberkey_ula.paging import PAGE, TIMEX_SCREEN_AT, screen_place


def take(machine: Machine) -> Still:
    ula = machine.ula
    bank = bytes(machine.memory[screen_place(ula.shadow_shown) :][:PAGE])
    return Still.shown(bank, ula.screen_mode, bytes(ula.palette) * (ula.palette_mode & 1), ula.border)


def show(machine: Machine, still: Still) -> list[str]:
    """Put a screen in display memory. Gives a warning for whatever this machine cannot show."""
    ula, warnings = machine.ula, []
    machine.write_at(screen_place(ula.shadow_shown), still.data)
    if ula.is_timex:
        if still.mode:
            machine.write_at(TIMEX_SCREEN_AT, still.second)
        scld.write_control(ula, machine.core.t, 0xFF, ula.scld.control & ~scld.MODE_BITS | still.mode)
    elif still.mode:
        warnings.append(f"the screen's {still.needs[0]} needs a TC2048 or TS2068, and half of it is left out")
    if "ulaplus" in machine.board.devices:
        output.settle_picture(machine.core)
        ula.palette[: len(still.palette)], ula.palette_mode = still.palette, bool(still.palette)
    elif still.palette:
        warnings.append("the screen's ULAplus palette is not used")
    return warnings
