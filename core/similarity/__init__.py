"""How alike pieces are."""
