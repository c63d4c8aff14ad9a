"""The keyboard matrix and the Kempston joystick."""

# By address line from A8, and by data bit from 0.
HALF_ROWS = (
    "caps z x c v",
    "a s d f g",
    "q w e r t",
    "1 2 3 4 5",
    "0 9 8 7 6",
    "p o i u y",
    "enter l k j h",
    "space symbol m n b",
)
KEY_BITS = {
    key: 1 << (8 * row + bit) for row, keys in enumerate(HALF_ROWS) for bit, key in enumerate(keys.split())
}
JOYSTICK_BITS = {f"joy-{name}": 1 << bit for bit, name in enumerate(("right", "left", "down", "up", "fire"))}


def with_ghosts(keys: int) -> int:
    """The keys that are read as down. No key has a diode, so half-rows that share a column read alike."""
    rows = keys.to_bytes(len(HALF_ROWS), "little")
    for joining in range(len(rows)):
        rows = bytes(row | rows[joining] if row & rows[joining] else row for row in rows)
    return int.from_bytes(rows, "little")


def keys_down(keys: int, port: int) -> int:
    """A 1 for each column with a key down in any half-row that the port's high byte selects."""
    columns = 0
    unselected = port >> 8
    while keys:
        if not unselected & 1:
            columns |= keys & 0x1F
        keys >>= 8
        unselected >>= 1
    return columns
