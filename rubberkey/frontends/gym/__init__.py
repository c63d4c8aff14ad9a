"""Gymnasium environments. `rubberkey.gym` is their public door."""
