"""The chooser: picks the machine and the way of loading for any program, as someone who knows would.

Hints on the tape say what to try first. Each trial that has a fault suggests what to try next, and the
first with none wins; failing that, the one with the least harm. So a core is compiled only for a reason.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rubberkey.engine import replay
from rubberkey.engine.engine import Engine
from rubberkey.errors import blaming
from rubberkey.files import opening
from rubberkey.loader import load, tape_hints, trial
from rubberkey.loader.load import Procedure
from rubberkey.loader.missing_hardware import MissingHardware
from rubberkey.loader.options import LOADERS, LoadOptions
from rubberkey.machine import disks, snapshots
from rubberkey.machine.machine import Checkpoint
from rubberkey.machine.options import MachineOptions, is_available
from rubberkey_media.disk.catalogue import can_start
from rubberkey_media.disk.disk import Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.rzx import Recording
from rubberkey_media.screen import Still
from rubberkey_media.snapshot.compatibility import moved_to
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_media.tape.tape import Tape
from rubberkey_ula.add_ons import ADD_ONS
from rubberkey_ula.models import DEFAULT_MODEL, MODELS, Board

_MOST_TRIALS, _MOST_COMMANDS, _MOST_REMEMBERED = 20, 3, 256
_PLEA = trial.Fault(10, "asks for another model")
_MENU_MODEL, _AMSTRAD_MODEL, _TIMEX_MODELS = "128k", "plus2a", ("tc2048", "ts2068")
_PLAIN, _ASKED, _UNSTARTED = "it needs no more", "as asked", "it does not start by itself"


class Choice(NamedTuple):
    """A machine and a way of loading, and the reason for them."""

    board: Board
    procedure: Procedure | None = None  # None if it is no tape
    reason: str = "there is nothing to choose"
    is_usual: bool = True  # it is what the options and the file's own format say, so there is nothing to tell
    lacked_rom: str | None = None  # the model that would have been tried, had its ROM been found

    @property
    def machine(self) -> str:
        """The machine in words, such as `48K with ULAplus`."""
        fittings = (ADD_ONS[name].fitting(value) for name, value in self.board.add_ons)
        add_ons = [each.noun for each in fittings if each.devices]
        return self.board.model.title + (f" with {' and '.join(add_ons)}" if add_ons else "")

    @property
    def how(self) -> str:
        """The machine and the way of loading in words, such as `128K, Tape Loader, then RUN`."""
        if self.procedure is None:
            return self.machine
        is_menu = self.board.model.has_menu and self.procedure.loader == "basic"
        loader = "Tape Loader" if is_menu else LOADERS[self.procedure.loader]
        return ", then ".join([f"{self.machine}, {loader}", *self.procedure.commands])

    def __str__(self) -> str:
        return f"{self.how}: {self.reason}"


_remembered: dict[object, Choice] = {}


def choose(opened: opening.Opened | None, named: MachineOptions, options: LoadOptions) -> Choice:
    """Choose for a file, the same way every time. What is named is used, or the file is refused."""
    if opened is None:
        return Choice(named.board())
    value = opened.value
    with blaming(opened.name):
        if isinstance(value, Tape):
            return _for_tape(opened, value, named, options)
        if isinstance(value, Disk):
            from rubberkey.loader.disk import how

            board = named.board(value.model)
            disks.rom_for(value, board.model)
            way = f"which starts by {how(value)}" if can_start(value) else "with nothing to start"
            return Choice(board, None, f"it is a disk, {way}")
        if isinstance(value, Recording):
            return Choice(replay.started(opened, named).board, None, "the recording names it")
        if isinstance(value, Snapshot):
            return _for_snapshot(moved_to(value, named.model or value.model), named, options.richer)
        return _for_screen(value, named)


def choose_loaded(
    opened: opening.Opened, named: MachineOptions, options: LoadOptions
) -> tuple[Choice, Checkpoint | None]:
    """As `choose`, with the chosen machine where its trial finished loading, if that may stand for a load."""
    if (
        not isinstance(opened.value, Tape)
        or options.seed is not None
        or not (options.fast and options.starts)
    ):
        return choose(opened, named, options), None
    with blaming(opened.name):
        search = _Search(opened.name, opened.value, named, options)
        choice = search.best()
    return choice, search.loaded_for(choice)


def _for_tape(opened: opening.Opened, tape: Tape, named: MachineOptions, options: LoadOptions) -> Choice:
    search = _Search(opened.name, tape, named, options)
    options = replace(options, seed=None, keeps_failure=False, checks_listing=False, is_watched=False)
    # `convert` may have cut the tape down since it was read.
    blocks = hash(tuple(block.data for block in tape.blocks))
    key = opened.digest, opened.name, blocks, named, options, search.usual
    if not (choice := _remembered.get(key)) or choice.lacked_rom:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = choice = search.best()
    return choice


def _for_snapshot(snapshot: Snapshot, named: MachineOptions, richer: bool) -> Choice:
    """The snapshot's machine, and any add-on that it uses: only our own files can name them all."""
    board = named.board_for(snapshot)
    reason = "it is a cartridge" if board.cartridge or board.dock else "the snapshot names it"
    choice = Choice(board, None, reason)
    if richer and not snapshot.private:
        for missed in trial.missed_by(Engine(snapshots.revive(snapshot, board)[0])):
            if fitted := _with_add_on(choice.board, missed, named):
                choice = Choice(fitted, None, f"it {missed.verb} {missed.title}", is_usual=False)
    return choice


def _for_screen(screen: Still, named: MachineOptions) -> Choice:
    choice = Choice(named.board())
    if screen.mode and not (named.model or named.rom):
        model = next((name for name in _TIMEX_MODELS if is_available(MODELS[name])), _TIMEX_MODELS[0])
        choice = Choice(named.board(model), None, "the screen is in one of the Timex's modes", is_usual=False)
    if screen.palette and named.ulaplus is None:
        board = choice.board.fitted_with(ulaplus=True)
        return Choice(board, None, "the screen has a palette", is_usual=False)
    return choice


def _with_add_on(board: Board, missed: MissingHardware, named: MachineOptions) -> Board | None:
    if missed.add_on is None or missed.add_on[0] in named.add_ons:
        return None
    fitted = board.fitted_with(**dict([missed.add_on]))
    return fitted if fitted != board else None


def _may_type_more(choice: Choice) -> bool:
    """Whether a command may follow. After any but a LOAD, the program has had its chance."""
    commands = choice.procedure.commands if choice.procedure else ()
    return len(commands) < _MOST_COMMANDS and all(command.startswith("LOAD") for command in commands)


def _is_left_unrun(choice: Choice, verdict: trial.Verdict) -> bool:
    return "RUN" in verdict.commands and _may_type_more(choice)


class _Search:
    """The trials for one tape."""

    def __init__(self, name: str, tape: Tape, named: MachineOptions, options: LoadOptions) -> None:
        self._name, self._tape, self._named, self._options = name, tape, named, options
        self._model = named.model or (DEFAULT_MODEL if named.rom else None)
        self._tried: dict[tuple[Board, Procedure | None], tuple[Choice, trial.Verdict]] = {}
        self._lacked_rom: str | None = None
        self.usual = self._choice(DEFAULT_MODEL, None, _ASKED if self._model else _PLAIN)

    def best(self) -> Choice:
        self._hints = [*tape_hints.models_for(self._tape, self._name)]
        first = self._likeliest()
        choice = self._searched(first) if self._options.richer or self._is_in_doubt(first) else first
        assert choice.procedure
        if not self._options.starts:
            choice = choice._replace(procedure=Procedure(choice.procedure.loader))
        return choice._replace(is_usual=choice[:2] == self.usual[:2], lacked_rom=self._lacked_rom)

    def loaded_for(self, choice: Choice) -> Checkpoint | None:
        tried = self._tried.get(choice[:2])
        return tried[1].loaded if tried else None

    def _is_in_doubt(self, first: Choice) -> bool:
        """Whether there is any sign that the usual way will not do. Most tapes are spared a trial."""
        tape = self._tape
        if tape_hints.is_only_basic(tape) and not (self._hints and first[:2] == self.usual[:2]):
            return self._options.starts and tape_hints.may_not_start(tape)
        if self._options.is_doubted or first[:2] != self.usual[:2] or (self._hints and not self._model):
            return True
        return tape_hints.may_not_start(tape) or trial.starts_badly(self._loaded(first))

    def _searched(self, first: Choice) -> Choice:
        queue = [first]
        while queue and len(self._tried) < _MOST_TRIALS:
            choice = queue.pop(0)
            if choice[:2] in self._tried:
                continue
            verdict = trial.judge(self._loaded(choice), self._options.richer)
            self._tried[choice[:2]] = choice, verdict
            is_clean = not (self._faults(verdict) or _is_left_unrun(choice, verdict))
            if is_clean and self._is_credible(choice, verdict):
                return choice
            queue = [*self._remedies(choice, verdict), *queue, *self._alternatives(choice, verdict)]
        # Whatever comes of a program, it is better run than left unrun.
        choice, verdict = min(
            (pair for pair in self._tried.values() if self._is_credible(*pair)),
            key=lambda pair: (_is_left_unrun(*pair), sum(fault.harm for fault in self._faults(pair[1]))),
        )
        faults = [fault for fault in verdict.faults if fault.harm > _PLEA.harm]
        if not faults:
            return choice
        return choice._replace(reason=f"it {faults[0].words}, but nothing else does better")

    def _loaded(self, choice: Choice) -> Engine:
        assert choice.procedure
        return load.from_tape(choice.board, self._tape, choice.procedure, True, self._options.timeout)[0]

    def _is_credible(self, choice: Choice, verdict: trial.Verdict) -> bool:
        """Whether a trial is reason to change model. Wild code may reset one and only hang another."""
        first, _ = next(iter(self._tried.values()))
        if self._options.richer or choice.board == first.board:
            return True
        has_reason = self._hints or any(each.missed or each.pleas for _, each in self._tried.values())
        is_sound = not any(fault.harm > trial.UNSTARTED.harm for fault in verdict.faults)
        return bool(has_reason) or (is_sound and verdict.is_alive)

    def _faults(self, verdict: trial.Verdict) -> list[trial.Fault]:
        """A trial's faults. A line that names another model is a plea only if it is gone on that model."""
        pleads = any(other.pleas & verdict.lines for _, other in self._tried.values())
        return sorted([*verdict.faults, *[_PLEA] * pleads], reverse=True)

    def _choice(self, model: str, loader: str | None, reason: str, like: Choice | None = None) -> Choice:
        """This model and loader, as far as the options allow. Add-ons are kept from `like`."""
        wanted = self._options.loader
        if not self._model and wanted == "usr0" and not MODELS[model].has_menu:
            model = _MENU_MODEL
        board = self._named.board(self._model or model)
        loader = wanted or (loader if loader != "usr0" or board.model.has_menu else None)
        board = board.fitted_with(**dict(like.board.add_ons)) if like else board
        return Choice(board, Procedure(loader or load.usual_loader(self._tape)), reason)

    def _may_be(self, name: str) -> bool:
        model = MODELS[name]
        if self._named.misfits(model) or (self._options.loader == "usr0" and not model.has_menu):
            return False
        if model.is_paged and any(verdict.fears_paging for _, verdict in self._tried.values()):
            return False
        if not (is_found := is_available(model)):
            self._lacked_rom = self._lacked_rom or name
        return is_found

    def _likeliest(self) -> Choice:
        tape, is_free = self._tape, not self._options.loader
        model, reason = DEFAULT_MODEL, self.usual.reason
        if not self._model:
            needed = tape_hints.model_needed(tape) if self._hints else None
            if needed and not self._named.misfits(MODELS[needed[0]]):
                model, reason = needed
                if not is_available(MODELS[model]):
                    title = MODELS[model].title
                    raise MediaError(f"{reason}, but the {title}'s ROM was not found; see `rubberkey roms`")
            elif self._options.richer:
                model, reason = next((each for each in self._hints if self._may_be(each[0])), (model, reason))
        if is_free and MODELS[self._model or model].has_menu and tape_hints.pages_behind_basic(tape):
            return self._choice(model, "usr0", "its BASIC pages memory, which 128 BASIC would undo")
        if is_free and tape_hints.opens_with_running_code(tape):
            return self._choice(model, "code", "the tape opens with code that starts itself")
        return self._choice(model, None, reason)

    def _remedies(self, choice: Choice, verdict: trial.Verdict) -> Iterator[Choice]:
        """The choices that the trial itself points to."""
        procedure = choice.procedure
        assert procedure
        for command in verdict.commands if _may_type_more(choice) else ():
            reason = _UNSTARTED if choice.reason in (_PLAIN, _ASKED) else choice.reason
            yield Choice(choice.board, procedure._replace(commands=(*procedure.commands, command)), reason)
        for missed in verdict.missed:
            reason = f"it {missed.verb} {missed.title}"
            if model := next(filter(self._may_be, missed.models), None):
                yield self._choice(model, procedure.loader, reason, like=choice)
            if self._options.richer and (board := _with_add_on(choice.board, missed, self._named)):
                yield Choice(board, procedure, reason)

    def _alternatives(self, choice: Choice, verdict: trial.Verdict) -> Iterator[Choice]:
        """The choices that are worth trying whatever has gone wrong."""
        assert choice.procedure
        model, loader = choice.board.model, choice.procedure.loader
        faults = self._faults(verdict) or [trial.UNSTARTED]
        if loader == "code":
            yield self._choice(model.name, None, "its first code does not start it", like=choice)
        if faults == [trial.UNSTARTED] or (verdict.commands and _may_type_more(choice)):
            return  # no other machine would start it either
        can_be_fitted = any(_with_add_on(choice.board, each, self._named) for each in verdict.missed)
        only_misses = {*faults} <= {*map(trial.fault_of, verdict.missed)}
        if (can_be_fitted and self._options.richer) or only_misses:
            return  # the remedies come first, and their own faults will say what else to try
        if model.has_menu:
            yield self._choice(model.name, "usr0", f"in 128 BASIC it {faults[0].words}", like=choice)
        way = " in USR 0 mode" if loader == "usr0" else ""
        reason = f"on a {model.title}{way} it {faults[0].words}"
        others = [*(name for name, _ in self._hints if not self._options.richer), DEFAULT_MODEL, _MENU_MODEL]
        if faults[0] == trial.RESET and self._hints and model.has_menu:
            others.append(_AMSTRAD_MODEL)  # it wants more than a 48K, and may want those ROMs
        for other in filter(self._may_be, others):
            yield self._choice(other, None if loader == "usr0" else loader, reason, like=choice)
