"""The bundled games. Each is a BASIC listing that becomes a tape when it is loaded."""

from pathlib import Path

GAMES = {
    "b-jack": "twist or stick against a dealer who just names a total",
    "blackjack": "the casino game, with a real deck and a bankroll",
    "twenty-one": "add 1, 2 or 3 in turn with the computer; making 21 wins",
}


def listing(name: str) -> bytes:
    return Path(__file__).with_name(f"{name}.bas").read_bytes()
