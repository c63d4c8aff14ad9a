"""Controls the playback of an RZX recording: seeking, taking over, and pausing at its end."""

from bisect import bisect_right, insort

from rubberkey.engine import replay
from rubberkey.engine.engine import Engine
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey.machine.replay_source import ReplaySource
from rubberkey.player.host import Waiting
from rubberkey.player.runner import Runner
from rubberkey.player.session import Session

_MOST_STOPS, _LEAST_APART = 200, 250  # checkpoints that are kept for seeking, and the frames between them


class ReplayControl:
    def __init__(self, session: Session, runner: Runner, waiter: Waiting) -> None:
        self._session, self._runner, self._waiter = session, runner, waiter
        self._replay, self._was_following = session.zx.replay, False
        self._seen: object = None  # the recording at the last turn
        self._recording: object = None  # the one that the stops are in
        self._stops: list[tuple[int, Checkpoint]] = []
        self._ended_at: int | None = None  # the clock, for as long as the machine has not gone on

    @property
    def is_watching(self) -> bool:
        """Whether a recording has the keys, so that the player's own work the seek bar."""
        return not self._replay.finished or self._ended_at == self._session.machine.clock

    def keep_up(self) -> None:
        """Pause if the recording has just ended. Call after the machine has had its turn."""
        source = self._session.machine.rzx
        is_new = bool(
            source and source.recording is not self._seen
        )  # it may have ended within its first turn
        was_following, self._was_following = self._was_following or is_new, not self._replay.finished
        self._seen = source and source.recording
        if self._was_following:
            self._session.wants_tape = False  # what a loader hears is in the recording
        elif was_following and source and not self._runner.is_rewinding:
            self._runner.is_paused, self._runner.is_fast_forwarding = True, False
            self._ended_at = self._session.machine.clock
            if self._replay.frame == self._replay.frames:
                self._session.notices.say("The recording has ended. Enter plays on from here")

    def take_over(self) -> None:
        self._replay.stop()
        self._was_following, self._ended_at, self._runner.is_paused = False, None, False
        self._session.notices.say("You have the keys. Hold F6 to go back")

    def skip(self, frames: int) -> None:
        self.seek(self._replay.frame + frames)

    def seek(self, frame: int) -> None:
        """Go to a frame of the recording. That can be rewound, like a load."""
        source = self._session.machine.rzx
        if source is None:
            return
        frame = max(0, min(frame, source.recording.frames))
        here = self._session.machine.checkpoint(), self._replay.frame, not self._replay.finished
        there = self._waiter.wait(lambda: self._played_to(source, frame, *here), "Seeking", source.name)
        if self._ended_at == self._session.machine.clock:
            self._runner.is_paused = False
        self._session.become(there)
        self._was_following, self._ended_at = True, None

    def _played_to(
        self, source: ReplaySource, frame: int, here: Checkpoint, now: int, is_following: bool
    ) -> Checkpoint:
        if source.recording is not self._recording:
            self._recording, self._stops = source.recording, [(0, replay.at_start(source).checkpoint())]
        stops, apart = self._stops, max(_LEAST_APART, source.recording.frames // _MOST_STOPS)
        last, checkpoint = stops[bisect_right(stops, frame, key=lambda stop: stop[0]) - 1]
        goes_on = is_following and last < now <= frame  # from a machine that cheats may have changed
        spare = Engine(machine := Machine.at(here if goes_on else checkpoint))
        while (left := frame - machine.core.playback.frame) > 0 and replay.is_following(machine):
            spare.run_replay(min(left, apart))
            if not goes_on and machine.core.playback.frame >= last + apart and replay.is_following(machine):
                last = machine.core.playback.frame
                insort(stops, (last, machine.checkpoint()), key=lambda stop: stop[0])
        return machine.checkpoint()
