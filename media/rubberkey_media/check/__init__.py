"""The faults of a listing."""
