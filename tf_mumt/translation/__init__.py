"""Translation: text in, a back end, text out."""
