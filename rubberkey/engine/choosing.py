"""Picks the machine and the way of loading for any program, as someone who knows the Spectrum would.

Signs on the tape say what to try first. Each trial that has a fault suggests what to try next, and the
first with none wins; failing that, the one with the least harm. So a core is compiled only for a reason.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import rubberkey_roms as roms
from rubberkey import files
from rubberkey.arguments import UNBOUNDED
from rubberkey.engine import disk_start, loading, signs, trial
from rubberkey.engine.engine import Engine
from rubberkey.engine.fittings import Fitting
from rubberkey.engine.loading import Procedure
from rubberkey.errors import blaming
from rubberkey.machine import boards, disks, snapshots
from rubberkey_media.disk.disk import Disk
from rubberkey_media.snapshot.state import Snapshot
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.models import DEFAULT_MODEL, MODELS, Board

_LONGEST_TRIAL = 90_000  # frames
_MOST_TRIALS, _MOST_COMMANDS = 20, 3
_PLEA = trial.Fault(10, "asks for another model")
_MENU_MODEL, _AMSTRAD_MODEL = "128k", "plus2a"
_ADD_ONS = {"ulaplus": "ULAplus", "ay": "a Melodik"}
_PLAIN, _ASKED = "it needs no more", "as asked"


class Wishes(NamedTuple):
    """What the user has fixed. None leaves it to the chooser; a ROM or an AY add-on fixes the model too."""

    model: str | None = None
    rom: roms.RomChoice = None
    issue: int = 3
    kempston: bool = True
    loader: str | None = None
    late: bool = False
    ay: str | Literal[False] | None = None
    ulaplus: bool | None = None


class Choice(NamedTuple):
    board: Board
    procedure: Procedure | None  # None if it is no tape
    reason: str

    @property
    def machine(self) -> str:
        """Such as `48K with ULAplus`."""
        board = self.board
        add_ons = [_ADD_ONS[name] for name in board.model.add_ons if name in board.devices]
        return board.model.title + (f" with {' and '.join(add_ons)}" if add_ons else "")

    @property
    def how(self) -> str:
        """Such as `128K, Tape Loader, then RUN`."""
        if self.procedure is None:
            return self.machine
        plain = "Tape Loader" if self.board.model.has_menu else 'LOAD ""'
        loader = {"code": 'LOAD "" CODE', "usr0": "USR 0 mode"}.get(self.procedure.loader or "", plain)
        return ", then ".join([f"{self.machine}, {loader}", *self.procedure.commands])

    def __str__(self) -> str:
        return f"{self.how}: {self.reason}"


def choose(opened: files.Opened, wishes: Wishes, limit: int = UNBOUNDED) -> Choice:
    """The same every time. No machine is touched; a tape is given `limit` frames in each trial."""
    loading.checked_loader(wishes.loader)
    if wishes.model is not None:
        wishes = wishes._replace(model=boards.model_named(wishes.model).name)
    value = opened.value
    with blaming(opened.name):
        if isinstance(value, Tape):
            return _Search(opened, value, wishes, min(limit, _LONGEST_TRIAL)).best()
        host = _board(wishes, wishes.model or boards.host_for(getattr(value, "model", None) or DEFAULT_MODEL))
        if isinstance(value, Disk):
            board = boards.for_disk(value, host)
            disks.rom_for(value, board.model)
            return Choice(board, None, f"it is a disk, which starts by {disk_start.how(value)}")
        if isinstance(value, Snapshot):
            return _for_snapshot(value, host, wishes)
        if getattr(value, "palette", b"") and wishes.ulaplus is None:
            return Choice(host._replace(ulaplus=True), None, "the screen has a palette")
        return Choice(host, None, "there is nothing to choose")


def _for_snapshot(snapshot: Snapshot, host: Board, wishes: Wishes) -> Choice:
    """Most formats cannot name an add-on. Our own files know what they were made on."""
    board = boards.for_snapshot(snapshot, host)
    reason = "it is a cartridge" if board.cartridge or board.dock else "the snapshot names it"
    if not snapshot.private:
        for fitting in trial.missed_by(Engine(snapshots.revive(snapshot, board)[0])):
            if fitted := _with_add_on(board, fitting, wishes):
                board, reason = fitted, f"it writes to {fitting.title}"
    # Its cartridge and its own ROM come with the file, and must not outlast it.
    rom = host.rom if snapshot.rom and host.model is board.model else board.rom
    return Choice(board._replace(rom=rom, cartridge=b"", dock=()), None, reason)


def _with_add_on(board: Board, fitting: Fitting, wishes: Wishes) -> Board | None:
    if fitting.add_on is None:
        return None
    name, value = fitting.add_on
    is_possible = name in board.model.add_ons and getattr(wishes, name) is None
    return board._replace(**{name: value}) if is_possible else None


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
    issue, kempston, late, ay = wishes.issue, wishes.kempston, bool(wishes.late), wishes.ay or None
    if wishes.rom or name == (wishes.model or DEFAULT_MODEL):  # RUBBERKEY_ROM is for that model alone
        return boards.build(name, wishes.rom, issue, kempston, late, ay, bool(wishes.ulaplus))
    return boards.build(name, (), issue, kempston)._replace(late=late, ay=ay, ulaplus=bool(wishes.ulaplus))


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
        self._model = wishes.model or (DEFAULT_MODEL if wishes.rom or wishes.ay else None)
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

    def _choice(self, model: str, loader: str | None, reason: str, like: Choice | None = None) -> Choice:
        """As far as the wishes allow. ULAplus is kept from the choice that it is `like`."""
        board = _board(self._wishes, self._model or model)
        loader = self._wishes.loader or (loader if loader != "usr0" or board.model.has_menu else None)
        loader = loader or ("code" if loading.command_for(self._tape) else "basic")
        board = board._replace(ulaplus=like.board.ulaplus) if like else board
        return Choice(board, Procedure(loader, (), winds_back=True), reason)

    def _may_be(self, name: str) -> bool:
        model, wishes = MODELS[name], self._wishes
        suits = (model.has_menu or wishes.loader != "usr0") and (model.may_be_late or not wishes.late)
        return suits and boards.is_available(model)

    def _likeliest(self) -> Choice:
        pointers = [*signs.models_for(self._tape, self._opened.name), (DEFAULT_MODEL, _PLAIN)]
        model, reason = next((each for each in pointers if self._may_be(each[0])), (_MENU_MODEL, _ASKED))
        is_free = not self._wishes.loader
        if is_free and MODELS[self._model or model].has_menu and signs.pages_behind_basic(self._tape):
            return self._choice(model, "usr0", "its BASIC pages memory, which 128 BASIC would undo")
        if is_free and signs.opens_with_running_code(self._tape):
            return self._choice(model, "code", "the tape opens with code that starts itself")
        return self._choice(model, None, _ASKED if self._model else reason)

    def _remedies(self, choice: Choice, verdict: trial.Verdict) -> Iterator[Choice]:
        """What the trial itself points to."""
        procedure = choice.procedure
        assert procedure
        for command in verdict.commands if _may_type_more(choice) else ():
            reason = "it does not start by itself" if choice.reason in (_PLAIN, _ASKED) else choice.reason
            yield Choice(choice.board, procedure._replace(commands=(*procedure.commands, command)), reason)
        for fitting in verdict.missed:
            reason = f"it writes to {fitting.title}"
            if model := next(filter(self._may_be, fitting.models), None):
                yield self._choice(model, procedure.loader, reason, like=choice)
            if board := _with_add_on(choice.board, fitting, self._wishes):
                yield Choice(board, procedure, reason)

    def _alternatives(self, choice: Choice, verdict: trial.Verdict) -> Iterator[Choice]:
        """What is worth trying whatever has gone wrong."""
        assert choice.procedure
        model, loader = choice.board.model, choice.procedure.loader
        faults = self._faults(verdict) or [trial.UNSTARTED]
        if loader == "code":
            yield self._choice(model.name, None, "its first code does not start it", like=choice)
        if faults == [trial.UNSTARTED] or (verdict.commands and _may_type_more(choice)):
            return  # no other machine would start it either
        can_be_fitted = any(_with_add_on(choice.board, each, self._wishes) for each in verdict.missed)
        if can_be_fitted or all(fault in map(trial.fault_of, verdict.missed) for fault in faults):
            return  # the remedies come first, and their own faults will say what else to try
        if model.has_menu:
            yield self._choice(model.name, "usr0", f"in 128 BASIC it {faults[0].words}", like=choice)
        way = " in USR 0 mode" if loader == "usr0" else ""
        reason = f"on a {model.title}{way} it {faults[0].words}"
        others = [DEFAULT_MODEL, _MENU_MODEL]
        if faults[0] == trial.RESET and any(signs.models_for(self._tape, self._opened.name)):
            others.append(_AMSTRAD_MODEL)  # it wants more than a 48K, and may want those ROMs
        for other in filter(self._may_be, others):
            yield self._choice(other, None if loader == "usr0" else loader, reason, like=choice)
