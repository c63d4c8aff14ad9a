"""Resets and loads. Each is done on a spare machine, so that one that fails or is cut short harms nothing."""

from functools import lru_cache
from typing import NamedTuple

from rubberkey import files
from rubberkey.arguments import UNBOUNDED
from rubberkey.engine import replay, typist
from rubberkey.engine.driver import Driver
from rubberkey.engine.engine import TIMEOUT, Engine, Script
from rubberkey.engine.inputs import WindTape
from rubberkey.engine.stop import Stop
from rubberkey.errors import UsageError, blaming, warn
from rubberkey.machine import boards, disks, keys, snapshots, stills
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.compiled import traps
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.rzx import Recording
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.still import Still
from rubberkey_media.tape.block import CODE, PROGRAM
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import Board

LOADERS = ("basic", "code", "usr0")
_BREAKS = (13, 21)  # reports D and L
_SEED = 0x5C76
_SHORTEST_BOOT, _LONGEST_BOOT = 51, 150  # frames, round what Sinclair's ROMs need
_LOADER_PATIENCE = 250  # frames in which the tape does not move
_LONGEST_PRELUDE = 90_000  # frames before a command of a procedure is due


class Procedure(NamedTuple):
    """What a user would do to start a tape."""

    loader: str | None = None  # one of LOADERS; None is "code" if the tape has only code, else "basic"
    commands: tuple[str, ...] = ()  # such as RUN; each is typed when BASIC next reports
    winds_back: bool = False  # whether the tape goes back to a block that is asked for too late


BY_THE_BOOK = Procedure()


def checked_loader(name: object) -> str | None:
    if name is not None and name not in LOADERS:
        raise UsageError(f"unknown loader {name!r}: use {', '.join(LOADERS)}")
    return name


@lru_cache(maxsize=8)
def _booted(board: Board) -> Checkpoint:
    """At the ROM's first wait for a key. That is the same every time, so each board boots only once."""
    engine = Engine(machine := Machine(board))
    engine.run_frames(_SHORTEST_BOOT)
    engine.wait(lambda: not machine.awaits_key, _LONGEST_BOOT - _SHORTEST_BOOT)
    machine.core.t = 0  # drop the overshoot, so that frames and T-states count from one moment
    machine.start_counting()
    return machine.checkpoint()


@lru_cache(maxsize=4)
def _in_usr0_mode(board: Board) -> Checkpoint:
    """48 BASIC with paging left open, and nothing of 128 BASIC's in the way."""
    if not board.model.has_menu:
        raise MediaError(f"USR 0 mode needs a model with 128 BASIC, which the {board.model.title} is not")
    engine = switch_on(board)
    engine.perform(typist.typing(engine, "RANDOMIZE USR 0\n"))
    machine = engine.machine
    engine.wait(lambda: not (machine.awaits_key and machine.in_48_basic), _LONGEST_BOOT)
    return machine.checkpoint()


def switch_on(board: Board) -> Engine:
    return Engine(Machine.at(_booted(board)))


def reset(engine: Engine, *, afresh: bool = False) -> None:
    """Tape and disk stay where they are. `afresh` goes back to the board that was chosen, with neither."""
    machine = engine.machine
    spare = switch_on(engine.board if afresh else machine.board)
    spare.machine.fast = machine.fast
    if not afresh:
        disks.carry(machine, spare.machine)
        spare.machine.insert(machine.cassette)
        spare.apply(WindTape(machine.tape_index))
    _take_over(engine, spare.machine)


def load(
    engine: Engine,
    opened: files.Opened,
    fast: bool = True,
    limit: int = UNBOUNDED,
    procedure: Procedure = BY_THE_BOOK,
    board: Board | None = None,
) -> bool:
    """False if a tape has not come to its program in `limit` frames. A `board` becomes the chosen one."""
    is_another = board is not None and board != engine.machine.board
    value, in_time, board = opened.value, True, board or engine.board
    with blaming(opened.name):
        if isinstance(value, Still):
            machine = switch_on(board).machine if is_another else engine.machine.fork()
            warn(opened.name, stills.show(machine, value))
            _draw(machine)
        elif isinstance(value, Recording):
            machine = replay.started(opened, board)
        elif isinstance(value, Disk):
            machine = _started_from(value, boards.for_disk(value, board))
        elif isinstance(value, Snapshot):
            machine, warnings = snapshots.revive(value, boards.for_snapshot(value, board))
            warn(opened.name, warnings)
            machine.fast &= fast
        else:
            spare = _listening(board, value, fast, procedure)
            machine, in_time = spare.machine, _to_program(spare, procedure.commands, limit)
    if opened.path and not isinstance(value, Still | Snapshot):  # which may be saved over by their like
        engine.sources |= {opened.path}
    listing = (str(opened.path or opened.name), opened.dialect) if opened.format == ".bas" else None
    if isinstance(value, Still) or (machine.reel and replay.shares_program(machine, engine.machine)):
        listing = engine.listing
    engine.board = board
    _take_over(engine, machine, listing)
    return in_time


def begin_loading(
    engine: Engine, tape: Tape, procedure: Procedure = BY_THE_BOOK, board: Board | None = None
) -> None:
    """Only enter LOAD "", so that the player sees and hears all of the tape. Commands follow by script."""
    spare = _listening(board or engine.board, tape, False, procedure)
    engine.board = spare.board
    _take_over(engine, spare.machine)
    if procedure.commands:
        engine.begin(_commanding(engine, procedure.commands))


def _commanding(engine: Engine, commands: tuple[str, ...]) -> Script:
    machine = engine.machine
    for command in commands:
        for _ in range(_LONGEST_PRELUDE):
            if machine.report:
                break
            yield 1
        if not machine.report or machine.report[0] in _BREAKS:  # the player has taken over
            return
        yield from _entering(engine, command)


def _entering(engine: Engine, command: str) -> Script:
    machine = engine.machine
    if not machine.in_48_basic:
        yield from typist.typing(engine, " ")  # 128 BASIC shows its report until a key is pressed
    yield from typist.typing(engine, f"{command}\n")


def set_seed(engine: Engine, seed: int | None) -> None:
    if seed is not None:
        engine.write(_SEED, seed.to_bytes(2, "little"))


def _take_over(engine: Engine, machine: Machine, listing: tuple[str, str | None] | None = None) -> None:
    machine.saved = engine.machine.saved
    engine.restart(machine.checkpoint(), listing)


def _draw(machine: Machine) -> None:
    Engine(machine).run_frames(2 if machine.core.t > 100 else 1)  # so that the picture has it
    machine.start_counting()


def _started_from(disk: Disk, board: Board) -> Machine:
    from rubberkey.engine import disk_start

    rom = disks.rom_for(disk, board.model)
    if disk_start.how(disk).startswith("RUN"):  # most programs for TR-DOS expect USR 0 mode
        engine = _listening(board, disk_start.tr_dos_starter(disk), True, Procedure("usr0"))
        _to_first_statement(engine, _LONGEST_PRELUDE)
        engine.machine.insert(None)
    else:
        engine = switch_on(board)
    disks.insert(engine.machine, disk, rom)
    disk_start.start(engine, disk)
    return engine.machine


def command_for(tape: Tape) -> str:
    """What a user would type after LOAD "" for this tape."""
    blocks = [block for block in tape.blocks if not block.silent]
    types = {block.header.type for block in blocks if block.header}
    if PROGRAM not in types and CODE in types:
        return " CODE"
    if PROGRAM not in types and blocks and all(block.standard for block in blocks):
        shown = "; ".join(block.description for block in blocks[:4]) + ("; ..." if len(blocks) > 4 else "")
        raise MediaError(f"the tape has no program or code for LOAD to start with; it holds: {shown}")
    return ""


def _listening(board: Board, tape: Tape, fast: bool, procedure: Procedure) -> Engine:
    loader = procedure.loader
    command = {"basic": "", "code": " CODE"}.get(loader or "", command_for(tape))
    engine = Engine(Machine.at(_in_usr0_mode(board))) if loader == "usr0" else switch_on(board)
    machine = engine.machine
    machine.fast = fast
    if board.model.has_menu and loader != "usr0" and not command:
        text = "\n"  # the Tape Loader
    elif machine.knows_editor:
        text = f'LOAD ""{command}\n'
    else:
        _press(engine, "j")  # another ROM may have Sinclair's keyword keys, or want the word spelt out
        has_keywords = machine.core.peek(machine.word(E_LINE)) == 0xEF
        if not has_keywords:
            _press(engine, "caps+0")
        elif command:
            _press(engine, "symbol+p", "symbol+p", "caps+symbol", "i")
        text = (f'LOAD ""{command}' if not has_keywords else "" if command else '""') + "\n"
    engine.perform(typist.typing(engine, text))
    # A 128K now hears the first header as pulses. Golden frames depend on the time that takes.
    machine.insert(Cassette(tape, procedure.winds_back))
    return engine


def _press(engine: Engine, *chords: str) -> None:
    for chord in chords:
        engine.perform(typist.pressing(engine, keys.parse(chord)))


class _ToFirstStatement(Driver):
    def run(self, clock: int) -> Stop | None:
        machine = self.machine
        reason = machine.run_until(clock, traps.STATEMENT | traps.REPORT)
        has_begun = reason == traps.STATEMENT and machine.ula.deck.index
        return Stop("step", machine.core.pc) if has_begun or reason == traps.REPORT else None


def _to_program(engine: Engine, commands: tuple[str, ...], limit: int) -> bool:
    """As far as the first statement after the last command. False if that takes over `limit` frames."""
    machine, plain = engine.machine, engine.driver
    in_time = _to_first_statement(engine, limit)
    for command in commands:
        engine.wait(lambda: not machine.report, min(limit, _LONGEST_PRELUDE) if in_time else 0)
        if not machine.report:
            break
        engine.driver = _ToFirstStatement(machine)
        engine.perform(_entering(engine, command))  # as far as the command's own statement
        engine.drop_scripts()
        engine.driver = plain
        in_time = _to_first_statement(engine, limit)
    machine.start_counting()
    return in_time


def _to_first_statement(engine: Engine, limit: int) -> bool:
    """Stops before that, at a report, when loading ceases, or after `limit` frames."""
    machine, plain = engine.machine, engine.driver
    state, position, still = machine.ula.deck, 0, -1

    def is_loading() -> bool:
        nonlocal position, still
        still = 0 if state.playing or state.index != position else still + 1
        position = state.index
        # Some programs start by loading over the stack, and never return to BASIC.
        return still < _LOADER_PATIENCE and not (
            position and machine.core.pc >= machine.landmarks.first_program_byte
        )

    engine.driver = _ToFirstStatement(machine)
    reason = engine.wait(is_loading, limit).reason
    engine.driver = plain
    if reason == "step" and machine.report:
        engine.run_frames(2)  # so that the picture has it
    return reason != TIMEOUT
