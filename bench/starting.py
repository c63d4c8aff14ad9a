"""python -m bench.starting FOLDER...: how many real tapes start with no option. See docs/starting.md."""

import hashlib
import statistics
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from rubberkey import Error, Spectrum, files
from rubberkey.api.handle import around
from rubberkey.engine import choosing, fittings, loading, sights
from rubberkey.engine.choosing import Choice, Wishes
from rubberkey.frontends.batch import waiting
from rubberkey.frontends.batch.finding import Collection
from rubberkey.frontends.batch.jobs import BatchOptions
from rubberkey.frontends.batch.unrunnable import kind_of
from rubberkey.machine import boards
from rubberkey_media.errors import MediaError
from rubberkey_media.formats import TAPE_WRITERS
from rubberkey_media.tape.block import CODE
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import DEFAULT_MODEL, MODELS

WAITS = BatchOptions(None, None, 3, True, None, timeout=3000, load_timeout=90_000, fast=True, dialect=None)


def tapes(folders: list[str]) -> Iterator[files.Opened]:
    """Each only once."""
    seen = set()
    for path, read in Collection(folders, excluded=Path(__file__)):
        if kind_of(path) not in TAPE_WRITERS:
            continue
        with suppress(Error, MediaError, OSError):
            digest = hashlib.sha256(data := read()).digest()
            opened = files.open_media(data, name=path)
            if digest not in seen and isinstance(opened.value, Tape):
                seen.add(digest)
                loading.command_for(opened.value)
                yield opened


def starts(opened: files.Opened, choice: Choice) -> bool:
    """Judged as batch judges, which is later than the chooser does and with no key pressed."""
    engine = loading.switch_on(choice.board)
    choosing.start(engine, opened, choice, limit=WAITS.load_timeout)
    waiting.wait(around(engine, Spectrum), WAITS, engine.machine.ula.frame)
    lacks = any(fitting.harm for fitting in fittings.missed(engine.machine))
    is_shown = sights.sight(engine) in (sights.TITLE, sights.ANIMATION)
    engine.run_frames(WAITS.timeout)  # a crash can pass for a picture while it lasts
    return is_shown and not lacks and not sights.has_reset(engine.machine)


def every_choice(opened: files.Opened) -> Iterator[Choice]:
    """Each with whatever add-ons and commands it turns out to need."""
    assert isinstance(opened.value, Tape)
    has_code = any(block.header and block.header.type == CODE for block in opened.value.blocks)
    for loader, model in product(loading.LOADERS, filter(boards.is_available, MODELS.values())):
        if {"basic": True, "code": has_code, "usr0": model.has_menu}[loader]:
            yield choosing.choose(opened, Wishes(model.name, loader=loader))


def main(folders: list[str]) -> None:
    warnings.simplefilter("ignore")
    plain = Choice(boards.build(DEFAULT_MODEL), loading.BY_THE_BOOK, "")
    counts, seconds = Counter[str](), []
    for opened in tapes(folders):
        began = time.process_time()
        choice = choosing.choose(opened, Wishes())
        seconds.append(time.process_time() - began)
        has_started = starts(opened, choice)
        counts["plain"] += has_started if choice.how == plain.how else starts(opened, plain)
        if has_started:
            counts["chosen"] += 1
        elif other := next((each for each in every_choice(opened) if starts(opened, each)), None):
            counts["missed"] += 1
            print(f"missed {opened.name}: chose {choice}; {other.how} starts it", flush=True)
        else:
            print(f"nothing starts {opened.name}: chose {choice}", flush=True)
    possible = counts["chosen"] + counts["missed"]
    print(f"{len(seconds)} tapes, of which some choice starts {possible}")
    print(f'LOAD "" on a 48K starts {counts["plain"]}, or {counts["plain"] / possible:.1%}')
    print(f"The chooser starts {counts['chosen']}, or {counts['chosen'] / possible:.1%}")
    quick = sum(taken < 1 for taken in seconds) / len(seconds)
    print(f"Choosing takes a median of {statistics.median(seconds):.2f} s, and under 1 s for {quick:.1%}")


if __name__ == "__main__":
    main(sys.argv[1:])
