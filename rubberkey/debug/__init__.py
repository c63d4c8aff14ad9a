"""The debugger: breakpoints, stepping both ways, profiles and coverage. It returns data, and never prints."""
