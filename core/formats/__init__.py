"""Files, read as scores and written from them."""
