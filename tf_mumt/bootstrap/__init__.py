"""The lexicon and the first translations, from counts alone."""
