"""A folder for each program, named after its content, with its snapshots and the player's choices for it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rubberkey.errors import blaming
from rubberkey.player import folders, json_files
from rubberkey_media.messages import printable

QUICK, RESUME, UNPLAYED = "quick", "resume", "unplayed"
INCOMING = "resume-0"  # a new resume point, until the others have made way for it
RESUME_POINTS = RESUME, "resume-2", "resume-3", "resume-4"  # the newest first
NUMBERED = {f"slot-{n}": f"Slot {n}" for n in range(1, 7)}
BY_HAND = {QUICK: "Quick save", **NUMBERED}
SLOTS = {
    **BY_HAND,
    RESUME: "Where you left off",
    **dict.fromkeys(RESUME_POINTS[1:], "Where you left off earlier"),
    UNPLAYED: "Left without playing",
}
NAMELESS = "named-"  # starts the folder of a program that is known only by a snapshot and a title


class Saved(NamedTuple):
    """A saved snapshot's file, and when it was written."""

    path: Path
    time: float

    @classmethod
    def at(cls, path: Path) -> "Saved | None":
        with suppress(OSError):
            return cls(path, path.stat().st_mtime)
        return None

    @property
    def picture(self) -> Path | None:
        """The snapshot's PNG. It is written second, so one that is older belongs to an earlier snapshot."""
        picture = Saved.at(self.path.with_suffix(".png"))
        return picture.path if picture and picture.time >= self.time else None


class ProgramStore(NamedTuple):
    name: str
    title: str

    @classmethod
    def holding(cls, snapshot: Path) -> "ProgramStore | None":
        """The program that one of the window's own snapshots belongs to."""
        folder = snapshot.parent.resolve()
        if folder.parent != folders.programs().resolve():
            return None
        title = cls(folder.name, "").choices.get("title")
        return cls(folder.name, printable(title if isinstance(title, str) else folder.name))

    @property
    def folder(self) -> Path:
        return folders.programs() / self.name

    @property
    def choices_file(self) -> Path:
        return self.folder / "program.json"

    @property
    def choices(self) -> dict[str, Any]:
        return json_files.read(self.choices_file)

    def keep(self, **changes: Any) -> None:
        json_files.update(self.choices_file, {"title": self.title, **changes})

    def place_for(self, slot: str) -> Path:
        return self.folder / f"{slot}.szx"

    def saved(self, slot: str) -> Saved | None:
        """The snapshot in a slot. A kill may have left the newest resume point on its way in."""
        incoming = Saved.at(self.place_for(INCOMING)) if slot == RESUME else None
        return incoming or Saved.at(self.place_for(slot))

    def first_free(self, slots: Iterable[str]) -> str | None:
        return next((slot for slot in slots if not Saved.at(self.place_for(slot))), None)

    def admit_incoming(self) -> None:
        """Make the incoming resume point the first. The others move down, and with no room the last goes."""
        if Saved.at(self.place_for(INCOMING)):
            slots = INCOMING, *RESUME_POINTS
            for place in range(slots.index(self.first_free(slots) or slots[-1]), 0, -1):
                move(self.place_for(slots[place - 1]), self.place_for(slots[place]))


def move(snapshot: Path, target: Path) -> None:
    """Renames a snapshot and its picture."""
    with blaming(folders.shown(snapshot)):
        folders.made_ready(target).with_suffix(".png").unlink(missing_ok=True)
        snapshot.replace(target)
    with suppress(OSError):
        snapshot.with_suffix(".png").replace(target.with_suffix(".png"))


def newest_first(folder: Path, pattern: str) -> list[Saved]:
    with suppress(OSError):
        found = filter(None, map(Saved.at, folder.glob(pattern)))
        return sorted(found, key=lambda saved: saved.time, reverse=True)
    return []


def left_off(title: str | None = None) -> Saved | None:
    """The resume point of the program that was left last, among all or among those with that title."""
    for saved in newest_first(folders.programs(), "*/*.szx"):
        owner = ProgramStore.holding(saved.path) if saved.path.stem in (INCOMING, RESUME, UNPLAYED) else None
        if owner and (title is None or folders.file_name(owner.title) == folders.file_name(title)):
            return owner.saved(RESUME) or saved
    return None
