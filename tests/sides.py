"""Tapes with two sides. The second holds 42, which the first loads to 40000 and prints."""

from rubberkey_media.tape.block import code_blocks
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import blocks, tape

_SHOW = 'PRINT "GOT ";PEEK 40000'
BY_NAME = tape(f'10 LOAD "level"CODE : {_SHOW}'), samples.tap(*code_blocks(b"level", 40000, b"\x2a"))
DATA = samples.tap(samples.block(7, b"\x2a"))


def _calling(code):
    poke = f"10 FOR n=0 TO {len(code) - 1}: READ b: POKE 50000+n,b: NEXT n: RANDOMIZE USR 50000: {_SHOW}"
    return f"{poke}\n20 DATA {','.join(map(str, code))}"


_ASK = "dd21409c 110100 3e07 37"  # LD IX,40000; LD DE,1; LD A,7; SCF
HEADERLESS = tape(_calling(bytes.fromhex(f"{_ASK} c35605"))), DATA
# It enters the ROM's loader past the trap, as a loader of its own would: INC D; EX AF,AF'; DEC D; DI...
_OWN = _calling(bytes.fromhex(f"{_ASK} 14 08 15 f3 0e02 cd6c05 30ec fb c9"))
OWN_LOADER = tape(_OWN), DATA


def own_loader_with(*tzx_blocks):
    return samples.tzx(*map(samples.standard, blocks(_OWN)), *tzx_blocks)
