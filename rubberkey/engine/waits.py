"""Every wait: for a condition, a text, BASIC's next statement, the end of loading, or a program to settle.

While the tape is loading, frames count against the engine's `load_timeout`, and not the wait's own.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rubberkey.core import traps
from rubberkey.engine import replay, status
from rubberkey.engine.activity import BUSY, IDLE, Activity
from rubberkey.engine.driver import Driver
from rubberkey.engine.engine import MET, TIMEOUT, Engine
from rubberkey.engine.stop import Stop
from rubberkey.errors import Timeout
from rubberkey.machine import paper
from rubberkey.machine.machine import Machine
from rubberkey.ocr.screen_text import TextWatch, readable_text
from rubberkey_media.basic.memory import program_in_ram
from rubberkey_media.errors import MediaError
from rubberkey_ula.paging import BASIC_BANKS

STILL_FRAMES = 100
LONGEST_LULL = 3000  # frames between two blocks; Speedlock decrypts itself for half a minute
_LONGEST_SILENCE = 1500  # frames between two changes of an animation
_STRIDE = 25  # frames between looks while the tape plays, or into the future


def wait(engine: Engine, look: Callable[[], int], timeout: int) -> Stop:
    """As `Engine.wait`, but `timeout` counts from when the tape last moved. Raises if it moves for ever."""
    machine = engine.machine
    if not (machine.cassette and timeout):
        return engine.wait(look, timeout)
    began = moved_at = machine.ula.frame
    deadline = began + engine.load_timeout - machine.frames_loading * (began == machine.first_frame)
    furthest, is_met = machine.ula.deck.heard_index, False  # a slide show may wind back for ever

    def look_in_time() -> int:
        nonlocal moved_at, furthest, is_met
        frames, ula = look(), machine.ula
        if not frames:
            is_met = True
            return 0
        if ula.deck.playing or ula.deck.heard_index > furthest:
            moved_at, furthest = ula.frame, max(furthest, ula.deck.heard_index)
            if moved_at >= deadline:
                raise overdue(engine.load_timeout)
        left = moved_at + timeout - ula.frame
        if left <= 0 and ula.deck.heard_index >= furthest and (left := frames_to_next_block(engine)):
            moved_at = ula.frame + left
        return max(min(frames, left), 0)

    stop = engine.wait(look_in_time, 2 * (engine.load_timeout + timeout + LONGEST_LULL))
    return Stop(TIMEOUT, stop.pc) if stop.reason == MET and not is_met else stop


def overdue(load_timeout: int) -> Timeout:
    return Timeout(f"the tape was still loading after {load_timeout:,} frames; see --load-timeout")


def frames_until(engine: Engine, happened: Callable[[Machine], object], most: int) -> int:
    """The frames until something happens, found on a copy. 0 if it will not within `most`."""
    twin = engine.bare_fork()
    stop = twin.wait(lambda: 0 if happened(twin.machine) else _STRIDE, most - most % _STRIDE)
    return twin.machine.ula.frame - engine.machine.ula.frame if stop.reason == MET else 0


def frames_to_next_block(engine: Engine) -> int:
    """How soon a program that has begun to load will go on with that by itself, or 0."""
    machine = engine.machine
    index = machine.tape_index
    if not (index and status.has_more_tape(machine)) or machine.awaits_key:
        return 0
    return frames_until(engine, lambda twin: twin.tape_index > index, LONGEST_LULL)


# What users wait for


def wait_for_text(engine: Engine, wanted: str | re.Pattern[str], timeout: int) -> Stop | None:
    """Run until the screen shows a text. Raises `Timeout`, at once if BASIC stops with an error."""
    machine, seen = engine.machine, engine.reports_seen
    watch = TextWatch(machine, engine.font, wanted)

    def has_failed() -> bool:
        nonlocal seen
        core = machine.core
        if core.reports == seen or not (core.reported and core.report_number):
            return False
        seen = core.reports
        return status.has_stopped(engine)

    name = getattr(wanted, "pattern", wanted)
    stop = wait_until(engine, watch, name, timeout, has_failed, watch.last_look)
    if stop is None:
        engine.font = watch.font
    return stop


def wait_until(
    engine: Engine,
    is_met: Callable[[], object],
    name: object,
    timeout: int,
    has_failed: Callable[[], bool] = bool,
    last_look: Callable[[], bool] = bool,
) -> Stop | None:
    """Run until `is_met`, or raise `Timeout`. Gives a Stop only if a breakpoint has cut the wait short."""
    machine, began, met = engine.machine, engine.machine.ula.frame, False

    def look() -> bool:
        nonlocal met
        met = bool(is_met())
        return not (met or has_failed())

    try:
        stop = wait(engine, look, timeout)
    finally:
        engine.reports_seen = machine.core.reports
    if stop.reason not in (MET, TIMEOUT):
        return stop
    if met or last_look():
        return None
    raise _failure(engine, f"{name!r} did not come in {machine.ula.frame - began} frames")


def _failure(engine: Engine, message: str) -> Timeout:
    """The error for a wait, with any crash, the line at which BASIC has stopped, and the screen."""
    machine, crash = engine.machine, status.crash(engine)
    if crash and crash.kind != status.REPORT:
        message += f": {crash.words}"
    elif report := status.last_report(machine):
        from rubberkey_media.listing.lister import program_lines

        message += f": BASIC stopped with {report}"
        with suppress(MediaError):
            listing = program_lines(program_in_ram(b"".join(map(machine.bank, BASIC_BANKS))).lines)
            lines = (line for line in listing.splitlines() if line.split()[:1] == [str(report.line)])
            message += "".join(f"\n  {line}" for line in lines)
    rule = "-" * 32
    return Timeout(f"{message}\n{rule}\n{readable_text(machine, engine.font)}\n{rule}")


def finish_loading(engine: Engine) -> None:
    """Run until the program has loaded all that it loads by itself."""
    wait(engine, lambda: _STRIDE if engine.machine.ula.deck.playing else frames_to_next_block(engine), 1)


def settle(engine: Engine, timeout: int) -> Stop:
    """Run until there is nothing more to wait for. Gives MET, or TIMEOUT for a screen that keeps changing.

    Raises `Timeout` if BASIC is then still computing in silence. A recording is played to its end.
    """
    machine = engine.machine
    if replay.is_following(machine):
        return engine.run_replay() or Stop(MET, machine.core.pc)
    watch = _Settling(engine, timeout)
    try:
        stop, rows = Stop(TIMEOUT, machine.core.pc), -1
        while stop.reason == TIMEOUT and rows < paper.printed(machine):  # a long LLIST takes minutes
            rows = paper.printed(machine)
            stop = wait(engine, watch.look, timeout)
        if stop.reason == TIMEOUT and watch.is_computing_in_silence:
            where = machine.word(traps.PPC)
            raise _failure(engine, f"BASIC was still computing after {timeout:,} frames, at line {where}")
        if stop.reason == TIMEOUT:  # it may be between two pictures
            return engine.run_frames(_frames_blank(engine, timeout)) or stop
        if stop.reason == MET and machine.report:
            return engine.run_frames(2) or stop  # so that the ROM is waiting for a key
        return stop
    finally:
        engine.reports_seen = machine.core.reports
        engine.show_memory()


class _Settling:
    """Follows a program from frame to frame, to tell when it has settled."""

    def __init__(self, engine: Engine, timeout: int) -> None:
        self._engine, self._machine, self._timeout = engine, engine.machine, timeout
        self._seen: object = None
        self._changed_at = self._heard_at = self._machine.ula.frame
        self._reports = -1
        self._activity = Activity(self._machine)

    @property
    def is_computing_in_silence(self) -> bool:
        silence = self._machine.ula.frame - max(self._changed_at, self._heard_at)
        is_silent = silence >= min(self._timeout // 2, _LONGEST_SILENCE)
        return is_silent and self._activity.verdict == BUSY

    def look(self) -> int:
        """The frames to run before the next look, or 0 if it has settled."""
        engine, machine, ula = self._engine, self._machine, self._machine.ula
        if machine.report and machine.core.reports != self._reports:
            self._reports = machine.core.reports
            if status.has_stopped(engine):
                return 0
        now = (
            machine.screen,
            ula.deck.index,
            ula.drive.transfers,
            ula.drive_b.transfers,
            paper.printed(machine),
        )
        if now != self._seen or ula.deck.playing:
            self._seen, self._changed_at = now, ula.frame
            self._activity.forget()
            return _STRIDE if ula.deck.playing else 1
        if any(ula.sound_counts):
            self._heard_at = ula.frame
        self._activity.note_frame()
        if ula.frame - self._changed_at < STILL_FRAMES or (verdict := self._activity.verdict) == BUSY:
            return 1
        if frames := frames_to_next_block(engine):
            return frames
        if verdict == IDLE:
            return _frames_blank(engine, self._timeout)
        screen, reports = machine.screen, machine.core.reports

        def has_changed(twin: Machine) -> bool:
            return twin.screen != screen or twin.core.reports != reports or status.is_dead(twin)

        return frames_until(engine, has_changed, self._timeout)


def _frames_blank(engine: Engine, most: int) -> int:
    """How long until a blank screen shows something by itself, or 0."""
    machine = engine.machine
    if machine.awaits_key or not status.is_blank(machine):
        return 0
    return frames_until(engine, lambda twin: not status.is_blank(twin), most)


# BASIC's next statement


class _ToStatement(Driver):
    def __init__(self, machine: Machine, counts: Callable[[], object]) -> None:
        super().__init__(machine)
        self._counts = counts

    def run(self, clock: int) -> Stop | None:
        reason = self.machine.run_until(clock, traps.STATEMENT | traps.REPORT)
        has_come = reason == traps.REPORT or (reason == traps.STATEMENT and self._counts())
        return Stop("step", self.machine.core.pc) if has_come else None


@contextmanager
def stopping_at_statement(engine: Engine, counts: Callable[[], object] = lambda: True) -> Iterator[None]:
    """In the block, any run ends at a report, or before a statement of BASIC if `counts` is then true."""
    plain, engine.driver = engine.driver, _ToStatement(engine.machine, counts)
    try:
        yield
    finally:
        engine.drop_scripts()
        engine.driver = plain
