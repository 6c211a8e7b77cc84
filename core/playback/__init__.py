"""Sending a score to a synthesiser."""

BUILT_IN = "Built-in sound"
VIRTUAL = "Virtual port for a DAW"
SLOWEST, FASTEST = 0.25, 4.0  # times the written tempo
