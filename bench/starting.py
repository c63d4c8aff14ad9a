"""python -m bench.starting FOLDER [PICTURES] [OPTION...]: how `rubberkey run` ends on real tapes.

See docs/starting.md. Each OPTION, such as --auto, is given to the command. PICTURES is a folder to fill.
"""

import io
import sys
import time
import warnings
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from rubberkey import Error, Spectrum
from rubberkey.frontends.cli import main as rubberkey

AFTERWARDS = 3000  # frames in which a program that has loaded must neither load more nor reset


def holds_a_program(path: Path) -> bool:
    """Whether it has anything that LOAD could start with, as a side of levels has not."""
    zx = Spectrum()
    try:
        zx.tape.insert(path)
    except Error:
        return False
    return any(block.description.startswith(("Program", "Bytes")) for block in zx.tape.blocks)


def doubt_about(snapshot: Path) -> str | None:
    """Judged from the screen and the deck alone, as the machine goes on from where the command left it."""
    zx = Spectrum()
    zx.load(snapshot)
    progress, was_playing = zx.tape.progress, zx.tape.playing
    zx.run(frames=AFTERWARDS)
    if was_playing or zx.tape.progress > progress:
        return "it was still loading"
    text = zx.screen.text
    if any(sign in text for sign in ("© 1982 Sinclair", "© 1986 Sinclair", "Tape loading error")):
        return "it has crashed, or soon does"
    return None


def main(folder: str, *words: str) -> None:
    warnings.simplefilter("ignore")
    pictures = words[0] if words and not words[0].startswith("-") else None
    counts, began = Counter[str](), time.process_time()
    tapes = sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in (".tap", ".tzx"))
    with TemporaryDirectory() as scratch:
        for path in filter(holds_a_program, tapes):
            snapshot, picture = Path(scratch, "end.szx"), Path(pictures or scratch, f"{path.stem}.png")
            command = ["run", path, "--png", picture, "--save", snapshot, *words[bool(pictures) :]]
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
                status = rubberkey([*map(str, command)])
            doubt = None if status else doubt_about(snapshot)
            outcome = "failed" if status else "passed wrongly" if doubt else "loaded"
            counts[outcome] += 1
            if remarks := [*filter(None, [doubt]), *said.getvalue().splitlines()[:3]]:
                print(f"{outcome}: {path.name}: {'; '.join(remarks)}", flush=True)
    for outcome in "loaded", "failed", "passed wrongly":
        print(f"{outcome}: {counts[outcome]} of {counts.total()}, or {counts[outcome] / counts.total():.1%}")
    print(f"{(time.process_time() - began) / counts.total():.2f} s for each")


if __name__ == "__main__":
    main(*sys.argv[1:])
