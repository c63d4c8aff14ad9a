"""Takes a command's steps, and decides its exit status."""

import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import takewhile
from typing import Any

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import key_scripts, status, waits
from rubberkey.engine.engine import TIMEOUT, Engine
from rubberkey.engine.status import Crash
from rubberkey.errors import Failure
from rubberkey.files import opening, writing
from rubberkey.frontends.cli import assertions
from rubberkey.frontends.cli.step_options import Step
from rubberkey.frontends.cli.watching import Watcher
from rubberkey.loader import missing_hardware
from rubberkey.loader.pokes import EarlyPokes
from rubberkey.machine import disks, screens, szx_chunk
from rubberkey.ocr.screen_text import readable_text
from rubberkey.terminal import complain
from rubberkey_media import screen
from rubberkey_media.formats import DISK_WRITERS, TAPE_WRITERS, lossless_extension
from rubberkey_media.messages import plural

_OUTPUTS = "text", "png", "scr", "save"
_LOOKS = *_OUTPUTS, "expect", "assert"
_RUNS = "frames", "finish", "wait", "until", "press", "type", "settle", "return"
_PASSIVE = "font", "frames", "wait", "until", "settle"  # which can be taken again on another machine
_BAR = "{n:,}/{total:,} frames, {remaining} to go |{bar}|"
_BAR_STRIDE = 50  # frames between its updates


def _with_settling(steps: list[Step]) -> list[Step]:
    """Settle before a first step that only looks, so that it has something to look at."""
    first = next((at for at, (name, _) in enumerate(steps) if name in (*_LOOKS, *_RUNS)), None)
    if first is None or steps[first][0] in _RUNS:
        return steps
    return [*steps[:first], ("settle", None), *steps[first:]]


class Steps:
    """One run of a command. A crash is noted when it comes, and fails the run unless a step excuses it."""

    def __init__(
        self,
        zx: Spectrum,
        name: str | None,
        timeout: int,
        allows_crash: bool,
        transcribes: bool = False,
        forbidden: Sequence[str] = (),
    ) -> None:
        self._zx, self._engine = zx, engine_of(zx)
        self._machine = self._engine.machine
        self._name, self._timeout, self._allows_crash = name, timeout, allows_crash
        self._pokes = EarlyPokes(self._engine)
        self._watcher = Watcher(self._engine, transcribes, forbidden)
        self._unfinished: str | None = None  # why the last step that ran has not seen all of the output
        self._crash: Crash | None = None  # the first
        self._has_run = self._has_waited = False
        self._report_awaited: tuple[int, str] | None = None  # BASIC's count of statements then, and the text
        self._blocks_kept, self._writes_kept = len(self._machine.saved), self._machine.ula.drive.writes
        self._b_writes_kept = self._machine.ula.drive_b.writes
        self.rows_kept = 0  # of the printer's paper, in a .szx

    def take(self, steps: list[Step], start_again: Callable[[Engine], bool] | None = None) -> int:
        """Take the steps, and give the exit status. A failure ends the run, but a crash gets its outputs.

        After the first steps that only wait, `start_again` may put the program on another machine.
        """
        steps = _with_settling(steps)
        passive = [*takewhile(lambda step: step[0] in _PASSIVE, steps)]
        failure, watcher = self._take_all(passive), self._watcher
        if self._has_run and (failure or not self._has_waited) and start_again and start_again(self._engine):
            watcher.end_line()
            given = self._name, self._timeout, self._allows_crash, watcher.prints, watcher.forbidden
            code = (anew := Steps(self._zx, *given)).take(steps)
            self.rows_kept = anew.rows_kept
            return code
        failure = self._take_all(steps[len(passive) :], failure)
        watcher.look(closely=True)
        watcher.end_line()
        self._note_crash(is_last=True)
        self._tell_of_losses()
        is_named = failure and self._crash and self._crash.words.rpartition(": ")[2] in str(failure)
        if self._crash and not (self._allows_crash or is_named):
            complain(self._describe(self._crash))
        if failure:
            complain(failure)
        if fault := watcher.fault or self._unfinished:
            complain(f"{self._name}: {fault}" if self._name else fault)
        return int(bool(failure or (fault and watcher.forbidden) or (self._crash and not self._allows_crash)))

    def _take_all(self, steps: list[Step], failure: Failure | None = None) -> Failure | None:
        with ExitStack() as recordings, warnings.catch_warnings(), self._watcher.watching():
            warnings.simplefilter("ignore", key_scripts.RejectedLastLine)  # which is a crash here
            for name, value in steps:
                if failure and not (self._crash and name in _OUTPUTS):
                    continue
                if name == "record":
                    recordings.enter_context(self._zx.record(value))
                else:
                    failure = self._attempt(name, value) or failure
        return failure

    def _attempt(self, name: str, value: Any) -> Failure | None:
        try:
            if name in _RUNS:
                self._has_run, self._unfinished = True, None
                self._pokes.watch()
            self._watcher.look()
            self._take(name, value)
        except key_scripts.RejectedLine:
            self._note_crash()
        except Failure as failure:
            self._note_crash(is_last=True)
            return failure
        if name in _RUNS:
            self._note_crash()
        return None

    def _take(self, name: str, value: Any) -> None:
        zx = self._zx
        match name:
            case "frames":
                zx.run(frames=value)
            case "wait":
                zx.wait_for(value, self._timeout)
                self._note_wait(value)
            case "until":
                with zx.break_at(value):
                    waits.wait_until(self._engine, bool, f"PC at {value}", self._timeout)
                self._has_waited = True
            case "assert":
                assertions.require(self._engine, value)
            case "settle" if zx.replay.finished:
                has_timed_out = waits.settle(self._engine, self._timeout).reason == TIMEOUT
                self._unfinished = self._watcher.unfinished(self._timeout, has_timed_out)
            case "settle" | "finish":
                self._finish_replay()
            case "return":
                sp = zx.registers.sp
                with zx.break_at(self._machine.word(sp), f"@sp == {sp + 2 & 0xFFFF}"):
                    zx.run(frames=self._timeout)
            case "rewind":
                zx.tape.rewind()
            case "font":
                self._engine.font = value
            case "poke":
                self._pokes.poke(*value)
            case "text":
                self._watcher.end_line()
                print(readable_text(self._machine, self._engine.font), flush=True)
            case "png":
                writing.write_atomically(value, screen.png(zx.screen.pixels))
            case "scr":
                writing.write_atomically(value, screens.take(self._machine).stored())
            case "save":
                self._save(value)
            case "expect":
                from rubberkey.frontends.golden import mismatch

                if difference := mismatch(zx, value):
                    raise Failure(difference)
            case _:
                getattr(zx, name)(value)

    def _finish_replay(self) -> None:
        """Run a recording to its end. Picture and sound are slow to write, so they get a progress bar."""
        replay = self._zx.replay
        if self._engine.frame_hooks and not replay.finished:
            from tqdm import tqdm

            with tqdm(
                total=replay.frames, initial=replay.frame, bar_format=_BAR, leave=False, disable=None
            ) as bar:
                while not replay.finished:
                    self._engine.run_replay(_BAR_STRIDE)
                    bar.update(replay.frame - bar.n)
        replay.finish()

    def _save(self, path: str) -> None:
        with warnings.catch_warnings():  # of what is new, `_tell_of_losses` speaks if no later step keeps it
            if len(self._machine.saved) > self._blocks_kept:
                warnings.filterwarnings("ignore", f".*{re.escape(szx_chunk.SAVES_LOST)}")
            if self._machine.ula.drive.writes != self._writes_kept:
                warnings.filterwarnings("ignore", f".*{re.escape(szx_chunk.DISK_LOST)}")
            self._zx.save(path)
        extension = opening.extension_of(path)
        if extension in (".szx", *TAPE_WRITERS):
            self._blocks_kept = len(self._machine.saved)
        if extension in (".szx", *DISK_WRITERS):
            self._writes_kept = self._machine.ula.drive.writes
        if extension == ".szx":
            self.rows_kept = self._machine.ula.printer.rows
            self._b_writes_kept = self._machine.ula.drive_b.writes

    def _tell_of_losses(self) -> None:
        if self._machine.ula.drive_b.writes != self._b_writes_kept:
            complain("what the program wrote to drive B was not kept; --save NAME.szx keeps it")
        if (blocks := len(self._machine.saved) - self._blocks_kept) > 0:
            complain(
                f"the program's SAVE of {plural(blocks, 'block')} was not kept; --save NAME.tap keeps it"
            )
        if self._machine.ula.drive.writes != self._writes_kept:
            disk = disks.in_drive(self._machine)
            extension = lossless_extension(disk) if disk else ".szx"
            complain(f"what the program wrote to its disk was not kept; --save NAME{extension} keeps it")

    # Crashes

    def _note_wait(self, text: str) -> None:
        self._has_waited = True
        lower_screen = "".join(line.ljust(32) for line in self._zx.screen.text.split("\n")[-3:])
        if text.replace("\n", "") in lower_screen:
            self._report_awaited = self._machine.core.statements, text.replace("\n", "").strip()
        if self._crash and self._is_excused(self._crash):
            self._crash = None

    def _note_crash(self, is_last: bool = False) -> None:
        """Remember the first crash. A loader at the tape's end is not one yet: --rewind may follow."""
        if not self._crash and (crash := status.crash(self._engine)) and not self._is_excused(crash):
            self._crash = crash if is_last or crash.kind != status.TAPE else None

    def _is_excused(self, crash: Crash) -> bool:
        if crash.kind == status.REPORT and self._report_awaited:
            statements, text = self._report_awaited
            return statements == self._machine.core.statements and text in crash.words
        return crash.kind == status.HALT and self._has_waited

    def _describe(self, crash: Crash) -> str:
        words = crash.sentence
        lacked = next((each for each in missing_hardware.missed(self._machine) if each.writes_to_need), None)
        if lacked and self._engine.options.model:
            words += f"; the program writes to {lacked.title}, which this model lacks"
        return f"{self._name}: {words}" if self._name else words
