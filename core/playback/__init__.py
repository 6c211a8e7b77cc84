"""Sending a score to a synthesiser."""
