import re
from collections import Counter

import pytest

from rubberkey import Spectrum, games
from rubberkey_media.basic.charset import CHARACTERS, FIRST_UDG

RANKS = ["King", "Ace", *map(str, range(2, 11)), "Jack", "Queen"]
SUITS = ["Hearts", "Clubs", "Spades", "Diamonds"]
CARD_NAME = re.compile(r"\w+ of \w+")
PROMPT = re.compile("D-DEAL|D-START AGAIN|S-STICK")
ACE, KING = 1, 13


def name(card):
    return f"{RANKS[card % 13]} of {SUITS[(card - 1) // 13]}"


def total(hand):
    points = sum(min(card % 13 or 10, 10) for card in hand)
    return points + 10 if points <= 11 and any(card % 13 == 1 for card in hand) else points


def by_the_rules(deck, stick_on):
    """The player's cards, the dealer's, and what a stake of 10 wins."""
    player, dealer, rest = [deck[0], deck[2]], [deck[1], deck[3]], iter(deck[4:])
    if 21 in (total(player), total(dealer)):
        return player, dealer, 0 if total(player) == total(dealer) else 15 if total(player) == 21 else -10
    while total(player) < stick_on:
        player.append(next(rest))
    if total(player) > 21:
        return player, dealer, -10
    while total(dealer) < 17:
        dealer.append(next(rest))
    lead = 1 if total(dealer) > 21 else total(player) - total(dealer)
    return player, dealer, 10 * ((lead > 0) - (lead < 0))


def prompt(zx):
    for _ in range(50):
        zx.run(frames=20)
        if found := PROMPT.search(zx.screen.text):
            return found[0]
    raise AssertionError(zx.screen.text)


def hands_shown(zx):
    """The names of the player's cards and of the dealer's."""
    rows = [row[15:] for row in zx.screen.text.split("\n")]
    return tuple(CARD_NAME.findall("\n".join(part)) for part in (rows[13:21], rows[3:11]))


def play_hand(zx, stick_on):
    zx.press("d")
    while (offer := prompt(zx)) == "S-STICK":
        assert len(hands_shown(zx)[1]) == 1 and "Face down" in zx.screen.text
        zx.press("t" if int(re.search(r"You have +(\d+)", zx.screen.text)[1]) < stick_on else "s")
    return offer


def started(source="blackjack", seed=0):
    zx = Spectrum()
    zx.load(source, seed=seed)
    assert prompt(zx) == "D-DEAL"
    return zx


def stacked(*cards):
    """The game with its shuffle replaced by a list of cards."""
    deal = "110 RESTORE 8000: LET dealt=dealt+1: FOR n=1 TO dealt: READ card: NEXT n: RETURN\n"
    listing = re.sub(r"(?m)^110 .*\n", deal, games.listing("blackjack").decode())
    return started(f"{listing}8000 DATA {','.join(map(str, cards))}".encode())


def test_hundreds_of_hands_follow_the_rules():
    zx, bank, seen, results = started(seed=1982), 100, set(), Counter()
    for number in range(300):
        stick_on = 12 + number % 8
        offer = play_hand(zx, stick_on)
        deck = zx.basic.variables["d"]
        assert sorted(deck) == list(range(1, 53))
        player, dealer, won = by_the_rules(deck, stick_on)
        assert hands_shown(zx) == (list(map(name, player)), list(map(name, dealer)))
        bank += won
        assert re.search(
            rf"(?s)BANK \${bank}\n.*Dealer has +{total(dealer)}\n.*You have +{total(player)}\n",
            zx.screen.text,
        )
        assert (offer == "D-START AGAIN") == (bank < 10)
        if bank < 10:
            zx.press("d")
            bank = 100
            prompt(zx)
        seen.update(player + dealer)
        results[won] += 1
    assert seen == set(range(1, 53))
    assert set(results) == {-10, 0, 10, 15}


def test_the_names_at_the_edges_of_a_suit():
    zx = stacked(1, 12, 14, 13)
    play_hand(zx, 0)
    assert hands_shown(zx) == (["Ace of Hearts", "Ace of Clubs"], ["Queen of Hearts", "King of Hearts"])


@pytest.mark.parametrize(
    ("cards", "stick_on", "message", "bank"),
    [
        ((ACE, 5, KING, 6), 0, "Blackjack! You win $15", 115),
        ((ACE, 14, KING, 12), 0, "A tie", 100),
        ((5, KING, 6, ACE), 21, "Dealer has blackjack", 90),
        ((5, ACE, 6, 11), 21, "Dealer has blackjack", 90),
        ((5, KING, 6, 9, 10), 21, "You win $10", 110),
        ((KING, ACE, 8, 6), 0, "You win $10", 110),
        ((KING, 10, 2, 6, 9), 0, "Dealer is bust", 110),
        ((KING, 10, 2, 6, 12), 13, "Bust! Dealer wins", 90),
        ((2, 10, 15, 9, 28, 41, 3, 16, 1, 14, 27, 4), 21, "You win $10", 110),
    ],
    ids=[
        "natural",
        "naturals",
        "ten up",
        "ace up",
        "21 in three",
        "soft 17",
        "dealer bust",
        "bust",
        "ten cards",
    ],
)
def test_stacked_decks(cards, stick_on, message, bank):
    zx = stacked(*cards)
    assert play_hand(zx, stick_on) == "D-DEAL"
    assert message in zx.screen.text and f"BANK ${bank}\n" in zx.screen.text


def card_shown(zx, row, column):
    """A small card's index and pip, from the screen. The pips are UDGs A to D."""
    rows = [line.ljust(32) for line in zx.screen.text.split("\n")]
    return rows[row + 1][column + 1 : column + 3].strip(), rows[row + 2][column + 2]


@pytest.mark.parametrize("count", [5, 8, 9, 12])
def test_every_card_of_a_long_hand_can_be_read(count):
    hand = [*[1, 14, 27, 40, 2, 15, 28, 41, 3, 16, 29][: count - 1], 49]  # the 10 of Diamonds
    zx = stacked(hand[0], 10, hand[1], 9, *hand[2:])
    zx.press("d")
    for _ in hand[2:]:
        assert prompt(zx) == "S-STICK"
        zx.press("t")
    prompt(zx)
    for place, card in enumerate(hand):
        rank, pip = RANKS[card % 13], CHARACTERS[FIRST_UDG + (card - 1) // 13]
        row = 12 + place // 4 * (5 if count < 9 else 3)
        assert card_shown(zx, row, place % 4 * 3) == (rank if rank.isdigit() else rank[0], pip)
        assert (name(card) if count < 9 else f"{rank} {pip}") in zx.screen.text


def test_the_pips_of_a_card_stand_apart():
    zx = stacked(5, 9, 6, 9)
    play_hand(zx, 0)
    pips = zx.screen.pixels[24 + 4 * 8 :][:24, 32 + 4 * 8 :][:, :24, 1] == 0  # the dealer's second 9
    for inked in pips.any(axis=0), pips.any(axis=1):
        assert re.fullmatch(r"0*1+00+1+00+1+0*", "".join(map(str, inked.astype(int))))


def test_going_broke_returns_to_the_start():
    zx = stacked(5, KING, 6, ACE)
    assert [play_hand(zx, 0) for _ in range(10)] == ["D-DEAL"] * 9 + ["D-START AGAIN"]
    zx.press("x")
    assert prompt(zx) == "D-START AGAIN"
    zx.press("d")
    assert prompt(zx) == "D-DEAL" and "BANK $100" in zx.screen.text


def test_the_shuffle_favours_no_card():
    tally = (
        "1200 DIM c(52): FOR i=1 TO 260: LET dealt=0: FOR j=1 TO 4: GO SUB nextcard: LET c(card)=c(card)+1\n"
        "1205 NEXT j: FOR n=1 TO 52: LET d(n)=n: NEXT n: NEXT i: STOP\n"
    )
    zx = Spectrum()
    zx.load(re.sub(r"(?m)^1200 .*\n", tally, games.listing("blackjack").decode()).encode(), seed=7)
    while not zx.basic.report:
        zx.run(frames=500)
    counts = zx.basic.variables["c"]
    assert sum(counts) == 52 * 20
    assert sum((count - 20) ** 2 / 20 for count in counts) < 88  # chi-squared: 51 degrees, 1 in 1,000
