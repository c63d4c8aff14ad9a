"""Sinclair BASIC as the ROM stores it."""
