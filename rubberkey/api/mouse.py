"""`zx.mouse`: the Kempston mouse."""

import operator

from rubberkey.api.handle import View
from rubberkey.engine.inputs import MoveMouse
from rubberkey.errors import Error, UsageError
from rubberkey.machine.thread_guard import guard_class
from rubberkey_ula.devices.mouse import BUTTONS


def _bit(button: str) -> int:
    if not isinstance(button, str) or button.lower() not in BUTTONS:
        raise UsageError(f'the button must be "left" or "right", not {button!r}')
    return BUTTONS[button.lower()]


@guard_class("_machine")
class Mouse(View):
    """The Kempston mouse. Each call takes no time, and raises `Error` if no mouse is fitted."""

    def move(self, dx: int, dy: int) -> None:
        """Move so many steps right and down. The counters wrap, so run a frame at least every 127 steps.

        Args:
            dx: Steps to the right, or to the left if negative.
            dy: Steps down the screen, or up if negative.

        Raises:
            Error: No mouse is fitted, or the steps are not whole numbers.
        """
        try:
            self._apply(MoveMouse(operator.index(dx), operator.index(dy)))
        except TypeError:
            raise UsageError(f"the mouse moves by whole numbers, not {dx!r} and {dy!r}") from None

    def hold(self, button: str = "left") -> None:
        """Put down a button.

        Args:
            button: "left" or "right".
        """
        self._apply(MoveMouse(down=_bit(button)))

    def release(self, button: str | None = None) -> None:
        """Let go of a button.

        Args:
            button: "left" or "right", or None for both.
        """
        self._apply(MoveMouse(up=sum(BUTTONS.values()) if button is None else _bit(button)))

    def _apply(self, given: MoveMouse) -> None:
        if not self._machine.board.setting("mouse"):
            raise Error("no mouse is fitted; mouse=True fits one")
        self._engine.apply(given)
