"""A user's terms: finding them in a text, and having any engine use them."""
