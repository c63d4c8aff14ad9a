"""Starts what is on a disk, as its owner would."""

from rubberkey.engine import key_scripts, waits
from rubberkey.engine.engine import Engine
from rubberkey.machine import keys
from rubberkey_media.basic.program import Program
from rubberkey_media.basic.tokens import CODES
from rubberkey_media.disk import catalogue, plus3dos
from rubberkey_media.disk.disk import TR_DOS, Disk
from rubberkey_media.messages import spectrum_name
from rubberkey_media.tape.tape import Tape

_PATIENCE = 1500  # frames until the program has loaded
AT_PROMPT = "TR-DOS's own RUN"  # a loader that overruns TR-DOS's buffer counts on where that is
_TO_PROMPT = 100  # frames


def how(disk: Disk) -> str:
    """The way to start a disk, such as `RUN "boot"`. It must be one that can start."""
    program = catalogue.first_program(disk)
    if disk.model != TR_DOS and (plus3dos.is_bootable(disk) or (program and program.name == b"DISK")):
        return "Loader"
    if program is None:
        return AT_PROMPT
    return f'{"RUN" if disk.model == TR_DOS else "LOAD"} "{spectrum_name(program.name)}"'


def tr_dos_starter(disk: Disk) -> Tape:
    """RANDOMIZE USR VAL "15619": REM : RUN "name", as a tape, since a name may hold what no key can type."""
    program = catalogue.first_program(disk)
    assert program
    call = bytes(CODES[word] for word in ("RANDOMIZE", "USR", "VAL"))
    name = program.name.replace(b'"', b'""')
    line = b'%s"15619":%c:%c"%s"\r' % (call, CODES["REM"], CODES["RUN"], name)
    return Tape.of(Program(b"\0\1" + len(line).to_bytes(2, "little") + line, autostart=1).tape_blocks())


def start(engine: Engine, disk: Disk) -> None:
    """Run from the +3's menu, or from the starter's line, to the first of the disk's own code."""
    machine, way = engine.machine, how(disk)

    def is_loading() -> bool:
        return not (machine.ula.drive.transfers and machine.core.pc >= 0x6000)  # past the DOS's own RAM

    with waits.stopping_at_statement(engine, lambda: machine.ula.drive.transfers):
        if way == AT_PROMPT:
            engine.perform(key_scripts.typing(engine, "RANDOMIZE USR 15616\n"))
            engine.run_frames(_TO_PROMPT)
            for key in "r", "enter":
                engine.perform(key_scripts.pressing(engine, keys.parse(key)))
        elif disk.model != TR_DOS:
            engine.perform(key_scripts.typing(engine, "\n" if way == "Loader" else f"{way}\n"))
            engine.drop_scripts()
        if not (machine.ula.drive.transfers and machine.core.trapped_at == machine.core.fetches):
            engine.wait(is_loading, _PATIENCE)
    if machine.report:
        engine.run_frames(2)  # so that the picture has it
        if machine.report[0] == 0 and way.startswith("LOAD"):  # it has no line to start itself at
            for text in " ", "RUN\n":  # 128 BASIC shows its report until a key is pressed
                engine.perform(key_scripts.typing(engine, text))
    machine.start_counting()
