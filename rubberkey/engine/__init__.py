"""Owns time and inputs: running, waiting, typing, loading, the timeline and symbols."""
