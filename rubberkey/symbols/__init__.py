"""Labels, source lines and expressions. It never runs a machine."""
