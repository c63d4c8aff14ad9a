"""Plays a tape's pulses, and starts and stops the tape as a loader listens or not."""

from rubberkey_ula.state import Deck

# A pulse is a word: its length in T-states, its level, or an order to stop.
LENGTH_BITS, STOP_48K, STOP, LEVEL_SHIFT = (1 << 29) - 1, 1 << 29, 1 << 30, 31

# Who works the buttons. A tape stopped by hand stays so until the loader has given up.
AUTOMATIC, PLAYED_BY_HAND, STOPPED_BY_HAND = range(3)

LISTENING = 16  # reads a frame; a program that only tests the board's issue makes fewer
GAP = 35_000  # T-states; a longer pulse is silence between blocks
BLOCK_END = 4  # pulses after the last one that a loader needs: a tail, a closing edge and the pause
# Frames without a listener before the tape stops. Within a block it runs on for longer, because
# the ROM looks away for a second of the pilot tone.
PATIENCE_IN_GAP, PATIENCE_IN_BLOCK = 2, 75
GLANCES = 3  # a loader that has come back to one pause so often is waiting for its end


def seek(deck: Deck, index: int) -> None:
    """Stop at the start of a pulse."""
    deck.playing = deck.glances = 0
    deck.index = deck.heard_index = index
    deck.pulse_ends = deck.pulses[index] & LENGTH_BITS if index < deck.length else 0


def start(deck: Deck, t: int) -> None:
    if not deck.playing and deck.index < deck.length:
        deck.playing = 1
        deck.pulse_ends += t
        deck.heard_index = deck.index
        deck.unheard_frames = 0


def advance(deck: Deck, t: int) -> None:
    while deck.playing and deck.pulse_ends <= t:
        deck.index += 1
        if deck.index == deck.length or deck.pulses[deck.index] & deck.stop_bits:
            seek(deck, deck.index if deck.index == deck.length else deck.index + 1)
            deck.control = AUTOMATIC
        else:
            deck.pulse_ends += deck.pulses[deck.index] & LENGTH_BITS


def stop(deck: Deck, t: int) -> None:
    advance(deck, t)
    if deck.playing:
        deck.playing = 0
        deck.pulse_ends -= t


def hear(deck: Deck, t: int) -> None:
    """A loader has read the EAR bit."""
    advance(deck, t)
    deck.listens += 1
    deck.heard_index = deck.index
    if deck.listens == LISTENING and deck.control == AUTOMATIC:
        start(deck, t)


def _is_gap(deck: Deck, index: int) -> bool:
    return deck.pulses[index] & LENGTH_BITS > GAP


def end_frame(deck: Deck, frame_length: int) -> None:
    advance(deck, frame_length)
    deck.unheard_frames = 0 if deck.listens >= LISTENING else deck.unheard_frames + 1
    deck.listens = 0
    if deck.playing:
        deck.pulse_ends -= frame_length
        if deck.control != AUTOMATIC:
            return
        in_gap = _is_gap(deck, deck.index) and deck.index - deck.heard_index <= BLOCK_END
        glances = deck.glances
        if in_gap and glances < GLANCES and deck.unheard_frames >= PATIENCE_IN_GAP:
            seek(deck, deck.index)
            deck.glances = glances + 1
        elif deck.unheard_frames >= PATIENCE_IN_BLOCK:
            sat_out = glances >= GLANCES and _is_gap(deck, deck.heard_index)
            seek(deck, deck.heard_index + (1 if sat_out else 0))  # so that no sound has gone by unheard
        elif deck.unheard_frames == 0 and not in_gap:
            deck.glances = 0
    elif deck.unheard_frames >= PATIENCE_IN_BLOCK:
        deck.unheard_frames = 0
        deck.control = AUTOMATIC
