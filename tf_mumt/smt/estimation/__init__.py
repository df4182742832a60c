"""From text and translated lines to vocabularies, language models, phrase tables and weights."""
