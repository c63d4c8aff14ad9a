"""Reads the screen as text. It never runs a machine."""
