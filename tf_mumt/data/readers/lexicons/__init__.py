"""Lexicographers' dictionaries, which hold both a word list and example sentences."""
