"""A folder for each program, named after its content, with its snapshots and the player's choices for it."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rubberkey.player import folders, stored
from rubberkey_media.wording import printable

QUICK, RESUME = "quick", "resume"
SLOTS = {QUICK: "Quick save", **{f"slot-{n}": f"Slot {n}" for n in range(1, 7)}, RESUME: "Where you left off"}


class Saved(NamedTuple):
    path: Path
    time: float

    @property
    def picture(self) -> Path | None:
        """It is written second, so one that is older belongs to an earlier snapshot."""
        picture = _saved(self.path.with_suffix(".png"))
        return picture.path if picture and picture.time >= self.time else None


class Locker(NamedTuple):
    name: str
    title: str

    @classmethod
    def of_title(cls, title: str) -> "Locker":
        """For a program that is known only by a snapshot which an earlier release kept under its name."""
        return cls(f"named-{folders.file_name(title)}", title)

    @classmethod
    def holding(cls, snapshot: Path) -> "Locker | None":
        """The program that one of the window's own snapshots belongs to."""
        folder = snapshot.parent
        if folder.parent == folders.lockers().resolve():
            title = cls(folder.name, "").choices.get("title")
            return cls(folder.name, printable(title) if isinstance(title, str) else folder.name)
        is_earlier = any(
            folder == folders.kept_by_title(slot, "").parent.resolve() for slot in (QUICK, RESUME)
        )
        return cls.of_title(printable(snapshot.stem)) if is_earlier else None

    @property
    def choices_file(self) -> Path:
        return folders.lockers() / self.name / "program.json"

    @property
    def choices(self) -> dict[str, Any]:
        return stored.read(self.choices_file)

    def keep(self, **changes: Any) -> None:
        stored.update(self.choices_file, {"title": self.title, **changes})

    def place_for(self, slot: str) -> Path:
        return folders.lockers() / self.name / f"{slot}.szx"

    def saved(self, slot: str) -> Saved | None:
        """Failing one of its own, what was kept under its title, which is read but never replaced."""
        places = [self.place_for(slot)]
        if slot in (QUICK, RESUME):
            places += [Locker.of_title(self.title).place_for(slot), folders.kept_by_title(slot, self.title)]
        return next(filter(None, map(_saved, places)), None)


def left_off(title: str | None = None) -> Saved | None:
    """The newest snapshot for resuming, of any program or of any with that title."""
    found: list[Path] = []
    with suppress(OSError):
        found += folders.lockers().glob(f"*/{RESUME}.szx")
        found += folders.kept_by_title(RESUME, "").parent.glob("[!.]*.szx")
    for saved in sorted(filter(None, map(_saved, found)), key=lambda saved: saved.time, reverse=True):
        owner = Locker.holding(saved.path.parent.resolve() / saved.path.name)
        if title is None or (owner and folders.file_name(owner.title) == folders.file_name(title)):
            return saved
    return None


def _saved(path: Path) -> Saved | None:
    with suppress(OSError):
        return Saved(path, path.stat().st_mtime)
    return None
