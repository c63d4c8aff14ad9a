"""`zx.replay`: the RZX input recording that was last loaded."""

from rubberkey.api.handle import View
from rubberkey.engine import replay
from rubberkey.engine.inputs import StopReplay
from rubberkey.engine.stop import Stop
from rubberkey.errors import UsageError
from rubberkey.machine.thread_guard import guard_class


@guard_class("_machine", but=("frame", "frames", "finished"))
class Replay(View):
    """The .rzx that was loaded. Every way of running follows it, and raises `Error` if it loses step."""

    def __repr__(self) -> str:
        return f"<Replay at frame {self.frame} of {self.frames}>" if self._machine.rzx else "<no replay>"

    @property
    def frame(self) -> int:
        """How many of its frames have been played."""
        return int(self._machine.core.playback.frame)

    @property
    def frames(self) -> int:
        """How many frames it has; 0 if there is no recording."""
        return rzx.recording.frames if (rzx := self._machine.rzx) else 0

    @property
    def finished(self) -> bool:
        """Whether the machine runs by itself: the recording has ended, was stopped or has lost step."""
        return not replay.is_following(self._machine)

    def finish(self) -> Stop | None:
        """Run to the end of the recording.

        Returns:
            None, or a `Stop` if a breakpoint has cut it short.

        Raises:
            Error: No recording is loaded, or the machine has lost step with it.
        """
        if not self._machine.rzx:
            raise UsageError("there is no recording to finish: load an .rzx first")
        stop = self._engine.run_replay()
        self._engine.reports_seen = self._machine.core.reports
        return stop

    def stop(self) -> None:
        """Take over from here: the keys and the tape work again."""
        if not self.finished:
            self._engine.apply(StopReplay())
