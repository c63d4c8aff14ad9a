"""The bundled games as environments: a step for each decision, and rewards from BASIC's variables."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.arguments import whole_number
from rubberkey.core.traps import PPC
from rubberkey.gym.env import SpectrumEnv
from rubberkey.gym.vector_env import SpectrumVectorEnv

Arguments = dict[str, Any]

_KSTATE, _LAST_K = 0x5C00, 0x5C08
_PRESS = 2  # frames; the ROM scans the keyboard at each interrupt
_B_JACK_RESULTS = 270, 810  # the lines that play a tune after a hand
_B_JACK_CASH = 50
_LONGEST_TWENTY_ONE = 50  # steps; a move past 21 is refused, and could be tried for ever


def _awaits_key(line: int, zx: Spectrum) -> bool:
    """Whether it waits in that line for a key, and the ROM would take the last one as new."""
    machine = engine_of(zx).machine
    peek = machine.core.peek
    return machine.word(PPC) == line and not peek(_LAST_K) and peek(_KSTATE) & peek(_KSTATE + 4) > 0x7F


def _at_prompt(name: str, keys: str = "") -> tuple[Spectrum, Callable[[Spectrum], bool]]:
    """A game at its prompt after those keys, and the test for its next prompt."""
    zx = Spectrum()
    zx.load(name)
    line = next(row for row in zx.basic.listing.splitlines() if f"PEEK {_LAST_K}" in row)
    awaits_key = partial(_awaits_key, int(line.split()[0]))
    zx.wait_for(awaits_key)
    for key in keys:
        _answer(zx, key, awaits_key)
    return zx, awaits_key


def _answer(zx: Spectrum, key: str, awaits_key: Callable[[Spectrum], bool]) -> None:
    zx.press(key, _PRESS)
    zx.wait_for(awaits_key)


def _b_jack() -> Arguments:
    zx, awaits_key = _at_prompt("b-jack")

    def is_over(zx: Spectrum) -> bool:
        return zx.basic.line in _B_JACK_RESULTS

    return {
        "source": zx,
        "actions": ["s", "t"],
        "on_reset": lambda zx: _answer(zx, "d", awaits_key),
        "until": lambda zx: awaits_key(zx) or is_over(zx),
        "reward": lambda zx: zx.basic.variables["cash"] - _B_JACK_CASH if is_over(zx) else 0,
        "done": is_over,
        "info": lambda zx: {"total": zx.basic.variables["total"]},
    }


def _blackjack() -> Arguments:
    zx, awaits_key = _at_prompt("blackjack")

    def is_over(zx: Spectrum) -> bool:
        return zx.basic.variables["m$"].startswith("D-")

    def deal(zx: Spectrum) -> None:
        while is_over(zx):  # a natural leaves nothing to decide
            _answer(zx, "d", awaits_key)

    def hands(zx: Spectrum) -> dict[str, int]:
        variables = zx.basic.variables
        dealer, total = variables["t()"]
        return {"total": total, "dealer": dealer, "is_soft": total != variables["p()"][1]}

    return {
        "source": zx,
        "actions": ["s", "t"],
        "on_reset": deal,
        "until": awaits_key,
        "reward": lambda zx: zx.basic.variables["won"] if is_over(zx) else 0,
        "done": is_over,
        "info": hands,
    }


def _twenty_one(level: int) -> Arguments:
    zx, awaits_key = _at_prompt("twenty-one", f"{whole_number('the level', level, 3, lowest=1)}y")

    def lead(zx: Spectrum) -> int:
        player, computer = zx.basic.variables["w()"]
        return player - computer

    return {
        "source": zx,
        "actions": ["1", "2", "3"],
        "until": awaits_key,
        "score": lead,
        "done": lambda zx: zx.basic.variables["total"] == 21,
        "info": lambda zx: {"total": zx.basic.variables["total"]},
    }


def _arguments(game: str, given: Arguments) -> Arguments:
    if game == "twenty-one":
        own = _twenty_one(given.pop("level", 3))
    else:
        own = _b_jack() if game == "b-jack" else _blackjack()
    return own | {"frames": _PRESS} | given


class GameEnv(SpectrumEnv):
    """A bundled game. `gymnasium.make` reads the render modes off its entry point, so that is a class."""

    def __init__(self, game: str, **given: Any) -> None:
        super().__init__(**_arguments(game, given))
        self.metadata["render_fps"] = 1  # a step is a whole move


class GameVectorEnv(SpectrumVectorEnv):
    """Many copies of a bundled game. `gymnasium.make_vec` hands it the limit of steps, with -1 for none."""

    def __init__(self, game: str, max_episode_steps: int | None = None, **given: Any) -> None:
        limit = None if max_episode_steps == -1 else max_episode_steps
        super().__init__(**_arguments(game, given), max_episode_steps=limit)
        self.metadata["render_fps"] = 1


def register() -> None:
    for name, game in {"BJack": "b-jack", "Blackjack": "blackjack", "TwentyOne": "twenty-one"}.items():
        gymnasium.register(
            f"Rubberkey/{name}-v0",
            entry_point=f"{__name__}:GameEnv",
            vector_entry_point=f"{__name__}:GameVectorEnv",
            max_episode_steps=_LONGEST_TWENTY_ONE if game == "twenty-one" else None,
            kwargs={"game": game},
        )
