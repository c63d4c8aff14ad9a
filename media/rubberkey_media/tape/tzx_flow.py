"""Following a TZX's jumps, loops and calls to the order in which its blocks play."""

from collections.abc import Mapping, Sequence

from rubberkey_media import limits
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.block import Block


def playing_order(
    blocks: Sequence[Block], operands: Mapping[int, tuple[int, ...]], warnings: list[str]
) -> list[int]:
    """Block indexes as played. `operands` has each loop's passes and each jump's or call's targets."""
    order: list[int] = []
    loop_start = passes_left = 0
    returns: list[int] = []  # where each return block goes on to, last first
    jumps_made: dict[tuple[int, ...], int] = {}
    index = 0
    while index < len(blocks):
        if len(order) == limits.TAPE_STEPS:
            raise MediaError(f"the tape's loops would play more than {limits.TAPE_STEPS:,} blocks")
        order.append(index)
        kind, following = blocks[index].kind, index + 1
        if kind == "jump":
            state = (index, loop_start, passes_left, len(returns), *returns[:1])
            if state in jumps_made:
                # Some games go back to their first level after a stop, which is only a rewind.
                if not any(blocks[each].kind == "stop" for each in order[jumps_made[state] :]):
                    raise MediaError(f"the jump in block {index + 1} would repeat for ever")
                warnings.append(f"block {index + 1} repeats for ever; the tape ends after two rounds")
                break
            jumps_made[state] = len(order)
            following = operands[index][0]
        elif kind == "loop":
            loop_start, passes_left = following, operands[index][0] - 1
        elif kind == "loop-end" and passes_left > 0:
            following, passes_left = loop_start, passes_left - 1
        elif kind == "call":
            if returns:
                raise MediaError(f"block {index + 1} is a call inside a call")
            returns = [following, *reversed(operands[index])]
            following = returns.pop()
        elif kind == "return" and returns:
            following = returns.pop()
        if not 0 <= following <= len(blocks):
            warnings.append(f"block {index + 1} leads to a block that is not there; the tape ends at it")
            break
        index = following
    return order
