"""Picks the machine and the way of loading for any program, as someone who knows the Spectrum would.

Signs on the tape say what to try first. Each trial that has a fault suggests what to try next, and the
first with none wins; failing that, the one with the least harm. So a core is compiled only for a reason.
"""

from collections.abc import Iterator
from typing import NamedTuple

import rubberkey_roms as roms
from rubberkey import files
from rubberkey.arguments import UNBOUNDED, whole_number
from rubberkey.engine import loading, signs, trial
from rubberkey.engine.engine import Engine
from rubberkey.engine.loading import Procedure
from rubberkey.errors import UsageError, blaming
from rubberkey.machine import boards
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import DEFAULT_MODEL, MODELS, Board

_LONGEST_TRIAL = 90_000  # frames
_MOST_TRIALS, _MOST_COMMANDS = 16, 3
_PLEA = trial.Fault(10, "asks for another model")
_MENU_MODEL = "128k"
_PLAIN, _ASKED = "it needs no more", "as asked"


class Wishes(NamedTuple):
    """What the user has fixed. None leaves it to the chooser; a ROM fixes the model too."""

    model: str | None = None
    rom: roms.RomChoice = None
    issue: int = 3
    kempston: bool = True
    loader: str | None = None


class Choice(NamedTuple):
    board: Board
    procedure: Procedure | None  # None if it is no tape
    reason: str

    @property
    def how(self) -> str:
        """Such as `128K, Tape Loader, then RUN`."""
        model, procedure = self.board.model, self.procedure
        if procedure is None:
            return model.title
        plain = "Tape Loader" if model.has_menu else 'LOAD ""'
        loader = {"code": 'LOAD "" CODE', "usr0": "USR 0 mode"}.get(procedure.loader or "", plain)
        return ", then ".join([f"{model.title}, {loader}", *procedure.commands])

    def __str__(self) -> str:
        return f"{self.how}: {self.reason}"


def choose(opened: files.Opened, wishes: Wishes, limit: int = UNBOUNDED) -> Choice:
    """The same every time. No machine is touched; a tape is given `limit` frames in each trial."""
    loading.checked_loader(wishes.loader)
    if wishes.model is not None and str(wishes.model).lower() not in MODELS:
        raise UsageError(f"unknown model {wishes.model!r}: use {' or '.join(MODELS)}")
    value = opened.value
    with blaming(opened.name):
        if isinstance(value, Tape):
            return _Search(opened, value, wishes, min(limit, _LONGEST_TRIAL)).best()
        if isinstance(value, Snapshot):
            board = loading.board_for(value, _board(wishes, wishes.model or boards.host_for(value.model)))
            return Choice(board, None, "the snapshot names it")
        model = wishes.model or boards.host_for(getattr(value, "model", None) or DEFAULT_MODEL)
        board = _board(wishes, model)
        return Choice(
            board._replace(ulaplus=True) if getattr(value, "palette", b"") else board,
            None,
            "there is nothing to choose",
        )


def start(
    engine: Engine, opened: files.Opened, choice: Choice, fast: bool = True, limit: int = UNBOUNDED
) -> bool:
    """As `loading.load`. The engine keeps the chosen board."""
    return loading.load(engine, opened, fast, limit, choice.procedure or loading.BY_THE_BOOK, choice.board)


def started(opened: files.Opened, choice: Choice, fast: bool = True, limit: int = UNBOUNDED) -> Engine:
    """A new machine. Raises TimeoutError if a tape has not come to its program in `limit` frames."""
    engine = loading.switch_on(choice.board)
    if not start(engine, opened, choice, fast, limit):
        raise TimeoutError(f"{opened.name}: no program had loaded after {limit:,} frames; see --load-timeout")
    return engine


def _board(wishes: Wishes, name: str) -> Board:
    model = MODELS[name.lower()]
    is_named = wishes.rom or model.name == (wishes.model or DEFAULT_MODEL).lower()  # as RUBBERKEY_ROM is for
    rom = roms.find(model.roms, wishes.rom) if is_named else roms.genuine(model.roms)
    return Board(model, rom, whole_number("the issue", wishes.issue, 3, lowest=2), bool(wishes.kempston))


def for_basic(wishes: Wishes) -> Choice:
    """With no program."""
    return Choice(_board(wishes, wishes.model or DEFAULT_MODEL), None, "there is nothing to choose")


def _may_type_more(choice: Choice) -> bool:
    """Only loads are followed up. After anything else the program has had its turn."""
    commands = choice.procedure.commands if choice.procedure else ()
    return len(commands) < _MOST_COMMANDS and all(command.startswith("LOAD") for command in commands)


def _is_left_unrun(choice: Choice, verdict: trial.Verdict) -> bool:
    return "RUN" in verdict.commands and _may_type_more(choice)


class _Search:
    def __init__(self, opened: files.Opened, tape: Tape, wishes: Wishes, limit: int) -> None:
        self._opened, self._tape, self._wishes, self._limit = opened, tape, wishes, limit
        self._model = (wishes.model or "").lower() or (DEFAULT_MODEL if wishes.rom else None)
        self._tried: dict[tuple[Board, Procedure | None], tuple[Choice, trial.Verdict]] = {}

    def best(self) -> Choice:
        queue = [self._likeliest()]
        while queue and len(self._tried) < _MOST_TRIALS:
            choice = queue.pop(0)
            if choice[:2] in self._tried:
                continue
            verdict = self._try(choice)
            self._tried[choice[:2]] = choice, verdict
            if not self._faults(verdict) and not _is_left_unrun(choice, verdict):
                return choice
            queue = [*self._remedies(choice, verdict), *queue, *self._alternatives(choice, verdict)]
        # Whatever comes of a program, it is better run than left unrun.
        choice, verdict = min(
            self._tried.values(), key=lambda pair: (_is_left_unrun(*pair), self._harm(pair[1]))
        )
        faults = [fault for fault in verdict.faults if fault.harm > _PLEA.harm]
        if not faults:
            return choice
        return choice._replace(reason=f"it {faults[0].words}, but nothing else does better")

    def _try(self, choice: Choice) -> trial.Verdict:
        engine = loading.switch_on(choice.board)
        start(engine, self._opened, choice, limit=self._limit)
        return trial.judge(engine, self._limit)

    def _faults(self, verdict: trial.Verdict) -> list[trial.Fault]:
        """A line that names another model is a plea for it only if it is gone on that model."""
        pleads = any(other.pleas & verdict.lines for _, other in self._tried.values())
        return sorted([*verdict.faults, *[_PLEA] * pleads], reverse=True)

    def _harm(self, verdict: trial.Verdict) -> int:
        return sum(fault.harm for fault in self._faults(verdict))

    def _choice(self, model: str, loader: str | None, reason: str) -> Choice:
        loader = self._wishes.loader or loader or ("code" if loading.command_for(self._tape) else "basic")
        return Choice(_board(self._wishes, self._model or model), Procedure(loader, (), True), reason)

    def _likeliest(self) -> Choice:
        sign = signs.for_128k(self._tape, self._opened.name)
        if self._wishes.loader == "usr0":
            sign = _ASKED
        model = _MENU_MODEL if sign else DEFAULT_MODEL
        is_free = not self._wishes.loader
        if is_free and MODELS[self._model or model].has_menu and signs.pages_behind_basic(self._tape):
            return self._choice(model, "usr0", "its BASIC pages memory, which 128 BASIC would undo")
        if is_free and signs.opens_with_running_code(self._tape):
            return self._choice(model, "code", "the tape opens with code that starts itself")
        return self._choice(model, None, _ASKED if self._model else sign or _PLAIN)

    def _remedies(self, choice: Choice, verdict: trial.Verdict) -> Iterator[Choice]:
        """What the trial itself points to."""
        procedure = choice.procedure
        assert procedure
        commands = procedure.commands
        is_first = choice.reason in (_PLAIN, _ASKED)
        for command in verdict.commands if _may_type_more(choice) else ():
            reason = "it does not start by itself" if is_first else choice.reason
            yield Choice(choice.board, procedure._replace(commands=(*commands, command)), reason)
        for fitting in verdict.missed:
            loader = None if procedure.loader == "usr0" else procedure.loader
            yield self._choice(fitting.model, loader, f"it writes to {fitting.title}")

    def _alternatives(self, choice: Choice, verdict: trial.Verdict) -> Iterator[Choice]:
        """What is worth trying whatever has gone wrong."""
        assert choice.procedure
        model, loader = choice.board.model, choice.procedure.loader
        way = " in USR 0 mode" if loader == "usr0" else ""
        worst = (self._faults(verdict) or [trial.UNSTARTED])[0].words
        reason = f"on a {model.title}{way} it {worst}"
        if loader == "code":
            yield self._choice(model.name, None, "its first code does not start it")
        if self._faults(verdict) == [trial.UNSTARTED] or (verdict.commands and _may_type_more(choice)):
            return  # no other machine would start it either
        if model.has_menu and loader != "usr0":
            plain = self._choice(DEFAULT_MODEL, loader, reason)
            usr0 = self._choice(model.name, "usr0", f"in 128 BASIC it {worst}")
            yield from (usr0, plain) if self._wishes.loader != "usr0" else ()
        elif not model.has_menu:
            yield self._choice(_MENU_MODEL, loader, reason)
