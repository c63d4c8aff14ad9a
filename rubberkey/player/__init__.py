"""An interactive run of the emulator, with no toolkit in it. A `Host` gives it picture, sound and input."""
