"""Joins hot instructions into blocks: trees that are entered only at the root, and left at any branch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rubberkey.compiler.translation.sites import Site
from rubberkey_z80.cpu import Cpu
from rubberkey_z80.effects import LONGEST, Effects, examine
from rubberkey_z80.instructions import jumps
from rubberkey_z80.instructions.blocks import transfer
from rubberkey_z80.instructions.loads import ld_ir_a

PAGE = 0x2000  # the least that any machine maps as one
_LONGEST_WAIT = 7  # T-states, of one cycle
_DEEPEST = 40  # instructions; the interpreter runs a block that might not end before the deadline
_SCRAP, _SELDOM = 6, 0.001  # instructions; of all that ran
_MAIN_WAY = 0.97  # of an instruction's arrivals, for it to be part of the block that they come from

Key = tuple[int, int]  # an address and its place


@dataclass(eq=False)
class Instruction:
    """One that can be translated, with those that follow it in its block."""

    site: Site
    effects: Effects
    fixed: bool  # in ROM, so that its bytes need no check
    exits: dict[int, int] = field(default_factory=dict)  # how often it went on to each known address
    followers: dict[int, Instruction] = field(default_factory=dict)  # by address
    returns_to: int | None = None  # most likely, if it is a RET and the block has its CALL

    @property
    def onward(self) -> int:
        return self.site.address + self.effects.length & 0xFFFF

    @property
    def uses_port(self) -> bool:
        return bool(self.effects.ports_read) or self.effects.writes_port

    @property
    def is_copy(self) -> bool:
        """Whether it is LDIR or LDDR."""
        return self.effects.jumps and self.effects.steps[-1][0] is transfer

    @property
    def is_return(self) -> bool:
        return self.effects.steps[-1][0] in (jumps.ret, jumps.ret_if)

    def byte(self, offset: int) -> int | None:
        """None if the program changes it."""
        return None if self.site.changed >> 8 * offset & 0xFF else self.site.code >> 8 * offset & 0xFF

    def key_of(self, address: int) -> Key:
        """Of another address. Outside this page, its place is not known."""
        site = self.site
        return address, site.place + address - site.address if address ^ site.address < PAGE else -1

    def longest(self) -> tuple[int, int]:
        """The most T-states and opcode fetches from its start to any end of its block."""
        rest = [follower.longest() for follower in self.followers.values()] or [(0, 0)]
        own = self.effects.tstates + _LONGEST_WAIT * self.effects.cycles
        return own + max(tstates for tstates, _ in rest), 2 + max(fetches for _, fetches in rest)

    def straight_on(self) -> Iterator[Instruction]:
        """It and those after it in memory and in the block, as far as the first that could change them."""
        yield self
        if not self.effects.writes and (follower := self.followers.get(self.onward)):
            yield from follower.straight_on()


def plan(machine: type[Cpu], sites: Sequence[Site], fixed: Sequence[range]) -> list[Instruction]:
    """The root of each block, the hottest first. `fixed` are the places of ROM."""
    found = {(site.address, site.place): each for site in sites if (each := _usable(machine, site, fixed))}
    main_ways: dict[Instruction, Instruction] = {}  # to each from the one before it
    for each in found.values():
        _count_exits(each, found)
        for address, count in each.exits.items():
            follower = found.get(each.key_of(address))
            if follower and count >= _MAIN_WAY * follower.site.hits and _may_follow(follower, each):
                main_ways[follower] = each

    roots: list[Instruction] = []
    placed: set[Instruction] = set()

    def grow(each: Instruction, depth: int, after_call: int | None = None) -> None:
        placed.add(each)
        each.returns_to = after_call if each.is_return else None
        for address in each.exits if depth < _DEEPEST else ():
            follower = found.get(each.key_of(address))
            if follower and follower not in placed and main_ways.get(follower) is each:
                each.followers[address] = follower
                calls = each.effects.writes and address == each.effects.target
                grow(follower, depth + 1, each.onward if calls else after_call)

    # Those that follow nothing come first. Of the rest, only what lay too deep is still unplaced.
    for root in sorted(found.values(), key=lambda each: (each in main_ways, each.site.place)):
        if root not in placed:
            roots.append(root)
            grow(root, 1)
    seldom = _SELDOM * sum(site.hits for site in sites)
    kept = (root for root in roots if root.site.hits >= seldom or not _is_scrap(root))
    return sorted(kept, key=lambda root: -root.site.hits)


def _is_scrap(root: Instruction) -> bool:
    """Border effects are thousands of OUTs in a row. As blocks they would only crowd the host's caches."""
    run = [*root.straight_on()]
    return len(run) <= _SCRAP and run[-1].effects.writes_port and not any(each.effects.jumps for each in run)


def _may_follow(each: Instruction, before: Instruction) -> bool:
    """A loop starts a block, so that the interpreter finds its way back in."""
    reach = 0x80 if before.effects.writes else PAGE  # a call is seldom a loop
    loops = before.effects.jumps and 0 <= before.site.address - each.site.address < reach
    return not (loops or before.uses_port or before.is_copy)


def _usable(machine: type[Cpu], site: Site, fixed: Sequence[range]) -> Instruction | None:
    effects = examine(site.code.to_bytes(LONGEST, "little"), site.address, machine)
    if not effects or effects.halts or site.address % PAGE + effects.length > PAGE:
        return None
    if effects.steps[-1][0] is ld_ir_a and not effects.steps[-1][1][0] & 8:  # LD I,A may move the deadline
        return None
    each = Instruction(site, effects, any(site.place in places for places in fixed))
    changing = {offset for offset in range(effects.length) if each.byte(offset) is None}
    if changing.intersection(effects.opcodes):
        return None
    if changing and not effects.jumps:  # it may have been a jump to the next instruction
        other = site.code ^ 1 << 8 * min(changing)
        each.effects = examine(other.to_bytes(LONGEST, "little"), site.address, machine) or effects
    return each


def _count_exits(each: Instruction, found: dict[Key, Instruction]) -> None:
    effects, hits, onward = each.effects, each.site.hits, 0
    if effects.goes_on:
        follower = found.get(each.key_of(each.onward))
        onward = hits if not effects.jumps else follower.site.arrivals[effects.length] if follower else 0
        each.exits[each.onward] = onward = min(onward, hits)
    if effects.target is not None and None not in map(each.byte, effects.operands):
        each.exits[effects.target] = hits - onward
