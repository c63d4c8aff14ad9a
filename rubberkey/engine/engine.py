"""The one owner of a machine's time and inputs. Every front end runs, waits and types through it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from rubberkey.arguments import UNBOUNDED
from rubberkey.engine import replay
from rubberkey.engine.driver import Driver
from rubberkey.engine.history import SPACING, Entry, History, Mark, Moment, Segment
from rubberkey.engine.inputs import Input, Keys, Nmi, Poke, SeenAtPorts
from rubberkey.engine.stop import Stop
from rubberkey.errors import UsageError
from rubberkey.files import opening, writing
from rubberkey.machine import keys
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey.machine.options import MachineOptions
from rubberkey.machine.thread_guard import guard_method
from rubberkey.symbols.table import Symbols
from rubberkey_ula.paging import SLOT

Script = Generator[int, None, None]  # applies inputs, and yields the frames to run in between
Listing = tuple[str, str | None]  # a path or a bundled name, and the dialect
MET, TIMEOUT = "met", "timeout"  # how a wait can end
LOAD_TIMEOUT = 90_000  # frames, which is half an hour
_REPLAY_ENDED = "replay"
_LOOKS_APART = 25  # frames, for a request for another disk; by the machine's count, however a run is cut
# What a copy of an engine has beside its machine, whether it is forked or pickled.
_COPIED = "options", "load_timeout", "symbols", "sources", "reports_seen", "font", "memory_shown_at"


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """A machine at one moment, for `Spectrum.restore`. It never changes, so it can be used again."""

    checkpoint: Checkpoint
    listing: Listing | None
    reports_seen: int
    memory_shown_at: int | None


class Engine:
    """Runs a machine, applies and logs its inputs, and keeps what outlasts a load, such as labels."""

    every_load_hooks: ClassVar[list[Callable[[Engine], None]]] = []  # for all engines in the process
    symbols = Symbols()
    options = MachineOptions()  # as the user has named them; they hold for every load
    load_timeout = LOAD_TIMEOUT
    alarm: tuple[int, Callable[[], None]] | None = None  # a clock, and what to do then
    _stops_with_replay = False
    font: Any = None  # in which the screen is read; see ocr/screen_text.py
    memory_shown_at: int | None = None  # the clock at the last wait, poke or load

    def __init__(self, machine: Machine) -> None:
        self.machine, self.driver = machine, Driver(machine)
        self.sources: frozenset[Path] = frozenset()  # the files that tapes have come from
        self.listing: Listing | None = None  # the one last loaded
        self.reports_seen = 0  # a wait fails only on a report that is newer
        self.frame_hooks: list[Callable[[], None]] = []
        self.load_hooks: list[Callable[[], None]] = []  # after a reset too
        self.history = History()
        self.is_replica = False  # it only follows another engine's history, and never changes that
        # Presses and typing that a breakpoint has cut short go on when the machine does.
        self._scripts: deque[Script] = deque()
        self._script_frame = 0  # at which the first of them acts next

    def require_rest(self) -> None:
        """Refuse to go on in the middle of a run. Only a bare Z80 calls a user's code there."""

    # Time

    def run_until(self, clock: int, with_scripts: bool = True) -> Stop | None:
        """Run to `clock`. Return a `Stop` if the driver ended the run sooner."""
        machine = self.machine
        while True:
            ula, length = machine.ula, machine.frame_length  # a recording may bring another model
            frame, limit = ula.frame, clock
            leapt = machine.core.playback.leapt if machine.rzx else 0
            if self.frame_hooks:
                limit = min(clock, (frame + 1) * length)
            elif self._scripts and with_scripts:
                limit = min(clock, max(self._script_frame, frame + 1) * length)
            if machine.disk_box:
                limit = min(limit, (frame - frame % _LOOKS_APART + _LOOKS_APART) * length)
            if self.alarm:
                limit = min(limit, self.alarm[0])
            if self.history.budget:
                stop = self._follow(self.history.segment, limit)
            else:
                stop = self._drive(limit) if machine.rzx else self.driver.run(limit)
            if machine.rzx and (leap := machine.core.playback.leapt - leapt):  # in which no time has passed
                frame += leap
                gap = 0 if self.is_replica else leap * machine.frame_length
                clock, self.alarm = clock + gap, self.alarm and (self.alarm[0] + gap, self.alarm[1])
            now = machine.clock
            machine.due = now if stop or now < clock else clock
            if machine.ula.frame != frame:
                self._end_frame(with_scripts)
            if self.alarm and now >= self.alarm[0]:
                ring, self.alarm = self.alarm[1], None
                ring()
            if stop or now >= clock:
                return stop

    def run_frames(self, count: int) -> Stop | None:
        return self.run_until((self.machine.ula.frame + count) * self.machine.frame_length) if count else None

    @property
    def only_runs(self) -> bool:
        """Whether a run needs nothing of the engine, so that `Machine.running` may stand for it."""
        machine = self.machine
        has_sides = machine.disk_box or (machine.cassette and machine.cassette.left)
        return not (machine.rzx or has_sides or self._is_watched)

    @property
    def _is_watched(self) -> bool:
        has_work = self.frame_hooks or self._scripts or self.history.budget or self.alarm
        return bool(has_work) or type(self.driver) is not Driver

    @property
    def shows_memory(self) -> bool:
        """Whether a picture shows the screen's memory as it is now. A run ends that by moving the clock."""
        return self.memory_shown_at == self.machine.clock

    def show_memory(self) -> None:
        self.memory_shown_at = self.machine.clock

    def wait(self, look: Callable[[], int], timeout: int) -> Stop:
        """Run until `look` gives 0, which ends the wait as MET. Else it gives the frames to run next."""
        self.show_memory()
        while (frames := look()) and timeout > 0:
            stop = self.run_frames(min(frames, timeout))
            self.show_memory()
            if stop:
                return stop
            timeout -= frames
        return Stop(TIMEOUT if frames else MET, self.machine.core.pc)

    def run_replay(self, frames: int = UNBOUNDED) -> Stop | None:
        """As `run_frames`, but no further than the end of the recording that is being followed."""
        if frames == UNBOUNDED and self.machine.rzx and not self._is_watched:
            replay.finish_unseen(self.machine)
        self._stops_with_replay = True
        try:
            stop = self.run_frames(frames) if replay.is_following(self.machine) else None
        finally:
            self._stops_with_replay = False
        return None if stop and stop.reason == _REPLAY_ENDED else stop

    def _drive(self, clock: int) -> Stop | None:
        machine = self.machine
        if not (machine.rzx and replay.is_following(machine)):
            return self.driver.run(clock)
        if machine.clock < clock:
            replay.feed(machine)
        stop = self.driver.run(clock)
        if replay.is_lost(machine):
            try:
                if not self.is_replica:
                    raise replay.lost_step(machine)
            finally:
                replay.abandon(machine)
        replay.resolve_doubt(machine)
        replay.end_if_complete(machine, clock)
        if self._stops_with_replay and not (stop or replay.is_following(machine)):
            return Stop(_REPLAY_ENDED, machine.core.pc)
        return stop

    def _change_disk(self, before_key: bool) -> None:
        if self.machine.disk_box and not self.is_replica:
            from rubberkey.engine import disk_changing

            if change := disk_changing.look(self.machine, self.font, before_key):
                self.apply(change)

    def _end_frame(self, with_scripts: bool) -> None:
        if self.machine.disk_box and self.machine.ula.frame % _LOOKS_APART == 0:
            self._change_disk(before_key=False)
        for hook in self.frame_hooks[:]:
            hook()
        if self._scripts and with_scripts:
            self._advance_scripts()

    def translate(self, frames: int) -> None:
        """Compile the code that a copy runs in so many frames. The machine itself stays where it is."""

        def run_a_copy(enter: Callable[[int], int]) -> None:
            twin = self.bare_fork()
            twin.driver.enter = enter
            twin.run_frames(frames)

        self.machine.translator = self.machine.translator.translate(run_a_copy)

    # Inputs

    @guard_method("machine")
    def apply(self, given: Input) -> None:
        machine = self.machine
        self.branch()
        clock, frame = machine.clock, machine.ula.frame
        if isinstance(given, Nmi):
            self.driver.nmi(stoppable=False)
        else:
            given.apply(machine)
        if isinstance(given, Poke):
            self.show_memory()
        if (self.history.budget or self.history.places) and not self.is_replica:
            self.history.append(machine, entry := Entry(clock, given))
            self._count(entry)
        if machine.ula.frame != frame:
            self._end_frame(with_scripts=False)

    def _count(self, entry: Entry) -> None:
        if self.history.test_place and not self.is_replica:
            self.history.bound_test_place(self.machine, entry.clock, not isinstance(entry.input, SeenAtPorts))

    def set_keys(self, down: int = 0, up: int = 0) -> None:
        held = keys.held(self.machine.ula)
        if down & ~held:
            self._change_disk(before_key=True)
        if held & ~up | down != held:
            self.apply(Keys(down, up))

    def write(self, address: int, data: bytes) -> None:
        """Write to memory as the CPU would, so whatever falls on ROM is dropped."""
        while data:
            location, size = self.machine.locate(address & 0xFFFF), SLOT - address % SLOT
            if not location.in_rom:
                self.apply(Poke(location, data[:size]))
            address, data = address + size, data[size:]

    # Scripts

    @property
    def is_performing(self) -> bool:
        return bool(self._scripts)

    def begin(self, script: Script) -> None:
        """Queue a script. It goes on whenever the machine does, after any that came before it."""
        self.branch()
        self._change_disk(before_key=True)  # typing may go round the keyboard
        if not self._scripts:
            self._script_frame = self.machine.ula.frame
        self._scripts.append(script)
        self._advance_scripts()

    def perform(self, script: Script) -> Stop | None:
        """Run a script to its end."""
        try:
            self.begin(script)
            while self._scripts:
                if stop := self.run_until(self._script_frame * self.machine.frame_length):
                    return stop
        except BaseException:
            self.drop_scripts()
            raise
        return None

    def drop_scripts(self) -> None:
        while self._scripts:
            self._scripts.popleft().close()

    def _advance_scripts(self) -> None:
        while self._scripts and self.machine.ula.frame >= self._script_frame:
            frames = next(self._scripts[0], None)
            if frames is None:
                self._scripts.popleft()
            self._script_frame = self.machine.ula.frame + (frames or 0)

    # History

    def keep_history(self, budget: int) -> None:
        """Keep up to `budget` bytes of history. With 0, keep none."""
        if not budget:
            self.branch()
        self.history.set_budget(self.machine, budget)

    def branch(self) -> None:
        """Forget the history after this moment, since a new input changes it."""
        past = self.history
        if past.budget and not self.is_replica and past.segment.branch(self.machine.clock, past.position):
            self.drop_scripts()

    def _follow(self, segment: Segment, clock: int) -> Stop | None:
        """Run towards `clock`, as far as the next entry or checkpoint, applying the logged inputs again."""
        machine, entry = self.machine, self._apply_due(segment)
        if machine.clock >= clock:
            return None
        if machine.clock >= segment.next_mark_at and not self.is_replica:
            self.history.keep_up(machine)
        if entry and entry.clock <= machine.clock:
            self.history.position += 1
            stop = self.driver.nmi(stoppable=True)
            self._count(entry)
        else:
            limit = min(clock, entry.clock) if entry else clock
            stop = self._drive(limit if self.is_replica else min(limit, segment.next_mark_at))
        if segment is self.history.segment:
            self._apply_due(segment)
        return stop and Stop(stop.reason, machine.core.pc, stop.hit)

    def _apply_due(self, segment: Segment) -> Entry | None:
        """Apply the inputs that are due, and give the next. An NMI waits until the machine is to go on."""
        while (entry := segment.entry(self.history.position)) and entry.clock <= self.machine.clock:
            if isinstance(entry.input, Nmi):
                break
            self.history.position += 1
            entry.input.apply(self.machine)
            self._count(entry)
        return entry

    def replica(self, segment: Segment) -> Engine:
        """A copy that can be put at any moment of a segment, and leaves this engine as it is."""
        twin = self.bare_fork()
        twin.history, twin.is_replica = History(segment, self.history.position, self.history.budget), True
        return twin

    def go_to_mark(self, mark: Mark) -> None:
        self.machine.restore(mark.checkpoint)
        self.history.position = mark.position

    def seek(self, clock: int) -> None:
        self.go_to_mark(mark := self.history.segment.mark_before(clock))
        length = self.machine.frame_length
        if clock - mark.clock > 2 * SPACING * length:  # thinned, and likely to be visited again
            self.run_until((clock // length - SPACING) * length)
            self.history.segment.add_mark(Mark.of(self.machine, self.history.position))
        self.run_until(clock)

    def catch_up_with(self, replica: Engine) -> None:
        """Go to where a replica is. What came after stays, to be replayed, until something new is done."""
        replica.run_until(replica.machine.clock)  # for the inputs that are due there
        self.history.move_to(self.machine, replica.machine.checkpoint(), replica.history)
        self.reports_seen = self.machine.core.reports

    def now(self) -> Moment:
        return Moment(self.history.segment, self.machine.clock)

    def return_to(self, moment: Moment) -> None:
        """Rewind for good, even back over a reset or load."""
        self.drop_scripts()
        replica = self.replica(moment.segment)
        replica.seek(moment.clock)
        self.catch_up_with(replica)
        self.branch()

    # Other states and copies

    def restart(self, checkpoint: Checkpoint, listing: Listing | None) -> None:
        """Become another machine, in place, as after a reset or load. The history starts anew."""
        self.drop_scripts()
        self.history.begin_segment(self.machine, checkpoint)
        self.listing, self.reports_seen = listing, 0
        self.show_memory()
        for hook in self.load_hooks:
            hook()
        for general in self.every_load_hooks:
            general(self)

    def checkpoint(self) -> State:
        return State(self.machine.checkpoint(), self.listing, self.reports_seen, self.memory_shown_at)

    def restore(self, state: State) -> None:
        if not isinstance(state, State):
            raise UsageError(f"restore takes what checkpoint() gave, not {type(state).__name__}")
        if bool(state.checkpoint.values["board"].rom) != bool(self.machine.board.rom):
            raise UsageError("a Spectrum and a bare Z80 cannot take each other's checkpoints")
        self.restart(state.checkpoint, state.listing)
        self.reports_seen, self.memory_shown_at = state.reports_seen, state.memory_shown_at

    def bare_fork(self) -> Engine:
        """A copy with the plain driver, and no hooks or history."""
        twin = type(self)(self.machine.fork())
        vars(twin).update({name: getattr(self, name) for name in _COPIED}, listing=self.listing)
        return twin

    def fork(self) -> Engine:
        twin = self.bare_fork()
        twin.history = self.history.fork()
        self.driver.equip_fork(twin)
        return twin

    @guard_method("machine")
    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("machine", *_COPIED)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Engine.__init__(self, state["machine"])
        vars(self).update(state)

    def refuse_to_overwrite(self, path: opening.Target) -> None:
        writing.refuse_input(path, self.sources)
