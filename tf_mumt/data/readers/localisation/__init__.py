"""What translation tools keep: memories and message catalogues."""
