"""Induce a lexicon for any number of languages, from as few links as will join them all."""

from collections.abc import Mapping, Sequence
from itertools import combinations, permutations

import numpy as np
from scipy.sparse import csgraph

from tf_mumt.bootstrap.language_model import LanguageModel
from tf_mumt.bootstrap.lexicon import Lexicon
from tf_mumt.bootstrap.link import Given, Language, link
from tf_mumt.bootstrap.mining import Mined
from tf_mumt.bootstrap.search import Search
from tf_mumt.smt.threads import side_by_side
from tf_mumt.bootstrap.words import Words

BYTES_A_LANGUAGE = 10_000_000
BYTES_IN_ALL = 32_000_000
LINKS_AT_FULL_EFFORT = 3
DECISIVE_PAIRS = 100  # so many outweigh any difference in the amount of text

Pairs = Mapping[tuple[str, str], Sequence[tuple[str, str]]]


def induce_lexicon(
    texts: Mapping[str, Sequence[str]],
    pairs: Pairs,
    seed: int,
    dictionaries: Pairs | None = None,
    mining_rounds: int = 0,
) -> Lexicon:
    """`texts` has every language's lines, `pairs` any real translations, `dictionaries` words by direction."""
    listed = dictionaries or {}
    rng, names = np.random.default_rng(seed), list(texts)
    limit = min(BYTES_A_LANGUAGE, BYTES_IN_ALL // len(names))
    languages, lines = {}, {}
    for name in names:
        paired = [pair[key.index(name)] for key, rows in pairs.items() if name in key for pair in rows]
        lines[name] = _sample([*texts[name], *paired], limit, rng)
        words = Words(lines[name])
        languages[name] = Language(words, LanguageModel(words.text))

    def between(a: str, b: str) -> list[tuple[str, str]]:
        return [*pairs.get((a, b), ()), *((y, x) for x, y in pairs.get((b, a), ()))]

    # The best links are those with the most pairs, and after them those whose words were seen most often.
    sizes = np.array([languages[name].words.sightings_a_word for name in names])
    costs = np.zeros((len(names), len(names)))
    for i, j in combinations(range(len(names)), 2):
        a, b = names[i], names[j]
        costs[i, j] = 1 / (len(between(a, b)) / DECISIVE_PAIRS + (sizes[i] + sizes[j]) / sizes.sum())
    graph = csgraph.minimum_spanning_tree(costs).toarray() > 0
    for key in listed:  # a word list is of use only to a direct link
        graph[tuple(sorted(map(names.index, key)))] = True
    linked = [(names[i], names[j]) for i, j in zip(*graph.nonzero(), strict=True)]

    effort = min(1, LINKS_AT_FULL_EFFORT / len(linked))

    def learn(job: tuple[tuple[str, str], np.random.Generator]) -> tuple[list[Search], Mined]:
        (a, b), rng = job
        known = between(a, b)
        shuffled = [known[row] for row in rng.permutation(len(known))]
        given = Given(shuffled, (listed.get((a, b), ()), listed.get((b, a), ())))
        return link(languages[a], languages[b], given, effort, mining_rounds, rng)

    searches, mined = {}, {}
    jobs = zip(linked, rng.spawn(len(linked)), strict=True)
    for (a, b), (both_ways, found) in zip(linked, side_by_side(learn, jobs), strict=True):
        searches[a, b], searches[b, a] = both_ways
        mined[a, b] = [(lines[a][i], lines[b][j]) for i, j in found.lines.T[: found.sure].tolist()]
        mined[b, a] = [(y, x) for x, y in mined[a, b]]

    _, previous = csgraph.shortest_path(graph, directed=False, return_predecessors=True)

    def route(i: int, j: int) -> list[str]:
        return [names[i]] if i == j else [*route(i, previous[i, j]), names[j]]

    routes = {(names[i], names[j]): route(i, j) for i, j in permutations(range(len(names)), 2)}
    return Lexicon({name: language.words for name, language in languages.items()}, searches, routes, mined)


def _sample(lines: Sequence[str], most_bytes: int, rng: np.random.Generator) -> list[str]:
    """Distinct lines in random order."""
    distinct = list(dict.fromkeys(lines))
    shuffled = [distinct[row] for row in rng.permutation(len(distinct))]
    return shuffled[: 1 + np.searchsorted(np.cumsum([len(line.encode()) for line in shuffled]), most_bytes)]
