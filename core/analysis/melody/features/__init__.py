"""The numbers that describe a note to the network, each scaled to lie near 0."""
