"""Finding a tune in a collection."""
