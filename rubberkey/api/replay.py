"""`zx.replay`: the input recording that was last loaded."""

from rubberkey.engine import replay
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import StopReplay
from rubberkey.engine.stop import Stop
from rubberkey.errors import UsageError
from rubberkey.machine.thread_guard import all_in_turn


@all_in_turn("_machine", but=("frame", "frames", "finished"))
class Replay:
    """After an .rzx is loaded, every way of running follows it. A run that loses step raises `Error`."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._machine = engine, engine.machine

    def __repr__(self) -> str:
        return f"<Replay at frame {self.frame} of {self.frames}>" if self._machine.reel else "<no replay>"

    @property
    def frame(self) -> int:
        """How many of its frames have been played."""
        return int(self._machine.core.cue.frame)

    @property
    def frames(self) -> int:
        """How many it has; 0 if there is no recording."""
        return reel.recording.frames if (reel := self._machine.reel) else 0

    @property
    def finished(self) -> bool:
        """Whether the machine runs by itself: the recording has ended, was stopped or has lost step."""
        return not replay.is_following(self._machine)

    def finish(self) -> Stop | None:
        """Run to its end. Gives a Stop only if a breakpoint has cut that short."""
        if not self._machine.reel:
            raise UsageError("there is no recording to finish: load an .rzx first")
        stop = self._engine.run_replay()
        self._engine.reports_seen = self._machine.core.reports
        return stop

    def stop(self) -> None:
        """Take over from here: the keys and the tape work again."""
        if not self.finished:
            self._engine.apply(StopReplay())
