"""`rubberkey debug`. shell.py reads the lines, commands.py obeys them, and the rest are the commands."""
