"""Following a performance in its score: which bars were played, when, and which note was which."""
