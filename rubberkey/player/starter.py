"""Decides how each program starts: as the player has chosen, and otherwise as the chooser finds best."""

from typing import Any

from rubberkey.arguments import UNBOUNDED
from rubberkey.compiler.native import native
from rubberkey.engine import choosing, loading
from rubberkey.engine.choosing import Choice, Wishes
from rubberkey.errors import Error, blaming
from rubberkey.machine import output
from rubberkey.machine.compiled.renderer import Renderer
from rubberkey.player import choices
from rubberkey.player.host import Waiting
from rubberkey.player.notices import Notices
from rubberkey.player.program import Playable
from rubberkey_ula.models import DEFAULT_MODEL, MODELS

_FIRST_TIME = "The first start of each model compiles it, which takes up to a minute."
_ALLOWED: dict[str, Any] = {"model": MODELS} | {name: names for name, (_, names) in choices.MACHINE.items()}
_FREE = Wishes()


class Starter:
    def __init__(
        self, waiter: Waiting, notices: Notices, given: Wishes = _FREE, limit: int = UNBOUNDED
    ) -> None:
        """What is `given` holds for every program, until the player chooses otherwise."""
        self._waiter, self._notices, self.limit = waiter, notices, limit
        self._rom, self._rom_model = given.rom, given.model or DEFAULT_MODEL
        given = given._replace(rom=None, model=self._rom_model if given.rom else given.model)
        self._given = {
            name: value for name, value in given._asdict().items() if value != getattr(_FREE, name)
        }

    def wishes_for(self, program: Playable) -> Wishes:
        return _FREE._replace(**self._remembered(program) | self._given)

    def _remembered(self, program: Playable) -> dict[str, Any]:
        stored = program.locker.choices if program.is_adaptable else {}
        return {name: value for name, value in stored.items() if value in [*_ALLOWED.get(name, ())]}

    def ready(self, program: Playable) -> Playable:
        """With its choice made, and the machine for it compiled."""
        wishes, given = self.wishes_for(program), _FREE._replace(**self._given)
        try:
            return self._chosen(program, wishes)
        except Error as error:
            if wishes == given:
                raise
            program = self._chosen(program, given)  # a ROM may have gone since
            self._notices.trouble(f"Not as you chose: {error}")
            return program

    def with_change(self, program: Playable, changes: dict[str, Any]) -> Playable:
        """Raises if that cannot be, and remembers nothing yet."""
        return self._chosen(program, self.wishes_for(program)._replace(**changes))

    def remember(self, program: Playable, changes: dict[str, Any]) -> None:
        self._given = {name: value for name, value in self._given.items() if name not in changes}
        program.locker.keep(**changes)

    def _chosen(self, program: Playable, wishes: Wishes) -> Playable:
        wishes = wishes._replace(rom=self._rom if wishes.model == self._rom_model else None)
        self._waiter.wait(lambda: native(Renderer), "Compiling the Spectrum", _FIRST_TIME)
        choice = self._waiter.wait(lambda: self._choose(program, wishes), "Starting", _FIRST_TIME)
        return program._replace(choice=choice)

    def _choose(self, program: Playable, wishes: Wishes) -> Choice:
        with blaming("the ROM"):
            opened = program.opened
            choice = choosing.choose(opened, wishes, self.limit) if opened else choosing.for_basic(wishes)
        output.picture(loading.switch_on(choice.board).machine.core)  # which compiles what both need
        return choice
