"""The chart of a variation set: how far each variation keeps the melody, the bass and the harmony."""
