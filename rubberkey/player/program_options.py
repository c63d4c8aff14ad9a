"""Each program's model, add-ons and loader: as the player chose, or else as the chooser finds best."""

from dataclasses import replace
from typing import Any

from rubberkey import loader
from rubberkey.compiler.native import native
from rubberkey.core.renderer import Renderer
from rubberkey.engine import boot
from rubberkey.errors import Error
from rubberkey.loader import Choice, LoadOptions
from rubberkey.machine import output
from rubberkey.machine.options import MachineOptions
from rubberkey.player import setting_labels, unclaimed
from rubberkey.player.host import Waiting
from rubberkey.player.notices import Notices
from rubberkey.player.program import Playable
from rubberkey_ula.models import DEFAULT_MODEL, MODELS

_FIRST_TIME = "The first start of each model compiles it, which takes up to a minute."
_ALLOWED: dict[str, Any] = {"model": MODELS} | {
    name: row.labels for name, row in setting_labels.MACHINE.items()
}
_FREE, _USUAL = MachineOptions(), LoadOptions()

Named = dict[str, Any]  # the model, the loader and add-ons, as program.json has them


class ProgramOptions:
    """Chooses each program's machine. The command line's options hold until the player changes them."""

    def __init__(
        self, waiter: Waiting, notices: Notices, given: MachineOptions = _FREE, options: LoadOptions = _USUAL
    ) -> None:
        self._waiter, self._notices = waiter, notices
        self._options = replace(options, richer=True, starts=True, checks_listing=False, keeps_failure=True)
        self._rom, self._rom_model = given.rom, given.model or DEFAULT_MODEL
        named = {"model": self._rom_model if given.rom else given.model, "loader": options.loader}
        self._given = {name: value for name, value in named.items() if value} | given.add_ons

    def named_for(self, program: Playable) -> Named:
        stored = program.store.choices if program.is_adaptable else {}
        remembered = {name: value for name, value in stored.items() if value in [*_ALLOWED.get(name, ())]}
        return remembered | ({} if program.is_own_save else self._given)

    def options(self, named: Named) -> tuple[MachineOptions, LoadOptions]:
        machine = {name: value for name, value in named.items() if name != "loader"}
        rom = self._rom if named.get("model") == self._rom_model else None
        return MachineOptions(rom=rom, **machine), replace(self._options, loader=named.get("loader"))

    def ready(self, program: Playable) -> Playable:
        """The program with its choice made, and the machine for it compiled."""
        named = self.named_for(program)
        try:
            return self._chosen(program, named)
        except Error as error:
            if named.items() <= self._given.items():
                raise
            program = self._chosen(program, self._given)  # a ROM may have gone since
            self._notices.trouble(f"Not as you chose: {error}")
            return program

    def with_change(self, program: Playable, changes: Named) -> Playable:
        """The program as it would start with those changes. Raises if it cannot, and stores nothing."""
        return self._chosen(program, self.named_for(program) | changes)

    def remember(self, program: Playable, changes: Named) -> None:
        self._given = {name: value for name, value in self._given.items() if name not in changes}
        program.store.keep(**changes)

    def _chosen(self, program: Playable, named: Named) -> Playable:
        self._waiter.wait(lambda: native(Renderer), "Compiling the Spectrum", _FIRST_TIME)
        choice = self._waiter.wait(lambda: self._choose(program, named), "Starting", _FIRST_TIME)
        return program._replace(choice=choice)

    def _choose(self, program: Playable, named: Named) -> Choice:
        unclaimed.claim_own(program)
        choice = loader.choose(program.opened, *self.options(named))
        output.picture(boot.switch_on(choice.board).machine.core)  # which compiles what both need
        return choice
