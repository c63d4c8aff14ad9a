"""A worker's job: from a program's bytes to its row, picture and listing."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import rubberkey_roms as roms
from rubberkey import loader
from rubberkey.api.handle import around
from rubberkey.api.spectrum import Spectrum
from rubberkey.basic.extract import program_in
from rubberkey.compiler.native import native
from rubberkey.core.renderer import Renderer
from rubberkey.engine import status, waits
from rubberkey.engine.engine import TIMEOUT
from rubberkey.errors import Error, Failure, MediaWarning, Timeout, blaming
from rubberkey.files import opening
from rubberkey.frontends.batch.jobs import LACKED_ROM, Job, Result
from rubberkey.frontends.batch.unrunnable import UNRUNNABLE, kind_of
from rubberkey.loader import sides, tape_hints
from rubberkey.loader.chooser import choose_loaded
from rubberkey.loader.glance import is_data_tape
from rubberkey.loader.missing_hardware import missed
from rubberkey.ocr.screen_text import readable_text
from rubberkey_media import screen
from rubberkey_media.disk import catalogue
from rubberkey_media.disk.disk import Disk
from rubberkey_media.listing import convert
from rubberkey_media.messages import printable
from rubberkey_media.rzx import Recording
from rubberkey_media.tape.block import CODE
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import DEFAULT_MODEL, MODELS

_ANIMATION_FRAMES = 150
_catching = threading.Lock()  # Python has one set of warning filters, and a Dask worker has threads


def prepare() -> None:
    """What every job needs. A failure here is no file's fault, and ends the run."""
    native(Renderer)
    with blaming("the ROM"):
        roms.genuine(MODELS[DEFAULT_MODEL].roms)


def examine(job: Job) -> Result:
    prepare()
    result = Result(job.path, job.sha256, "refused", **job.facts._asdict())
    try:
        result = _run(job, _open(job, result), result)
    except Error as error:
        result.cause = _cause(error, job)
    except Exception as error:  # a fault of ours, which must not cost the rest of the collection
        result.status, result.cause = "error", f"internal error: {error!r}"
    return result


def _open(job: Job, so_far: Result) -> opening.Opened:
    with _noting_warnings(job, so_far):
        try:
            opened = opening.open_media(job.data, name=job.path, dialect=job.settings.load.dialect)
        except Error:
            if kind := UNRUNNABLE.get(kind_of(job.path)):
                raise Error(f"this is {kind}, and cannot be run") from None
            raise
        if isinstance(opened.value, Disk) and not catalogue.can_start(opened.value):
            raise Error(f"the disk has no BASIC program to start with; {catalogue.contents(opened.value)}")
        if isinstance(opened.value, Recording):
            with suppress(Error):  # its snapshot may lie beside it, where this worker can see that
                found = opening.fetch(job.path)
                opened = replace(opened, path=found.path, inner=found.inner, origin=found.origin)
        with suppress(Error):
            so_far.files[".bas"] = convert.write(program_in(opened)).encode()
    return opened


def _run(job: Job, opened: opening.Opened, so_far: Result) -> Result:
    settings, is_tape = job.settings, isinstance(opened.value, Tape)
    options = replace(settings.load, richer=True, starts=True, checks_listing=False, keeps_failure=True)
    choice, loaded = choose_loaded(opened, settings.machine, options)
    result = replace(so_far, status="ok", model=choice.board.model.name, started=str(choice))
    with nullcontext() if is_tape and options.seed is None else _noting_warnings(job, result):
        engine, _, _, overdue = loader.start(opened, settings.machine, options, choice=choice)
    zx, machine = around(engine, Spectrum), engine.machine
    if is_tape and ".bas" not in result.files:  # its blocks may make sense only when played
        with suppress(Error):
            if listing := zx.basic.listing:
                result.files[".bas"] = listing.encode()
    if loaded and not overdue:  # the tape need not be played a second time
        engine.restart(loaded, engine.listing)
    sides.supply(machine, job.sides)
    try:
        if overdue:
            raise overdue
        if waits.settle(engine, settings.timeout).reason == TIMEOUT:
            raise Timeout(f"the screen had not settled after {settings.timeout:,} frames")
    except Failure as error:
        result.status = "timeout" if isinstance(error, Timeout) else "error"
        result.cause = _cause(error, job).partition("\n")[0]
    result.shows = status.program_status(engine)
    if report := zx.basic.report:
        result.report = str(report)
    if crash := status.crash(engine):
        result.status, result.cause = "error", crash.sentence
    # Only a run can tell, as the ROM also takes a header that a protection has made too long.
    if (result.status != "ok" or report) and ".bas" not in result.files and _has_only_data(opened):
        raise Error("the tape has no program or code for LOAD to start with; it holds only data")
    if status.is_blank(machine):
        result.warnings.append("the screen is blank")
    result.warnings += [f"it writes to {each.title}, which is not there" for each in missed(machine)]
    if choice.lacked_rom:
        title = MODELS[choice.lacked_rom].title
        result.warnings.append(f"the {title} was not tried, as its ROM was not found; see {LACKED_ROM}")
    result.text = readable_text(machine, None)
    result.files = {".png": screen.png(zx.screen.pixels), **result.files}
    if result.shows == status.ANIMATION:
        result.animation = _animation(zx)
    return result


def _has_only_data(opened: opening.Opened) -> bool:
    tape = opened.value
    return isinstance(tape, Tape) and is_data_tape(tape) and not any(tape_hints.files_of(tape, CODE))


def _animation(zx: Spectrum) -> bytes:
    with TemporaryDirectory() as folder:
        with zx.record(path := Path(folder, "title.gif")):
            zx.run(frames=_ANIMATION_FRAMES)
        return path.read_bytes()


@contextmanager
def _noting_warnings(job: Job, result: Result) -> Iterator[None]:
    with _catching, warnings.catch_warnings(record=True, action="always", category=MediaWarning) as caught:
        yield
    result.warnings += [_cause(each.message, job) for each in caught if each.category is MediaWarning]


def _cause(message: object, job: Job) -> str:
    return str(message).removeprefix(f"{printable(job.path)}: ")
