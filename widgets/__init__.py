"""Views that take values and emit signals."""
