"""The turn from one frame to the next."""

from rubberkey_ula import deck, generators
from rubberkey_ula.devices import floating_bus
from rubberkey_ula.logs import log_start
from rubberkey_ula.state import LOG_LENGTH, Ula


def end_frame(ula: Ula) -> None:
    ended = ula.frame & 3
    count = ula.sound_counts[ended]
    for chip in range(1 + ula.has_second_ay):
        sources = generators.at_start(ula, chip, (ended + 1) & 3)
        generators.copy(sources, generators.at_start(ula, chip, ended))
        # With no AY, only the last level matters.
        for number in range(0 if ula.has_ay or count == 0 else count - 1, count):
            event = generators.event_for(chip, ula.sound_events[ended][number])
            if event >= 0:
                generators.apply(sources, event)
        if ula.has_ay:
            generators.next_frame(sources, ula.timing.frame)
    deck.end_frame(ula.deck, ula.timing.frame)
    if ula.holds_bus:
        floating_bus.hold(ula, ula.timing.frame)
        ula.last_contended_at = 0

    ula.frame += 1
    ula.sound_counts[(ula.frame + 1) & 3] = 0
    ula.sampled_until[ula.frame & 1] = 0
    ula.log_ends[1] = ula.log_ends[0]
    ula.log_ends[0] = LOG_LENGTH - log_start(ula.log_ends[1])
