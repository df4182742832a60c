"""A run's orthographies, and its text as the engines are to learn it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from tf_mumt.config.settings import Config
from tf_mumt.data.corpus import Corpus
from tf_mumt.data.inspection import Inspection
from tf_mumt.data.orthography.learning import overruled, own_lines
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.languages import Direction
from tf_mumt.training.preparing.held_out import HeldOut
from tf_mumt.training.preparing.inheritance import vocabulary_of


def orthographies_for(config: Config, inspection: Inspection) -> Orthographies:
    """A language keeps the one that the network in `train.start_from` has learnt it in."""
    by_tag = dict(inspection.orthographies)
    if config.train.start_from:
        inherited = Orthographies.of(vocabulary_of(config.train.start_from)).by_tag
        by_tag |= {tag: overruled(inherited[tag], config, tag) for tag in by_tag.keys() & inherited.keys()}
    return Orthographies.identifying(by_tag, {tag: own_lines(tag, inspection.corpora) for tag in by_tag})


def respelt(
    orthographies: Orthographies, inspection: Inspection, held_out: HeldOut
) -> tuple[Inspection, HeldOut]:
    def corpora(given: Mapping[Any, Corpus]) -> dict[Any, Corpus]:
        return {
            key: replace(each, sample=respell(each.sample), respell=respell)
            for key, each in given.items()
            for respell in [partial(orthographies.rows, each.languages)]
        }

    def pairs(given: Mapping[Direction, Any]) -> dict[Direction, Any]:
        return {direction: orthographies.rows(direction, rows) for direction, rows in given.items()}

    texts = {name: corpora(getattr(inspection, name)) for name in ("monolingual", "parallel", "synthetic")}
    lists = {name: pairs(getattr(inspection, name)) for name in ("dictionaries", "validation")}
    excluded = {tag: set(orthographies.plain(list(lines), tag)) for tag, lines in held_out.excluded.items()}
    return (
        replace(inspection, **texts, **lists),  # type: ignore[arg-type]
        replace(held_out, pairs=pairs(held_out.pairs), excluded=excluded),
    )
