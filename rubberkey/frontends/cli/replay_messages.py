"""What the commands say about an input recording."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum

_STRIDE = 50  # frames between updates of the bar


def finish(zx: Spectrum) -> None:
    """Run to its end. Picture and sound are slow to write, so a terminal is then shown how far it has got."""
    from rubberkey.api.handle import engine_of

    engine, replay = engine_of(zx), zx.replay
    if engine.frame_hooks and not replay.finished:
        from tqdm import tqdm

        line = "{n:,}/{total:,} frames, {remaining} to go |{bar}|"
        with tqdm(
            total=replay.frames, initial=replay.frame, bar_format=line, leave=False, disable=None
        ) as bar:
            while not replay.finished:
                engine.run_replay(_STRIDE)
                bar.update(replay.frame - bar.n)
    replay.finish()


def describe(facts: dict[str, Any]) -> Iterator[str]:
    """For `info`."""
    from rubberkey_media.messages import plural
    from rubberkey_media.rzx import names_beside

    minutes, seconds = divmod(round(facts["seconds"]), 60)
    length = f"{plural(facts['frames'], 'frame')}, {minutes}:{seconds:02}"
    machine = f" of a {facts['model'].upper()}" if facts["model"] else ""
    yield f"{facts['file']}: .rzx recording{machine}, {length}"
    yield f"Made by {facts['creator'] or 'an unnamed program'}, with {plural(facts['snapshots'], 'snapshot')}"
    needed = facts["external_snapshots"] or [None] * (not facts["model"])
    for number, given in enumerate(needed):
        names = names_beside(facts["file"], given, is_first=not (number or facts["model"]))
        yield (
            f"It needs the snapshot {names[0]} beside it"
            if names
            else "It needs a snapshot that it does not name"
        )
