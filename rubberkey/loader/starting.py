"""The one sequence that starts a program: open, choose, switch on, load, set the seed, check the listing."""

from typing import NamedTuple

from rubberkey.engine import boot, replay, status, waits
from rubberkey.engine.engine import Engine
from rubberkey.errors import Failure, Timeout, blaming, warn
from rubberkey.files import opening
from rubberkey.files.remembered import Remembered
from rubberkey.loader import load, machine_code, sides
from rubberkey.loader.chooser import Choice, choose
from rubberkey.loader.options import LoadOptions
from rubberkey.loader.seed import set_seed
from rubberkey.machine import disks, ram, screens, snapshots
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey.machine.options import MachineOptions
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk
from rubberkey_media.rzx import Recording
from rubberkey_media.screen import Still
from rubberkey_media.snapshot.compatibility import moved_to
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import Board

_CHECKPOINT_SIZE = 300_000  # bytes, at most
_loads: Remembered[Checkpoint] = Remembered()


class Started(NamedTuple):
    """A started program: its engine, and what was chosen for it."""

    engine: Engine
    choice: Choice
    seed: int | None  # the one that was set
    overdue: Timeout | None = None  # with `keeps_failure`, if the tape had not come to its program in time


def start(
    source: opening.Source | opening.Opened | None,
    machine_options: MachineOptions,
    options: LoadOptions,
    engine: Engine | None = None,
    choice: Choice | None = None,
) -> Started:
    """Start a file's program, or BASIC if there is none: in `engine`, or else in a new one.

    The work is done on a spare machine, so a failure leaves `engine` as it was. Raw code is put into the
    machine as that is. `choice` is one that `choose` has already made for this file.
    """
    overdue = None
    if source is not None and not isinstance(source, opening.Opened):
        if options.address is not None or machine_code.is_intel_hex(source):
            blocks = machine_code.read(source, options.address)
            engine = engine or start(None, machine_options, LoadOptions()).engine
            machine_code.install(engine, blocks)
            return Started(engine, Choice(engine.machine.board), _seeded(engine, options.seed, "the code"))
        source = opening.open_media(source, dialect=options.dialect)
    choice = choice or choose(source, machine_options, options)
    if source is None:
        machine = boot.switch_on(choice.board).machine
    else:
        with blaming(source.name):
            machine, in_time = _loaded(source, choice, machine_options, options, engine)
        if options.turns_over and source.path and source.format != ".bas":
            sides.supply_from_beside(machine, source)
        overdue = None if in_time else Timeout(f"{source.name}: {waits.overdue(options.timeout)}")
        if not options.keeps_failure:
            _refuse_failure(source, machine, overdue)
    if engine and (source is None or isinstance(source.value, Tape | Disk)):
        disks.leave_in_b(engine.machine, machine)
    engine = _adopt(engine, machine, source)
    engine.options, engine.load_timeout = machine_options, options.timeout
    if options.is_watched and choice.procedure and choice.procedure.commands:
        engine.begin(load.typing_commands(engine, choice.procedure.commands))
    seed = _seeded(engine, options.seed, source.name if source else "the ROM")
    if source and options.checks_listing:
        from rubberkey.basic.listing_check import warn_of_faults

        warn_of_faults(source, machine.board)
    return Started(engine, choice, seed, overdue)


def _loaded(
    opened: opening.Opened, choice: Choice, named: MachineOptions, options: LoadOptions, engine: Engine | None
) -> tuple[Machine, bool]:
    value, board = opened.value, choice.board
    if isinstance(value, Tape):
        assert choice.procedure
        if options.is_watched:
            return load.listening(board, value, choice.procedure.loader, fast=False).machine, True
        return _from_tape(board, value, choice.procedure, options)
    if isinstance(value, Disk):
        if not catalogue.can_start(value):
            warn(opened.name, [f"the disk is in, but there is nothing to start: {catalogue.contents(value)}"])
        return load.from_disk(board, value).machine, True
    if isinstance(value, Still):
        will_do = engine and (choice.is_usual or board == engine.machine.board)
        machine = engine.machine.fork() if engine and will_do else boot.switch_on(board).machine
        warn(opened.name, screens.show(machine, value))
        Engine(machine).run_frames(2 if machine.core.t > 100 else 1)  # so that the last frame has it
        machine.start_counting()
        return machine, True
    if isinstance(value, Recording):
        machine = replay.started(opened, named)
    else:
        moved = moved_to(value, board.model.name)
        machine, warnings = snapshots.revive(moved, board)
        warn(opened.name, [*warnings, *(moved.warnings if moved is not value else ())])
        machine.fast &= options.fast
    # What a snapshot has come to, its user has brought about.
    machine.keys_used, machine.fresh_at = True, None
    if status.has_reset(Engine(machine)) or machine.board.cartridge or machine.board.dock:
        machine.fresh_at = machine.core.statements
    return machine, True


def _from_tape(
    board: Board, tape: Tape, procedure: load.Procedure, options: LoadOptions
) -> tuple[Machine, bool]:
    """A load is the same every time, so one that is asked for again is remembered."""
    key = board, tape.source, procedure, options.fast, options.timeout
    if checkpoint := _loads.find(key):
        return Machine.at(checkpoint), True
    spare, in_time = load.from_tape(board, tape, procedure, options.fast, options.timeout)
    if in_time:
        _loads.offer(key, spare.machine.checkpoint, tape.size_in_memory + _CHECKPOINT_SIZE)
    return spare.machine, in_time


def _refuse_failure(opened: opening.Opened, machine: Machine, overdue: Timeout | None) -> None:
    if overdue:
        raise overdue
    may_have_failed = machine.report or status.rom_listens(machine)
    if isinstance(opened.value, Tape | Disk) and may_have_failed and (crash := status.crash(Engine(machine))):
        raise Failure(f"{opened.name}: loading failed: {crash.words}")


def _adopt(engine: Engine | None, machine: Machine, opened: opening.Opened | None) -> Engine:
    value, listing = opened and opened.value, None
    if opened and opened.format == ".bas":
        listing = str(opened.path or opened.name), opened.dialect
    elif engine and isinstance(value, Still | Recording):  # the same BASIC may still be there
        is_same = isinstance(value, Still) or ram.basic_lines(machine) == ram.basic_lines(engine.machine)
        listing = engine.listing if is_same else None
    engine = engine or Engine(machine)
    if opened and opened.path and not isinstance(value, Still | Snapshot):  # which their like may replace
        engine.sources |= {opened.path}
    boot.take_over(engine, machine, listing)
    return engine


def _seeded(engine: Engine, seed: int | None, name: str) -> int | None:
    if seed is None or set_seed(engine, seed):
        return seed
    warn(name, ["the seed is not set, since the program does not use the ROM's variables"])
    return None
