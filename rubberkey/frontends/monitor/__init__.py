"""`rubberkey debug`. shell.py reads the lines, and the other modules hold the commands by topic."""
