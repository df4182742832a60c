"""The stages of a config that lists none: each objective gets a share that follows its data."""

from itertools import combinations

from tf_mumt.config.settings import UNWANTED, Config
from tf_mumt.config.train import DEFAULT_STAGES, Objective, Stage
from tf_mumt.training.batches.prepared import OWN_SYNTHETIC, PreparedData

# How EM divides the share of the synthetic pairs. Left to its own translations alone, a model drifts.
EM_SHARES: dict[Objective, float] = {"back_translation": 0.5, "cross_translation": 0.2, "lexicon": 0.3}


def with_stages(config: Config, data: PreparedData) -> Config:
    """They are worked out at each launch, so that a copy of a run's config suits other data too."""
    return config if config.train.lists_stages else config.changed(train={"stages": _stages(config, data)})


def _stages(config: Config, data: PreparedData) -> tuple[Stage, ...]:
    """EM runs where it has something to add: monolingual text, or two languages that have no pairs."""
    sizes: dict[Objective, float] = {"lexicon": 0.0, "supervised": 0.0}
    for corpus in data.corpora:
        if corpus.kind not in ("monolingual", "labels"):
            priority = 1 if config.wants(*(config.languages[each] for each in corpus.languages)) else UNWANTED
            size = priority * (corpus.text.lengths().sum() / 2) ** (1 / config.train.temperature)
            if corpus.kind == OWN_SYNTHETIC:
                sizes["lexicon"] += size
            else:
                sizes["supervised"] += 2 * size  # both ways
    if not any(sizes.values()):  # no synthetic pair came through, so the text must teach itself
        sizes = {"mass": 1.0}
    mix = {name: float(size / sum(sizes.values())) for name, size in sizes.items()}
    paired = {frozenset(corpus.languages) for corpus in data.given}
    lacks_pairs = any(frozenset(each) not in paired for each in combinations(range(len(config.languages)), 2))
    first, second = DEFAULT_STAGES
    if config.train.em and (lacks_pairs or any(corpus.kind == "monolingual" for corpus in data.corpora)):
        later = mix | {name: share * (mix.get("lexicon") or 1) for name, share in EM_SHARES.items()}
        em = _stage(second.name, second.share, later)
        return _stage(first.name, first.share, mix), em.model_copy(update={"hand_over": True})
    return _stage(first.name, first.share, mix), _stage("no EM", second.share, mix)


def _stage(name: str, share: float, mix: dict[Objective, float]) -> Stage:
    return Stage(
        name=name, share=share, objectives={key: round(each, 3) for key, each in mix.items() if each}
    )
