"""Frame pacing: when each frame is due, so that the machine runs in real time."""

_MOST_OWED = 0.25  # seconds; after a longer hold-up the game goes on from there, and does not race
_STEERING, _MOST_STEERED = 0.25, 0.5  # of the sound's surplus each frame, and of a frame


class Pacer:
    """Times frames by the host's clock, nudged by the sound device's. The display has no say."""

    def __init__(self) -> None:
        self.due = float("-inf")

    def is_due(self, now: float) -> bool:
        if now - self.due > _MOST_OWED:
            self.due = now
        return now >= self.due

    def advance(self, period: float, now: float, surplus: float | None = None) -> None:
        if surplus is not None:
            nudge = (surplus + now - self.due) * _STEERING  # as it stood when the frame was due
            period += max(-period * _MOST_STEERED, min(nudge, period * _MOST_STEERED))
        self.due += period
