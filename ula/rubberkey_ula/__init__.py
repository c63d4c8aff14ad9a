"""The hardware round the CPU: timing, paging, picture, sound, keyboard matrix and tape signal."""
