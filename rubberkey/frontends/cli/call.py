"""`rubberkey call`: counts the T-states of one machine code routine."""

import argparse
import json
from functools import partial

from rubberkey.frontends import debug_text
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import add_machine_options, number
from rubberkey.frontends.cli.step_options import parse_poke, resolve_poke
from rubberkey.loader import usr_entry
from rubberkey.loader.seed import set_seed

_JSON_VERSION = 1


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a tape, a snapshot, an .ihx, or raw machine code with --address")
    add("routine", metavar="ROUTINE", help="its address or label")
    summary = "such as hl=-5, de=buffer or carry=1"
    add("registers", nargs="*", default=[], metavar="REGISTER=VALUE", help=summary)
    add_code_options(parser, with_start=False)
    add_many = partial(add, action="append", default=[])
    add_many("--poke", type=parse_poke, metavar="ADDRESS,VALUE", help="before the call")
    summary = "when in the frame to start (default 0)"
    add("--frame-tstate", type=number(), default=0, metavar="N", help=summary)
    add_many("--stack", metavar="WORD", help="an argument on the stack; the first is nearest")
    add("--interrupts", action="store_true", help="take interrupts, and count their time")
    add("--json", action="store_true", help="print the result as JSON")
    add_machine_options(parser)


def execute(args: argparse.Namespace) -> int:
    labels = read_labels(args)
    given = debug_text.assignments(args.registers, with_flags=True)
    registers = {name: labels.resolve(value) for name, value in given.items()}
    pokes = [resolve_poke(poke, labels) for poke in args.poke]
    zx, engine, _ = start_with_code(args, labels, args.routine)
    if engine.machine.raw_code:
        usr_entry.as_just_booted(engine)  # as Python finds it
        if args.seed is not None:
            set_seed(engine, args.seed)
    for address, value in pokes:
        zx.memory[address] = value
    options = {"frame_tstate": args.frame_tstate, "interrupts": args.interrupts, "timeout": args.timeout}
    result = zx.call(args.routine, stack=args.stack, **options, **registers)
    if args.json:
        fields: dict[str, object] = {
            "version": _JSON_VERSION,
            "tstates": result.tstates,
            "contended": result.contended,
        }
        fields |= {"contended_share": result.contended_share, "registers": vars(result.registers)}
        print(json.dumps(fields))
    else:
        print(debug_text.call(result))
    return 0
