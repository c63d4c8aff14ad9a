"""Cycle counts, profiles, coverage, breakpoints and history. `Spectrum` has them through api.py."""
