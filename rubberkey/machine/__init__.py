"""Joins CPU, ULA, ROM and tape into a running Spectrum: bus, run loop and ROM traps."""
