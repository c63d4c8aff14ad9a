"""The errors and warnings of the BASIC listing that was opened or pasted, for the window to show."""

from rubberkey.basic.listing_check import warn_of_faults
from rubberkey.player.session import Session
from rubberkey_media.listing.findings import Finding

VIEW = "faults"


class ListingFaults:
    def __init__(self, session: Session) -> None:
        self._session, self._notices = session, session.notices
        self.title = ""
        self.findings: list[Finding] = []
        self._is_new = False
        self._opened: object = None
        self._model: object = None

    def take(self, title: str, findings: list[Finding]) -> None:
        self.title, self.findings, self._is_new = title, findings, True

    def view_after(self, view: str | None) -> str | None:
        """Checks any program that has just been opened, or put on another model. Gives the view to show."""
        program, board = self._session.program, self._session.machine.board
        if program.opened is not self._opened or board.model is not self._model:
            self._opened, self._model = program.opened, board.model
            self.take(program.title, warn_of_faults(program.opened, board) if program.opened else [])
        is_new, self._is_new = self._is_new, False
        if not is_new:
            return view
        if len(self.findings) > 1 or any(finding.is_error for finding in self.findings):
            self._notices.forget_trouble()
            return VIEW
        for finding in self.findings:
            self._notices.hint(f"warning: {self.title}: {finding}", is_trouble=True)
        return None if view == VIEW else view
