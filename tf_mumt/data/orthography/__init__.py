"""Learning how each language is written from its own text."""
