"""Wiring: the window's controllers and the command line."""
