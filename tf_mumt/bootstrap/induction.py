"""Induce a lexicon for any number of languages, from as few links as will join them all."""

from collections.abc import Mapping, Sequence
from itertools import combinations, permutations

import numpy as np
from scipy.sparse import csgraph

from tf_mumt.bootstrap.language_model import LanguageModel
from tf_mumt.bootstrap.lexicon import Lexicon
from tf_mumt.bootstrap.link import Language, link
from tf_mumt.bootstrap.words import Words

BYTES_A_LANGUAGE = 10_000_000
BYTES_IN_ALL = 32_000_000
LINKS_AT_FULL_EFFORT = 3

Pairs = Mapping[tuple[str, str], Sequence[tuple[str, str]]]


def induce_lexicon(texts: Mapping[str, Sequence[str]], pairs: Pairs, seed: int) -> Lexicon:
    """`texts` has every language's lines; `pairs` any real translations, of sentences or of single words."""
    rng, names = np.random.default_rng(seed), list(texts)
    limit = min(BYTES_A_LANGUAGE, BYTES_IN_ALL // len(names))
    languages = {}
    for name in names:
        paired = [pair[key.index(name)] for key, rows in pairs.items() if name in key for pair in rows]
        words = Words(_sample([*texts[name], *paired], limit, rng))
        languages[name] = Language(words, LanguageModel(words.text))

    def between(a: str, b: str) -> list[tuple[str, str]]:
        return [*pairs.get((a, b), ()), *((y, x) for x, y in pairs.get((b, a), ()))]

    # The best links are those with the most pairs, and after them those whose words were seen most often.
    sizes = np.array([languages[name].words.sightings_a_word for name in names])
    costs = np.zeros((len(names), len(names)))
    for i, j in combinations(range(len(names)), 2):
        costs[i, j] = 1 / (len(between(names[i], names[j])) + (sizes[i] + sizes[j]) / sizes.sum())
    tree = csgraph.minimum_spanning_tree(costs)

    searches = {}
    effort = min(1, LINKS_AT_FULL_EFFORT / (len(names) - 1))
    for i, j in zip(*tree.nonzero(), strict=True):
        a, b = names[i], names[j]
        known = between(a, b)
        known = [known[row] for row in rng.permutation(len(known))]
        searches[a, b], searches[b, a] = link(languages[a], languages[b], known, effort, rng)

    _, previous = csgraph.shortest_path(tree, directed=False, return_predecessors=True)

    def route(i: int, j: int) -> list[str]:
        return [names[i]] if i == j else [*route(i, previous[i, j]), names[j]]

    routes = {(names[i], names[j]): route(i, j) for i, j in permutations(range(len(names)), 2)}
    return Lexicon({name: language.words for name, language in languages.items()}, searches, routes)


def _sample(lines: Sequence[str], most_bytes: int, rng: np.random.Generator) -> list[str]:
    """Distinct lines in random order."""
    distinct = list(dict.fromkeys(lines))
    shuffled = [distinct[row] for row in rng.permutation(len(distinct))]
    return shuffled[: 1 + np.searchsorted(np.cumsum([len(line.encode()) for line in shuffled]), most_bytes)]
