"""Beats and bars for music that was played without a click."""
