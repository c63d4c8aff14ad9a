"""Power-on, and the turn from one frame to the next."""

from rubberkey_ula import deck, generators
from rubberkey_ula.ports import EAR_ECHO_BITS
from rubberkey_ula.state import Ula
from rubberkey_ula.timing import TIMINGS


def power_on(ula: Ula, model: str, issue: int, kempston: bool) -> None:
    """Set up a zeroed structure."""
    ula.timing = TIMINGS[model]
    ula.has_128k_ports = model == "128k"
    ula.has_kempston = kempston
    ula.ear_echo_bits = EAR_ECHO_BITS[issue if model == "48k" else 3]
    ula.deck.stop_bits = deck.STOP | (deck.STOP_48K if model == "48k" else 0)


def end_frame(ula: Ula) -> None:
    ended = ula.frame & 3
    sources = ula.sound_starts[(ended + 1) & 3]
    generators.copy(sources, ula.sound_starts[ended])
    count = ula.sound_counts[ended]
    # With no AY, only the last level matters.
    for number in range(0 if ula.has_128k_ports or count == 0 else count - 1, count):
        generators.apply(sources, ula.sound_events[ended][number])
    if ula.has_128k_ports:
        generators.next_frame(sources, ula.timing.frame)
    deck.end_frame(ula.deck, ula.timing.frame)

    ula.frame += 1
    ula.sound_counts[(ula.frame + 1) & 3] = 0
    ula.change_counts[ula.frame & 1] = ula.sampled_until[ula.frame & 1] = 0
