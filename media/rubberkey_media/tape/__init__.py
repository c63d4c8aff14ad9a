"""Tapes: the plain value, and a reader and writer for each format."""
