"""A worker's job: from a program's bytes to its row, picture and listing."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import rubberkey_roms as roms
from rubberkey import files
from rubberkey.api.handle import around
from rubberkey.api.spectrum import Spectrum
from rubberkey.compiler.native import native
from rubberkey.engine import choosing, fittings, loading, sights
from rubberkey.engine.replay import LostStep
from rubberkey.engine.trial import GOOD_ENDINGS
from rubberkey.errors import Error, MediaWarning, blaming
from rubberkey.frontends.batch import waiting
from rubberkey.frontends.batch.jobs import Job, Result
from rubberkey.frontends.batch.unrunnable import UNRUNNABLE, kind_of
from rubberkey.machine.compiled.renderer import Renderer
from rubberkey.programs import program_in
from rubberkey_media import still
from rubberkey_media.basic import text
from rubberkey_media.tape.tape import Tape
from rubberkey_media.wording import printable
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
    result = Result(job.path, job.sha256, "refused")
    try:
        result = _run(job, _open(job, result), result)
    except Error as error:
        result.cause = _cause(error, job)
    except Exception as error:  # a fault of ours, which must not cost the rest of the collection
        result.status, result.cause = "error", f"internal error: {error!r}"
    return result


def _open(job: Job, facts: Result) -> files.Opened:
    with _noting_warnings(job, facts):
        try:
            opened = files.open_media(job.data, name=job.path, dialect=job.settings.dialect)
        except Error:
            if kind := UNRUNNABLE.get(kind_of(job.path)):
                raise Error(f"this is {kind}, and cannot be run") from None
            raise
        with suppress(Error):
            facts.files[".bas"] = text.write(program_in(opened)).encode()
    return opened


def _run(job: Job, opened: files.Opened, facts: Result) -> Result:
    settings, is_tape = job.settings, isinstance(opened.value, Tape)
    choice = choosing.choose(opened, settings.wishes, settings.load_timeout)
    result = replace(facts, status="ok", model=choice.board.model.name, started=str(choice))
    engine = loading.switch_on(choice.board)
    with nullcontext() if is_tape else _noting_warnings(job, result):
        choosing.start(engine, opened, choice, settings.fast, settings.load_timeout)
    loading.set_seed(engine, settings.seed)
    zx = around(engine, Spectrum)
    if is_tape and ".bas" not in result.files:  # its blocks may make sense only when played
        with suppress(Error):
            if listing := zx.basic.listing:
                result.files[".bas"] = listing.encode()

    found_nothing = is_tape and waiting.rom_listens(engine.machine)
    try:
        unsettled = waiting.wait(zx, settings, engine.machine.ula.frame if is_tape else 0)
    except LostStep as error:
        unsettled, result.status, result.cause = None, "error", _cause(error, job)
    result.shows = sights.sight(engine)
    if unsettled:
        result.status, result.cause = "timeout", unsettled
    elif found_nothing and waiting.rom_listens(engine.machine):
        result.status, result.cause = "error", "the tape ended before LOAD had read a program"
    elif is_tape and result.shows == sights.TAPE:
        result.warnings.append("the tape ended while the program was waiting for more")
    if report := zx.basic.report:
        result.report = str(report)
        if report.code not in GOOD_ENDINGS:
            result.status, result.cause = "error", f"BASIC stopped with {report}"
    if is_tape and result.shows == sights.RESET:
        result.warnings.append("the machine went back to its start-up screen")
    if sights.is_blank(engine.machine):
        result.warnings.append("the screen is blank")
    result.warnings += [
        f"it writes to {lack.title}, which is not there" for lack in fittings.missed(engine.machine)
    ]
    result.text = zx.screen.text
    result.files = {".png": still.png(zx.screen.pixels), **result.files}
    if result.shows == sights.ANIMATION:
        result.animation = _animation(zx)
    return result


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
