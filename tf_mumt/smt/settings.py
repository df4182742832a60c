"""The choices that shape the phrase-based translator, and how much work a budget buys.

`benchmarks/phrase_ablation.py` switches them off one at a time. Sizes that only bound time or memory stand
beside the code that they bound.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    # Word alignment
    views: tuple[tuple[int, int], ...] = (
        (4, 0),
        (0, 0),
        (0, 4),
    )  # first, all and last letters: rare forms share counts
    hmm_rounds: int = 4  # neighbouring words mostly stay neighbours
    link_discount: float = 0.5  # or a rare word takes every word that stands near it
    same_spelling: float = 1.0  # sightings granted to equal spellings: names and loans
    link_threshold: float = 0.4  # on the mean of both directions' posteriors

    # Phrase tables
    phrase_discount: float = 0.6  # a pair seen once is less likely than its count says
    stem: int = 4  # letters; lexical weights over stems still work for rare forms
    droppable_words: int = 60  # the commonest; any other word with no link was missed by the aligner
    least_part: int = 3  # sightings; rarer words make false compounds
    class_affix: int = 2  # letters that stand for a word in the class model, and carry its agreement
    own_classes: int = 200  # the commonest words are classes by themselves: they carry the grammar
    typical_jump: float = 0.5  # of its reordering cost, foreseen when the search ranks spans

    # Tuning
    tuning_rounds: int = 3
    chrf_share: float = (
        0.5  # BLEU alone is too sparse for small sets and long words; chrF alone rewards padding
    )
    tuning_sharpness: float = 3.0  # of the softmax over a line's alternatives, so that the best count most
    tuning_caution: float = 0.2  # towards the last weights: n-best lists say little of distant ones
    tuning_prior: float = 30.0  # towards the first weights, divided by the lines: few say little

    # What each kind of evidence counts for, where a back-translated line counts 1
    pair_weight: float = 3.0
    mined_weight: float = 1.5
    seed_weight: float = 10.0  # a word's guesses, together
    listed_weight: float = 5.0  # a listed word's entries, on top of what outweighs the counts
    listed_frequency_match: float = 0.6  # an entry far rarer or commoner than its word is seldom meant
    synthetic_weight: float = 0.3  # against real pairs, of those with a side that a machine made

    # Text with no pairs
    spelling_bonus: float = 0.5  # for look-alike words, in matching
    least_similarity: float = 0.3  # of spellings; any two words share that much by chance
    pair_bonus: float = 0.5  # for words that are linked in pairs, in matching
    least_seed_bonus: float = 0.25  # matching starts from the pairs that have more, as the surest
    matching_starts: int = 4  # one start may settle on a wrong matching
    line_weight: float = 1.7  # of a word's whole line, which tells its topic, against its neighbours
    flattened_directions: int = 20  # the leading ones tell of frequency and word class more than of meaning
    csls_neighbours: int = 5  # their mean similarity is taken off, or a few words match everything
    rank_cost: float = 0.03  # on the log ratio of two words' ranks: a translation is about as common
    one_sided: float = 0.4  # the weight of a match that only one of its words prefers
    stem_weight: float = 1.2  # how much a rare word borrows of its other forms' contexts
    seed_temperature: float = 0.05  # of the softmax over matching scores
    seed_commonness: float = 0.6  # the power of a candidate's count: common words are likelier translations
    rounds: tuple[float, ...] = (0.25, 0.4, 0.8)  # of back-translation, as shares of Budget.round_words
    memory: float = 0.5  # what is left of a round's counts in the next
    least_agreement: float = (
        0.2  # between the text's halves; working lexicons reach 0.4, failed ones stay under 0.1
    )

    # Mining
    bigram_weight: float = (
        0.5  # against one word: a rough translation keeps words more often than their order
    )
    least_margin: float = 0.15  # over a line's next best partners; stock sentences have many close ones
    sure_margin: float = 0.23  # to be trained on, where a wrong pair costs more
    least_sure_share: float = 0.02  # of the lines; fewer are likenesses by chance, not translations
    mined_a_pass: float = (
        0.015  # the share of a sample's words that must find partners, for each further pass
    )

    # Neighbours
    ample_characters: int = 1_400_000  # of pairs, both sides; with fewer, the rest of the text is tried too
    ample_share: float = 0.67  # of a language's lines; so many pairs are ample too
    least_gain: float = 1.2  # times a language's own pairs, that converted ones must be worth
    fit_power: float = 6.0  # of a way's fit against the best one's, which gives the weight of its evidence
    least_weight: float = 0.2  # a way that would count for less is not worth its time
    spelling_reach: float = 35.0  # times the closeness: the log odds against a word having no cognate
    farthest_respelling: float = 9.0  # log odds; none is looked for beyond
    near_cost: float = (
        5.0  # log odds against a respelling that counts towards closeness; dearer ones are chance
    )
    sure_cognate: float = (
        0.6  # the share at which a pair teaches spelling changes, so that doubts do not spread
    )
    regular_gain: float = 0.3  # a letter, in log odds against chance; pairs with less are no cognates
    context_smoothing: float = 2.0  # sightings that the next shorter context counts for: long ones are rare
    frequency_match: float = 1.0  # a cognate is about as common as its word
    unattested_cost: float = 3.0  # log odds against a respelling that the text lacks
    least_respelt: float = 0.2  # the share at which such a respelling becomes a word
    matching_trust: float = 0.8  # against spelling, for the commonest words: many of them are no cognates
    half_trusted: int = 30  # sightings that earn half of that trust: a rare word's contexts mislead
    cognate_bonus: float = 0.2  # in matching
    back_weight: float = 0.4  # of text back-translated by way of the relative, if it is as large as the pairs

    # Corrections
    old_pair_weight: float = 0.1  # against a corrected pair, in the features of the corrections' phrases
    new_word_bonus: float = 1.0  # for each word of those phrases, which the old text's n-grams underrate


SETTINGS = Settings()


@dataclass(frozen=True)
class Budget:
    """It never reads the clock, so that a run can be repeated."""

    round_words: int  # back-translated in a round, each way
    converted_words: int  # of a relative's pairs
    back_translated_words: int  # of a language with a relative, or of each that is mined
    tuning_words: int
    mining_rounds: int
    effort: float = 1.0  # of matching, up to 1

    @classmethod
    def of(cls, minutes: float, mining_rounds: int) -> "Budget":
        """Two cores need up to half of the minutes for it. Past an hour, the network gets all further time."""
        minutes = min(max(minutes, 1), 60)
        rates = 25_000, 250_000, 110_000
        round_words, converted, back_translated = (int(rate * minutes) for rate in rates)
        return cls(
            max(round_words, 50_000),
            converted,
            back_translated,
            min(int(1500 * minutes), 30_000),
            mining_rounds,
        )

    def shared(self, paired: int, induced: int, converted: int) -> "Budget":
        """For each of so many links of each kind."""
        return replace(
            self,
            round_words=self.round_words // max(induced, 1),
            converted_words=self.converted_words // max(converted, 1),
            back_translated_words=self.back_translated_words // max(induced, converted, 1),
            tuning_words=self.tuning_words // max(paired, 1),
            effort=min(1, 3 / max(induced, 1)),
        )
