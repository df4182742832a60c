from dataclasses import dataclass


@dataclass
class Settings:
    verbose: bool = False
    own_classes: int = 200
    class_affix: int = 2
    few_words: int = 700_000
    views: tuple = ((5, 0),)
    small_views: tuple = ((4, 0), (0, 0), (0, 4))
    diagonal_rounds: tuple = (2, 3)
    hmm_rounds: tuple = (3, 4)
    link_discount: float = 0.5
    unlinked: float = 0.2
    same_spelling: float = 1.0
    link_floor: float = 0.05
    link_threshold: float = 0.45
    longest_singleton: tuple = ((1_000_000, 5), (6_000_000, 3), (2**62, 1))
    loose_singletons: int = 1
    phrase_discount: float = 0.6
    stem: int = 4
    orientation_smoothing: float = 1.0
    lexical_smoothing: float = 1.0
    least_drops: int = 3
    options: int = 12
    typical_jump: float = 0.5
    least_part: int = 3
    tuning_alternatives: int = 40
    chrf_share: float = 0.5
    tuning_pull: float = 30.0
    tuning_sharpness: float = 3.0
    tuning_caution: float = 0.2


SETTINGS = Settings()
