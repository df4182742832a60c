"""One string at a time: normalising, sentences, protected spans, words and the vocabulary."""
