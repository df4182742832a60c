"""From translated lines to word links, phrase tables and their weights."""
