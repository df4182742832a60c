"""Lite files of format 1, whose graphs are the network alone, from embedded pieces on, and are fed by position.

`lite_searches.npz` has a graph for the start of each search, and one for its step. They suit any network.
"""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np

from tf_mumt.config.model import ModelConfig
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, RESERVED

LONGEST_STREAKS = np.maximum(2 * np.arange(1, 17) - 1, 2)  # as the stored loop counts them
IDLE_SHARE = 0.15  # of a batch, at which its finished sentences are dropped

Read = Callable[[str], np.ndarray]
Values = dict[str, np.ndarray]
Graphs = Callable[[str], Callable[[Values], Values]]


def current_graphs(
    version: int, runtime: Callable[..., Any], read: Read, settings: ModelConfig, run: RunFolder
) -> Graphs:
    """The graphs by name, as today's format has them. `runtime` opens the graphs among the arrays of a `Read`."""
    if version > 1:
        return runtime(read).graph
    with files(__package__).joinpath("lite_searches.npz").open("rb") as file:
        searches = runtime(dict(np.load(file)).__getitem__, optimise=True).graph
    return _Format1(runtime(read, optimise=True).graph, searches, read, settings, run).graph


class _Format1:
    def __init__(
        self, stored: Any, searches: Graphs, read: Read, settings: ModelConfig, run: RunFolder
    ) -> None:
        self._stored, self._searches, self._settings = stored, searches, settings
        self._mask = read("vocabulary_mask")
        self._shortlist = Shortlist.load(run.shortlist, self._mask)
        self._output_layer = [read("pieces"), *read("logit_factors")]  # rows, scales, biases
        # An input is the sum of a row of each, but for the encoder's, which has no language.
        self._pieces = read("pieces") * read("piece_scales")[:, None] * settings.width**0.5
        self._languages = read("languages") * settings.width**0.5
        frequencies = 10_000.0 ** -np.linspace(0, 1, settings.width // 2, endpoint=False, dtype=np.float32)
        angles = np.arange(settings.max_length, dtype=np.float32)[:, None] * frequencies
        self._positions = np.concatenate([np.sin(angles), np.cos(angles)], axis=1)

    def graph(self, name: str) -> Callable[[Values], Values]:
        language, part = name.split("/")
        method = {"lone": self._lone, "score": self._score}.get(part) or partial(self._search, part)
        return partial(method, int(language), None if part == "sample" else self._shortlist)

    def _run(self, name: str, *inputs: np.ndarray) -> list[np.ndarray]:
        graph = self._stored(name)
        return list(graph(dict(zip(graph.inputs, inputs, strict=True))).values())

    def _context(self, source: np.ndarray) -> list[np.ndarray]:
        x = self._pieces[source] + self._positions[: source.shape[1]]
        return self._run("encoder", x, (source != PAD).astype(np.float32))

    def _encode(self, language: int, shortlist: Shortlist | None, given: Values) -> Values:
        settings, source = self._settings, given["source"]
        shared = shortlist.common[language] if shortlist else np.flatnonzero(self._mask[language])
        pieces, own_outputs = np.tile(shared, (len(source), 1)), []
        if shortlist:
            own = np.sort(shortlist.likely[language][source].reshape(len(source), -1), axis=1)
            own[:, 1:][own[:, 1:] == own[:, :-1]] = PAD
            own = np.sort(own, axis=1)[:, ::-1][:, : max(2, np.count_nonzero(own, axis=1).max())]
            rows, scales, biases = (part.take(own, axis=0) for part in self._output_layer)
            pieces, own_outputs = np.hstack([pieces, own]), [rows.mT.copy(), scales[:, None], biases[:, None]]
        slots = (settings.linformer.k or settings.max_length) if settings.projects("decoder") else 0
        prefix = np.zeros(
            (len(source), 1, settings.heads, slots, settings.width // settings.heads), np.float32
        )
        recent = [np.zeros((len(source), 1, settings.width), np.float32)] * 2 * bool(settings.convolution)
        cache = _numbered("cache", [*recent, prefix, prefix] * settings.decoder_layers)
        context = _numbered("context", self._context(source)) | _numbered("own", own_outputs)
        return {"pieces": pieces, "outputs": pieces.copy()} | cache | context

    def _decode(self, language: int, shortlist: Shortlist | None, given: Values) -> Values:
        tokens, position = given["tokens"], given["position"]
        x = self._pieces[given["outputs"][np.arange(len(tokens))[:, None], tokens]]
        x += self._positions[position] + self._languages[language]
        cache, context, own = _parts(given)
        name = f"{_folder(language, shortlist)}/{'greedy' if tokens.shape[1] == 1 else 'beam'}"
        logits, *cache = self._run(
            name, x, *cache, *context, *[position] * self._settings.projects("decoder"), *own
        )
        return {"logits": logits} | _numbered("cache", cache)

    def _search(self, search: str, language: int, shortlist: Shortlist | None, given: Values) -> Values:
        state = self._encode(language, shortlist, given) | self._searches(f"{search}/start")(given)
        ids = np.zeros((*state["totals"].shape, self._settings.max_length), np.int64)
        found = {"pieces": state.pop("pieces"), "ids": ids, "totals": state["totals"].copy()}
        rows, streams = np.arange(len(ids)), list(map(np.random.default_rng, given.get("seeds", ())))
        while len(rows):
            step = given | {"position": np.array(state["ids"].shape[2], np.int64)}
            state |= self._decode(language, shortlist, state | step)
            logits = step["logits"] = state.pop("logits")
            if streams:
                step["uniform"] = np.stack(
                    [streams[row].random(logits.shape[1:], np.float32) for row in rows]
                )
            state |= self._searches(f"{search}/advance")(step | state)
            if "parents" in state:
                chosen = np.arange(len(rows))[:, None], state["parents"]
                state |= {name: each[chosen] for name, each in state.items() if name.startswith("cache")}
            if (done := state["done"][:, 0]).mean() > IDLE_SHARE:
                ids[rows, :, : state["ids"].shape[2]], found["totals"][rows] = state["ids"], state["totals"]
                rows, state = rows[~done], {name: each[~done] for name, each in state.items()}
        return found

    def _lone(self, language: int, shortlist: Shortlist | None, given: Values) -> Values:
        state, source = self._encode(language, shortlist, given), given["source"][0]
        cache, context, own = _parts(state)
        uses = np.bincount(source, minlength=RESERVED)[FIRST_PLACEHOLDER:RESERVED]
        allowed = np.r_[LONGEST_STREAKS, np.arange(FIRST_PLACEHOLDER) == END, uses].astype(np.int64)
        limit = np.array(min(2 * np.count_nonzero(source) + 8, self._settings.max_length), np.int64)
        offsets = self._positions[:limit] + self._languages[language]
        inputs = self._pieces, offsets, state["pieces"][0].astype(np.int64), allowed, limit
        scores = self._run(f"{_folder(language, shortlist)}/loop", *cache, *context, *inputs, *own)[0][
            :, 0, 0
        ]
        ids = np.r_[scores[:-1].argmax(axis=1), END]
        return state | {"ids": ids[None, None], "totals": scores[np.arange(len(ids)), ids].sum()[None, None]}

    def _score(self, language: int, shortlist: Shortlist | None, given: Values) -> Values:
        source, target = given["source"], given["target"]
        is_new = np.r_[True, (source[1:] != source[:-1]).any(axis=1)]
        previous = np.where(target == PAD, PAD, np.c_[np.full(len(target), END), target[:, :-1]])
        new = target != PAD  # whether a prefix is not that of the row above
        new[1:] &= np.logical_or.accumulate((previous[1:] != previous[:-1]) | is_new[1:, None], axis=1)
        prefixes = np.maximum.accumulate(np.where(new, new.cumsum().reshape(new.shape) - 1, 0), axis=0)
        rows, positions = new.nonzero()
        x = self._pieces[previous[new]] + (self._positions[positions] + self._languages[language])
        before = positions - np.array([[2], [1]])
        earlier, not_later = (
            np.where(before < 0, -1, prefixes[rows, before]),
            np.tri(new.shape[1], dtype=np.float32),
        )
        inputs = x, prefixes, np.flatnonzero(new), earlier, not_later, is_new.cumsum() - 1
        scores, states, *attention = self._run(f"{language}/forced", *inputs, *self._context(source[is_new]))

        covered = self._mask[language][target]
        scores = scores[prefixes, self._mask[language].cumsum()[np.where(covered, target, END)] - 1]
        over_end = (self._pieces[target[~covered]] - self._pieces[END]) / self._settings.width**0.5
        scores[~covered] = -np.logaddexp(
            0, -scores[~covered] - (states[prefixes[~covered]] * over_end).sum(axis=1)
        )
        return {"scores": np.where(target == PAD, 0, scores), "attention": np.mean(attention, axis=(0, 2))}


def _folder(language: int, shortlist: Shortlist | None) -> str:
    return f"{language}/{'shortlisted' if shortlist else 'full'}"


def _parts(state: Values) -> list[list[np.ndarray]]:
    return [[state[key] for key in state if key.startswith(part)] for part in ("cache", "context", "own")]


def _numbered(prefix: str, arrays: list[np.ndarray]) -> Values:
    return {f"{prefix}_{index}": array for index, array in enumerate(arrays)}
