"""`Spectrum` and its views: a thin front door to the engine and the debugger."""
