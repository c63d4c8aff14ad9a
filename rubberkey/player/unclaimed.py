"""Snapshots that the first release kept by title alone, on their way to the programs that made them."""

from contextlib import suppress
from pathlib import Path

from rubberkey import loader
from rubberkey.errors import Error
from rubberkey.files import opening
from rubberkey.machine.options import MachineOptions
from rubberkey.player import folders, program_store
from rubberkey.player.program import BASIC, Playable
from rubberkey.player.program_store import NUMBERED, QUICK, RESUME, RESUME_POINTS, ProgramStore, Saved
from rubberkey_media.messages import printable


def migrate() -> None:
    """Moves each quick/TITLE.szx and resume/TITLE.szx into unclaimed/TITLE."""
    for slot in QUICK, RESUME:
        for saved in program_store.newest_first(folders.kept_by_title(slot), "[!.]*.szx"):
            program_store.move(
                saved.path, folders.unused(folders.unclaimed() / saved.path.stem, slot, ".szx")
            )
        with suppress(OSError):
            folders.kept_by_title(slot).rmdir()


def title_of(saved: Saved) -> str:
    owner = ProgramStore.holding(saved.path)
    return owner.title if owner else printable(saved.path.parent.name)


def listed(title: str | None = None) -> list[Saved]:
    """All of them or those with that title, newest first, with whatever was saved by playing on from one."""
    found = program_store.newest_first(folders.unclaimed(), "*/[!.]*.szx")
    found += program_store.newest_first(folders.programs(), f"{program_store.NAMELESS}*/[!.]*.szx")
    if title is not None:
        found = [saved for saved in found if folders.file_name(title_of(saved)) == folders.file_name(title)]
    return sorted(found, key=lambda saved: saved.time, reverse=True)


def claim_own(program: Playable) -> None:
    """Gives a program those that have its title, and its very tape in the deck."""
    if program.tape or program.store == BASIC.store:
        for saved in listed(program.title):
            with suppress(Error):  # it stays in the list
                if _tape_in(saved.path) == (program.tape.stored() if program.tape else None):
                    claim(saved, program.store)


def claim(saved: Saved, owner: ProgramStore) -> str:
    """Moves it to a free slot, of its own kind if there is one. Gives the slot."""
    kind = saved.path.stem.partition("-")[0]
    slot = owner.first_free([*{QUICK: [QUICK], RESUME: RESUME_POINTS}.get(kind, ()), *NUMBERED])
    if slot is None:
        raise Error(f"{owner.title} has no free slot")
    owner.keep()
    program_store.move(saved.path, owner.place_for(slot))
    with suppress(OSError):
        saved.path.parent.rmdir()
    return slot


def _tape_in(snapshot: Path) -> bytes | None:
    started = loader.start(opening.open_media(snapshot), MachineOptions(), loader.LoadOptions())
    cassette = started.engine.machine.cassette
    return cassette.tape.stored() if cassette and cassette.tape else None
