"""The player's progress: the offer to resume a program, and saving everything when the window closes."""

import time

from rubberkey.player import folders, program_store
from rubberkey.player.program_store import Saved
from rubberkey.player.session import Session

UNSAVED_VIEW = "unsaved"
_OFFER_SECONDS = 20


class Progress:
    """Offers a program's resume point, and saves all that is due at closing."""

    def __init__(self, session: Session) -> None:
        self._session, self._notices = session, session.notices
        self._offer: tuple[object, Saved | None, float] = None, None, 0.0
        self._left_at: object = None  # so that trying again makes no second resume point
        self.problems: list[str] = []  # what the last try at closing could not write
        self.is_over = False  # the window is to close

    def make_offer(self) -> None:
        program = self._session.program
        self._offer = program, program.store.saved(program_store.RESUME), time.monotonic() + _OFFER_SECONDS

    @property
    def offer(self) -> Saved | None:
        """Where the player left the program that has just been opened, until they play it afresh."""
        program, saved, until = self._offer
        stands = program is self._session.program and not self._session.is_played
        return saved if stands and time.monotonic() < until else None

    def save_all(self) -> None:
        """Writes all that is due, and is over if that went well. One failure does not stop the rest."""
        session, writes = self._session, self._session.writes
        before = dict(writes.failures)
        writes.retry()
        if (place := (session.program.store, session.machine.clock)) != self._left_at:
            self._left_at = place
            session.keep_place()
        with self._notices.catching():
            session.stop_recording()
        failures = writes.failures.items()
        self.problems = [text for key, text in failures if key in writes.waiting or key not in before]
        self.is_over = not self.problems

    def report_at_exit(self) -> None:
        """Tell the terminal how to resume, and what was not saved."""
        session = self._session
        if not session.writes.waiting and (saved := session.program.store.saved(program_store.RESUME)):
            self._notices.say(f"--resume carries on from {folders.shown(saved.path)}")
        for failure in session.writes.failures.values():
            self._notices.trouble(f"Not saved. {failure}")
