"""Documents to segments and back, with nothing changed but the text. It knows no translator."""
