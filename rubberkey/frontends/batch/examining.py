"""A worker's job: from a program's bytes to its row, picture and listing."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace

import rubberkey_roms as roms
from rubberkey import files
from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.compiler.native import native
from rubberkey.engine import loading
from rubberkey.errors import Error, MediaWarning, blaming
from rubberkey.frontends.batch import choosing, waiting
from rubberkey.frontends.batch.jobs import Job, Result
from rubberkey.machine.compiled.cores import CORES
from rubberkey.machine.compiled.renderer import Renderer
from rubberkey.programs import program_in
from rubberkey_media import still
from rubberkey_media.basic import text
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.tape.tape import Tape
from rubberkey_media.wording import printable
from rubberkey_ula.models import DEFAULT_MODEL, MODELS

_GOOD_ENDINGS = ("0", "9")  # OK and STOP
_BOOT_SCREEN = re.compile(r"© 198[26] Sinclair Research Ltd\s*\Z")
_RESET = "the machine went back to its start-up screen"
_BLANK = "the screen is blank"
_catching = threading.Lock()  # Python has one set of warning filters, and a Dask worker has threads


def prepare() -> None:
    """Compile, or fetch from the cache. A failure here is no file's fault, and ends the run."""
    for layout in (*CORES.values(), Renderer):
        native(layout)
    with blaming("the ROM"):
        for model in CORES:
            roms.genuine(model.roms)


def examine(job: Job) -> Result:
    prepare()
    result = Result(job.path, job.sha256, "refused")
    try:
        result = _examine(job, result)
    except Error as error:
        result.cause = _cause(error, job)
    except Exception as error:  # a fault of ours, which must not cost the rest of the collection
        result.status, result.cause = "error", f"internal error: {error!r}"
    return result


def _examine(job: Job, facts: Result) -> Result:
    listing = ""
    with _noting_warnings(job, facts):
        opened = files.open_media(job.data, name=job.path, dialect=job.settings.dialect)
        with suppress(Error):
            listing = text.write(program_in(opened))
            facts.files[".bas"] = listing.encode()

    value = opened.value
    if isinstance(value, Snapshot):
        return _run(job, opened, value.model, facts)
    if job.settings.model or not isinstance(value, Tape):
        return _run(job, opened, job.settings.model or DEFAULT_MODEL, facts)
    likelier, other = choosing.models_to_try(value, job.path, listing)
    first = _run(job, opened, likelier, facts)
    mentions = choosing.mentions_of_128(first.text) if likelier == "48k" else []
    if not _went_wrong(first) and not mentions:
        return first
    second = _run(job, opened, other, facts)
    is_better = _went_wrong(first) or choosing.mentions_of_128(second.text) != mentions
    return second if is_better and not _went_wrong(second) else first


def _went_wrong(result: Result) -> bool:
    return result.status == "error" or _RESET in result.warnings or _BLANK in result.warnings


def _run(job: Job, opened: files.Opened, model: str, facts: Result) -> Result:
    settings = job.settings
    result = replace(facts, status="ok", model=model, warnings=[*facts.warnings], files={**facts.files})
    rom = settings.rom if settings.rom and model == settings.model else roms.genuine(MODELS[model].roms)
    zx = Spectrum(model, rom, settings.issue, settings.kempston)
    engine, is_tape = engine_of(zx), isinstance(opened.value, Tape)
    with nullcontext() if is_tape else _noting_warnings(job, result):
        loading.load(engine, opened, settings.fast, settings.load_timeout)
    loading.set_seed(engine, settings.seed)
    if is_tape and ".bas" not in result.files:  # its blocks may make sense only when played
        with suppress(Error):
            if listing := zx.basic.listing:
                result.files[".bas"] = listing.encode()

    found_nothing = is_tape and waiting.awaits_tape(engine.machine)
    if unsettled := waiting.wait(zx, settings, engine.machine.ula.frame if is_tape else 0):
        result.status, result.cause = "timeout", unsettled
    elif found_nothing and waiting.awaits_tape(engine.machine):
        result.status, result.cause = "error", "the tape ended before LOAD had read a program"
    elif is_tape and waiting.awaits_tape(engine.machine):
        result.warnings.append("the tape ended while the program was waiting for more")
    if report := zx.basic.report:
        result.report = str(report)
        if report.code not in _GOOD_ENDINGS:
            result.status, result.cause = "error", f"BASIC stopped with {report}"
    result.text = zx.screen.text
    if is_tape and _BOOT_SCREEN.search(result.text):
        result.warnings.append(_RESET)
    if waiting.is_blank(engine.machine):
        result.warnings.append(_BLANK)
    result.files = {".png": still.png(zx.screen.pixels), **result.files}
    return result


@contextmanager
def _noting_warnings(job: Job, result: Result) -> Iterator[None]:
    with _catching, warnings.catch_warnings(record=True, action="always", category=MediaWarning) as caught:
        yield
    result.warnings += [_cause(each.message, job) for each in caught if each.category is MediaWarning]


def _cause(message: object, job: Job) -> str:
    return str(message).removeprefix(f"{printable(job.path)}: ")
