"""The BASIC program in a tape, disk or snapshot."""

from dataclasses import replace

from rubberkey.errors import blaming, warn
from rubberkey.files.opening import Opened
from rubberkey_media.basic import timex
from rubberkey_media.basic.memory import program_in_dock, program_in_ram
from rubberkey_media.basic.program import NAME_LENGTH, NO_AUTOSTART, Program
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import some
from rubberkey_media.rzx import Recording
from rubberkey_media.snapshot import cartridge
from rubberkey_media.snapshot.snapshot import BASIC_BANKS, Snapshot
from rubberkey_media.tape.block import PROGRAM, Header
from rubberkey_media.tape.tape import Tape


def program_in(opened: Opened, block: int | None = None) -> Program:
    """A file's first program, or the one whose header or data `info` shows as number `block`."""
    value = opened.value
    with blaming(opened.name):
        if isinstance(value, Recording):
            raise MediaError("a recording holds no listing; convert it to a snapshot first")
        if isinstance(value, Tape):
            program = _on_tape(value, block)
        elif isinstance(value, Disk):
            program = catalogue.program_on(value, block)
        elif not isinstance(value, Snapshot):
            raise MediaError("a picture holds no BASIC program")
        elif block is not None:
            raise MediaError("a snapshot has no blocks to choose from")
        else:
            program = _in_machine(value, is_cartridge=opened.format in cartridge.EXTENSIONS)
    warn(opened.name, program.warnings)
    return program


def timex_keyword_on(tape: Tape) -> str | None:
    """One of the 2068's own keywords, if the tape's first program has any."""
    try:
        lines = _on_tape(tape, None).lines
    except MediaError:
        return None
    return next((keyword for _, keyword in timex.uses(lines)), None)


def _in_machine(snapshot: Snapshot, is_cartridge: bool) -> Program:
    in_dock = program_in_dock(snapshot.dock)
    if is_cartridge:
        if in_dock is None:
            raise MediaError("there is no BASIC program in the cartridge")
        return in_dock
    program = program_in_ram(b"".join(snapshot.banks[bank] for bank in BASIC_BANKS))
    if in_dock and not program.lines:
        return replace(program, lines=in_dock.lines)
    if not program.lines and not program.variables:
        raise MediaError("there is no BASIC program in its memory")
    return program


def _on_tape(tape: Tape, wanted: int | None) -> Program:
    numbered = [(number, block.data) for number, block in enumerate(tape.blocks, 1) if block.data]
    choices = []
    for (number, first), (following, second) in zip(numbered, [*numbered[1:], (0, b"")], strict=False):
        header = Header.of(first)
        if header is None or header.type != PROGRAM:
            continue
        has_data = second.startswith(b"\xff")
        if wanted in (None, number) or (has_data and wanted == following):
            if has_data:
                return _program(header, first[2 : 2 + NAME_LENGTH], second[1:], following)
            if wanted is not None:
                raise MediaError(f"block {number} ({header}) is a header whose data is missing")
        choices.append(f"block {number} ({header}{'' if has_data else ', whose data is missing'})")
    problem = f"block {wanted} is no BASIC program"
    if wanted is None:
        problem = "no whole BASIC program on the tape"
    raise MediaError(f"{problem}; it has {some(choices)}" if choices else "no BASIC program on the tape")


def _program(header: Header, name: bytes, data: bytes, number: int) -> Program:
    whole = len(data) > header.length
    data = data[: header.length]
    warnings = () if whole else (f"block {number} has {len(data)} of the program's {header.length} bytes",)
    autostart = header.param1 if header.param1 < NO_AUTOSTART else None
    return Program(data[: header.param2], data[header.param2 :], name, autostart, warnings)
