"""For a machine that nobody chose: what has gone wrong, and the option that would help."""

from rubberkey.engine import fittings, sights, signs
from rubberkey.engine.engine import Engine
from rubberkey.machine.machine import Machine
from rubberkey_ula.models import MODELS

_NONSENSE = 12  # the report that 48 BASIC gives to a keyword of 128 BASIC


def advice(engine: Engine, path: str) -> str | None:
    """It goes by this machine alone, so that no other core is compiled."""
    machine = engine.machine
    cassette, model = machine.cassette, machine.model
    has_reset = bool(cassette and machine.tape_index and sights.has_reset(machine))
    for fitting in fittings.missed(machine):
        # A snapshot brings its own model, so only an add-on can help it.
        option = fitting.option if cassette else fitting.add_on and "--auto"
        if option and (fitting.harm or has_reset):
            outcome = "has reset after it wrote" if has_reset else "writes"
            return f"the program {outcome} to {fitting.title}, which this {model.title} lacks; try {option}"
    if not cassette:
        return None
    if machine.report and signs.opens_with_running_code(cassette.tape) and sights.has_program(machine):
        return 'LOAD "" has passed over code that starts itself; try --loader code, or --auto'
    if has_reset:
        other = "--loader usr0" if model.has_menu else "--model 128k"
        return f"the program has reset the {model.title}; try {other}, or --auto"
    if machine.report:
        pointers = signs.models_for(cassette.tape, path) if machine.report[0] == _NONSENSE else iter(())
        name, sign = next(pointers, (model.name, ""))
        if name != model.name and not (model.has_menu and MODELS[name].has_menu):
            return f"the program seems to be for a {MODELS[name].title}, as {sign}; try --model {name}"
        return _unstarted(machine)
    if not sights.has_more_tape(machine) and sights.awaits_tape(engine):
        return "the tape has ended, and the program is waiting for more; try --rewind, or --auto"
    return None


def _unstarted(machine: Machine) -> str | None:
    if machine.core.reports > 1 or not sights.is_unstarted(machine):
        return None
    if sights.awaits_run(machine):
        return "the program has no autostart line, so it has not run; try --auto, or --type 'RUN\\n'"
    return "the code has loaded, but nothing has started it; try --auto"
