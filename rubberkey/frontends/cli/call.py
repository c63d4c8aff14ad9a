"""`rubberkey call`: what one routine costs."""

import argparse
import json

from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import add_machine_options, number
from rubberkey.frontends.cli.step_options import parse_poke, resolve_poke

_JSON_VERSION = 1


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a tape, a snapshot, an .ihx, or raw machine code with --address")
    add("routine", metavar="ROUTINE", help="its address or label")
    add(
        "registers",
        nargs="*",
        default=[],
        metavar="REGISTER=VALUE",
        help="such as hl=-5, de=buffer or carry=1",
    )
    add_code_options(parser, with_start=False)
    add(
        "--poke",
        action="append",
        default=[],
        type=parse_poke,
        metavar="ADDRESS,VALUE",
        help="before the call",
    )
    add(
        "--frame-tstate", type=number(), default=0, metavar="N", help="when in the frame to start (default 0)"
    )
    add(
        "--stack",
        action="append",
        default=[],
        metavar="WORD",
        help="an argument on the stack; the first is nearest",
    )
    add("--interrupts", action="store_true", help="take interrupts, and count their time")
    add("--json", action="store_true", help="print the result as JSON")
    add_machine_options(parser)


def execute(args: argparse.Namespace) -> int:
    from rubberkey.api.handle import engine_of
    from rubberkey.frontends import debug_text
    from rubberkey.loader import usr_entry
    from rubberkey.loader.seed import set_seed

    labels = read_labels(args)
    registers = {
        name: labels.resolve(value)
        for name, value in debug_text.assignments(args.registers, with_flags=True).items()
    }
    pokes = [resolve_poke(poke, labels) for poke in args.poke]
    zx, _ = start_with_code(args, labels, args.routine)
    if engine_of(zx).machine.raw_code:
        usr_entry.as_just_booted(engine_of(zx))  # as Python finds it
        if args.seed is not None:
            set_seed(engine_of(zx), args.seed)
    for address, value in pokes:
        zx.memory[address] = value
    options = {"frame_tstate": args.frame_tstate, "interrupts": args.interrupts, "timeout": args.timeout}
    result = zx.call(args.routine, stack=args.stack, **options, **registers)
    if args.json:
        fields = {"version": _JSON_VERSION, "tstates": result.tstates, "contended": result.contended}
        print(
            json.dumps(
                fields | {"contended_share": result.contended_share, "registers": vars(result.registers)}
            )
        )
    else:
        print(debug_text.call(result))
    return 0
