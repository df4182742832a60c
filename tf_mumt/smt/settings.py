from dataclasses import dataclass, replace

from tf_mumt.smt.decoder.search import Effort


@dataclass
class Settings:
    verbose: bool = False
    own_classes: int = 200
    class_affix: int = 2
    few_words: int = 700_000
    views: tuple = ((5, 0),)
    small_views: tuple = ((4, 0), (0, 0), (0, 4))
    diagonal_rounds: tuple = (1, 2, 1)
    hmm_rounds: tuple = (3, 4, 2)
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
    spelling_smoothing: float = 2.0
    spelling_reach: float = 10.0
    regular_gain: float = 0.3
    sure_cognate: float = 0.6
    frequency_match: float = 1.0
    unattested_cost: float = 3.0
    near_cognate: float = 5.0
    seed_temperature: float = 0.05
    seed_commonness: float = 0.6
    seed_weight: float = 10.0
    matching_trust: float = 30.0
    most_trust: float = 0.8
    spelling_bonus: float = 0.5
    pair_bonus: float = 0.5
    cognate_rounds: tuple = ((8000,), (8000, 30000))
    cognate_bonus: float = 0.2
    least_respelt: float = 0.2
    least_spread: float = 0.4
    synthetic_weight: float = 0.3
    least_tuning_pairs: int = 50
    tuning_rounds: int = 3
    negligible_share: float = 0.015
    least_closeness: float = 0.45
    ample_pair_characters: int = 350_000
    rounds: tuple = (0.3, 0.3, 0.5, 1)
    related_rounds: tuple = (1, 1)
    related_effort: Effort = Effort(3, 10, 6, 1)
    quick_effort: Effort = Effort(4, 14, 8, 3)
    induced_effort: Effort = Effort(4, 20, 8, 2)
    mining_effort: Effort = Effort(1, 4, 4, 0)
    back_weight: float = 1.0
    forward_weight: float = 0.3
    pair_weight: float = 3.0
    mined_weight: float = 1.5
    memory: float = 0.5
    realign: bool = True
    dump: str = ""
    most_words_side_by_side: int = 12_000_000


SETTINGS = Settings()


@dataclass(frozen=True)
class Budget:
    """How much work some minutes buy. It never reads the clock, so that a run can be repeated."""

    round_words: int  # back-translated in a round, each way
    converted_words: int  # of a relative's pairs; half as many of each language are back-translated or mined
    tuning_words: int
    mining_rounds: int
    effort: float = 1.0  # of matching, up to 1

    @classmethod
    def of(cls, minutes: float, mining_rounds: int) -> "Budget":
        return cls(
            int(25_000 * max(minutes, 2)),
            int(250_000 * max(minutes, 1)),
            int(min(1500 * max(minutes, 1), 30_000)),
            mining_rounds,
        )

    def shared(self, induced: int, converted: int) -> "Budget":
        """For each of so many links."""
        return replace(
            self,
            round_words=self.round_words // max(induced, 1),
            converted_words=self.converted_words // max(induced, converted, 1),
            effort=min(1, 3 / max(induced, 1)),
        )
