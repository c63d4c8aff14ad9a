"""What the product says to a terminal."""

import sys


def complain(message: object) -> None:
    print(f"rubberkey: {message}", file=sys.stderr)
