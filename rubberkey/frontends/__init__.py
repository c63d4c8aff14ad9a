"""The command, the window, the monitor, batch and the pytest plugin."""
