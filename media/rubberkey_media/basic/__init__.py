"""Sinclair BASIC as text and as the bytes that the ROM stores."""
