"""The monitor of `rubberkey debug`. shell.py reads lines, and commands.py finds the command for each."""
