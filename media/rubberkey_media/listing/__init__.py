"""BASIC as text, both ways."""
