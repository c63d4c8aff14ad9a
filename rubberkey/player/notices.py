"""The short message at the foot of the window. Standard error gets a copy, where paths can be picked up."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from rubberkey.errors import Error
from rubberkey.terminal import complain
from rubberkey_media.messages import printable

_SECONDS, _SECONDS_A_SIGN, _SECONDS_FOR_TROUBLE = 1.5, 0.05, 3.0


class Notice(NamedTuple):
    text: str
    is_trouble: bool


class Notices:
    def __init__(self) -> None:
        self._shown: dict[bool, tuple[Notice, float]] = {}  # good news does not push bad news away

    def hint(self, text: object, is_trouble: bool = False) -> None:
        """Show a notice in the window only."""
        notice = Notice(printable(str(text)), is_trouble)
        seconds = _SECONDS + _SECONDS_A_SIGN * len(notice.text) + _SECONDS_FOR_TROUBLE * is_trouble
        self._shown[is_trouble] = notice, time.monotonic() + seconds

    def say(self, text: object, is_trouble: bool = False) -> None:
        self.hint(text, is_trouble)
        with suppress(OSError):  # the terminal may have gone
            complain(text)

    def trouble(self, text: object) -> None:
        self.say(text, is_trouble=True)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show an `Error` as a notice, so that the game goes on."""
        try:
            yield
        except Error as error:
            self.trouble(error)

    def forget_trouble(self) -> None:
        self._shown.pop(True, None)

    @property
    def current(self) -> tuple[Notice, ...]:
        now = time.monotonic()
        return tuple(notice for notice, until in [*self._shown.values()] if until > now)
