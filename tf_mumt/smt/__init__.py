"""The phrase-based translator (statistical machine translation): its decoder, and how it is learnt."""
