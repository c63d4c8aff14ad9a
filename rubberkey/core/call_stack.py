"""Follows the calls that are under way, and what each path of calls costs.

Z80 code does as it likes with its stack, so a call is not ended by counting RETs. It ends when a
return or an indirect jump finds that the slot of its return address has been given up. SP alone
ends nothing, since it is often a pointer to data.
"""

from ctypes import Structure, c_int32, c_int64

from rubberkey.compiler.hints import outlined, rarely

NOWHERE = -1
BY_CALL, BY_INTERRUPT, BY_USR = range(3)  # how a routine was entered
TOP, OUTERMOST = 0, 1  # nodes: above everything, and the code that nothing is known to have called
DEEPEST, MOST_NODES = 1024, 1 << 17
_BUCKETS = 2 * MOST_NODES
_REACH = 64  # bytes above a slot in which SP is still taken to be on the same stack
_INLINE_REACH, _MOST_TAKEN = 128, 8  # the size of a routine that holds its return address, and its POPs


class Activation(Structure):
    """One call. A place is in the machine's memory array, and so tells the bank."""

    _fields_ = tuple(
        (name, c_int64)
        for name in ("sp", "back", "site", "site_place", "entry", "entry_place", "kind", "interrupts", "node")
    )


class PathCost(Structure):
    """A routine, as reached by one path of calls. Its time is without its callees."""

    _fields_ = tuple(
        (name, c_int64)
        for name in ("parent", "entry", "entry_place", "site", "site_place", "calls", "tstates", "halted")
    )


class CallStack(Structure):
    _fields_ = (
        ("depth", c_int64),
        ("timing", c_int64),  # whether nodes are kept
        ("since", c_int64),  # the clock up to which they have been given their time
        ("node_count", c_int64),
        ("active", Activation * (DEEPEST + 1)),  # the first stands for the outermost code
        ("buckets", c_int32 * _BUCKETS),
        ("nodes", PathCost * MOST_NODES),
    )


def rise(sp: int, earlier: int) -> int:
    return (sp - earlier + 0x8000 & 0xFFFF) - 0x8000


def settle(stack: CallStack, clock: int) -> None:
    """Give the time since the last change to the routine that has been running."""
    if stack.timing:
        stack.nodes[stack.active[stack.depth].node].tstates += clock - stack.since
        stack.since = clock


def find_node(stack: CallStack, depth: int) -> int:
    """An interrupt is no part of the routine that it breaks into. When all are used, the caller stands in."""
    call, caller = stack.active[depth], stack.active[depth - 1].node
    parent = caller if call.kind == BY_CALL else TOP
    bucket = parent * 40503 + call.entry_place & _BUCKETS - 1
    while stack.buckets[bucket]:
        node = stack.nodes[stack.buckets[bucket]]
        if node.parent == parent and node.entry_place == call.entry_place:
            return stack.buckets[bucket]
        bucket = bucket + 1 & _BUCKETS - 1
    if stack.node_count == MOST_NODES:
        return caller
    node = stack.nodes[stack.node_count]
    node.parent, node.entry, node.entry_place = parent, call.entry, call.entry_place
    node.site, node.site_place = call.site, call.site_place
    stack.buckets[bucket] = stack.node_count
    stack.node_count += 1
    return stack.node_count - 1


@outlined
def count_call(stack: CallStack) -> None:
    call = stack.active[stack.depth]
    call.node = find_node(stack, stack.depth)
    node = stack.nodes[call.node]
    if node.entry_place == call.entry_place:
        node.calls += 1


def _given_up(stack: CallStack, sp: int) -> int:
    """The depth without the calls whose slots lie just below `sp`, and those inside them."""
    depth = left = stack.depth
    while depth and rise(sp, stack.active[depth].sp) > 0:
        if rise(sp, stack.active[depth].sp) <= _REACH:
            left = depth - 1
        depth -= 1
    return left


def depth_after_return(stack: CallStack, sp: int, target: int) -> int:
    risen = rise(sp, stack.active[stack.depth].sp)
    if rarely(risen != 2 or stack.depth == 0):
        return _depth_after_odd_return(stack, sp, target)
    return stack.depth - 1


@outlined
def _depth_after_odd_return(stack: CallStack, sp: int, target: int) -> int:
    top = stack.active[stack.depth]
    if stack.depth and top.back == target and rise(sp, top.sp) != 0:
        return stack.depth - 1  # it took its arguments, or has left a result
    return _given_up(stack, sp)


@outlined
def depth_before_call(stack: CallStack, sp: int, site: int) -> int:
    """A routine that has POPped its return address, as to read a string, may call before it jumps back."""
    left, top = _given_up(stack, sp), stack.active[stack.depth]
    inside = 0 <= site - top.entry < _INLINE_REACH and not (top.entry < top.site <= site)
    if left == stack.depth - 1 and inside and rise(sp, top.sp) <= _MOST_TAKEN:
        return stack.depth
    return left
