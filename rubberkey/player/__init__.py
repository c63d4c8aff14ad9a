"""An interactive run, with no toolkit in it. A `Host` lends it picture, sound and input."""
