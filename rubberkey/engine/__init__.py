"""Owns a machine's time and inputs: running, waiting, typing, history and RZX playback."""
