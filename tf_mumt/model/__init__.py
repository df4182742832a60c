"""The encoder-decoder, its objectives and the EM step."""
