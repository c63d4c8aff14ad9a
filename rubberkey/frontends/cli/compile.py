"""`rubberkey compile`: fills the cache ahead of time, for images and CI."""

import argparse

from rubberkey.api.spectrum import Spectrum
from rubberkey.compiler import cache
from rubberkey.compiler.native import native
from rubberkey.core.units import units
from rubberkey.machine.options import is_available
from rubberkey_ula.models import MODELS

# Uses what most programs do: loops, arithmetic, functions, strings, arrays, printing, drawing and sound.
_BASIC = b"""
10 DIM a(20): DEF FN f(x)=x*x/3
20 FOR n=1 TO 20: LET a(n)=INT (RND*100)+FN f(n): NEXT n
30 RESTORE: READ x,a$: LET a$=a$+STR$ a(x)+CHR$ 65: GO SUB 80
40 PRINT AT 0,0;INK 2;PAPER 6;a$(2 TO 4);TAB 9;LN x;" ";SQR a(2);" ";EXP 1+ATN 1;" ";2^x
50 PLOT 0,0: DRAW 90,60: CIRCLE 128,88,RND*40: BEEP .02,x
60 IF x>1 AND INKEY$="" OR LEN a$<>CODE a$ THEN POKE 23692,PEEK 23692: CLS
70 GO TO 20
80 FOR n=1 TO 30: LET y=ABS (n-x)+VAL "1": PRINT n;: NEXT n: RETURN
90 DATA 3,"text"
"""
_FRAMES = 3000
_USUAL = "48k", "128k"  # whose BASIC is translated unless others are named


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="also translate these programs' hot code")
    parser.add_argument(
        "--model", action="append", choices=list(MODELS), help="only for this model; may be repeated"
    )


def execute(args: argparse.Namespace) -> int:
    cache.unkept.clear()
    cache.require_writable()
    programs = [Spectrum.open(path, model=args.model[0] if args.model else None) for path in args.files]
    names = args.model or [name for name, model in MODELS.items() if is_available(model)]
    for name in names:
        zx = Spectrum(name)
        if args.model or name in _USUAL:
            zx.load(_BASIC)
            programs.append(zx)
    for layout in units(names, bare=not args.model):
        native(layout)
    for zx in programs:
        zx.translate(_FRAMES)
    if cache.unkept:
        raise cache.unkept[0]
    print(f"compiled for {', '.join(names)} in {cache.folder()}")
    return 0
