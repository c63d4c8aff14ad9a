"""The instructions that are worth translating, as plain values."""

from typing import NamedTuple

from rubberkey.compiler.translation.survey import Survey

_MOST = 6000  # instructions; each takes some milliseconds to compile


class Site(NamedTuple):
    """An instruction as a survey found it."""

    address: int
    place: int
    code: int  # four bytes, the first lowest
    changed: int  # the bits of those that did not stay so
    arrivals: tuple[int, ...]  # from an instruction that many bytes before it; first, from anywhere else

    @property
    def hits(self) -> int:
        return sum(self.arrivals)


def hottest(survey: Survey, left_out: float) -> list[Site]:
    """The hottest first."""
    tallies = survey.tallies[1 : survey.count + 1]
    found = [Site(each.address, each.place, each.code, each.changed, (*each.arrivals,)) for each in tallies]
    found.sort(key=lambda site: -site.hits)
    spare = left_out * sum(site.hits for site in found)
    while found and (spare := spare - found[-1].hits) > 0:
        found.pop()
    return found[:_MOST]


def shares(sites: list[Site]) -> dict[int, float]:
    """Of all that ran, by a mark that is the same wherever the same opcode is in the same place."""
    total = sum(site.hits for site in sites)
    return {(site.place << 16 | site.address) << 8 | site.code & 0xFF: site.hits / total for site in sites}


def covered(running: dict[int, float], marks: frozenset[int]) -> float:
    """How much of those `shares` a translation with these marks has."""
    return sum(map(running.__getitem__, marks.intersection(running)))
