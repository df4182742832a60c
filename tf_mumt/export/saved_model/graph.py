"""The SavedModel's path from raw strings to raw strings: `translation.pipeline`, as ops."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tf_mumt.export.contents import Contents
from tf_mumt.export.saved_model.network_search import guided, with_links
from tf_mumt.export.saved_model.phrases.graph import PhraseGraph
from tf_mumt.export.saved_model.phrases.rescoring import rerank
from tf_mumt.export.saved_model.requests import admit
from tf_mumt.export.saved_model.text_ops.formatting import Formatting, Marked
from tf_mumt.export.saved_model.text_ops.names import AroundNetwork
from tf_mumt.export.saved_model.text_ops.pairs import protect_pairs
from tf_mumt.export.saved_model.text_ops.restoring import restore
from tf_mumt.export.saved_model.text_ops.segments import Segments, cut_into_segments, join_segments
from tf_mumt.export.saved_model.text_ops.strings import normalize_lines, rewrite
from tf_mumt.export.saved_model.text_ops.writing import Writing
from tf_mumt.formatting.names import Known
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import BOTH, NETWORK
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.endings import ENDING_RULES
from tf_mumt.text.rewriting import BREAK
from tf_mumt.translation.backends.network.graph import (
    COUNT,
    REAL,
    STRINGS,
    Candidates,
    NetworkGraph,
    Sources,
    mean_scores,
)
from tf_mumt.translation.backends.network.tokenizer import Tokenizer
from tf_mumt.translation.backends.protocol import Guide
from tf_mumt.translation.backends.saved_model import IDENTIFY
from tf_mumt.translation.rescoring import CANDIDATES

# Translations and their scores, both [rows, hypotheses], best first.
Hypotheses = tuple[tf.Tensor, tf.Tensor]


class Request(NamedTuple):
    texts: tf.Tensor  # [rows], normalised and without their markup
    targets: tf.Tensor  # [rows]
    segments: Segments
    sources: Sources  # the segments, as an engine takes them
    marked: Marked
    given: tf.Tensor  # [rows], as they came
    is_respelt: tf.Tensor  # [rows]


def build_graph(contents: Contents) -> tf.Module:
    """A module with `greedy` and `beam`, and with a network `sample` and `score`, each traced when first called."""
    path = _TextToText(contents)
    graph = tf.Module()
    graph.tokenizer = path.tokenizer
    if orthographies := Orthographies.of(contents.vocabulary):  # for terms and warnings, which Python adds
        graph.orthographies = tf.Variable(orthographies.as_bytes(), trainable=False)
    graph.alphabet = path.formatting.ops.variables
    functions: list[tuple[Callable, list[tf.TensorSpec]]] = [
        (path.greedy, [STRINGS, STRINGS, COUNT, COUNT]),
        (path.beam, [STRINGS, STRINGS, COUNT, COUNT, COUNT, COUNT]),
    ]
    if contents.phrases is not None:
        graph.tables = path.phrases.tables.variables
    if contents.model is not None:
        # Flat variables and no Keras object: the C++ loader cannot find the variables of a tracked Keras model.
        graph.weights = [weight.value for weight in contents.model.variables]
        functions += [
            (path.sample, [STRINGS, STRINGS, COUNT, STRINGS, REAL]),
            (path.score, [STRINGS, STRINGS, COUNT, STRINGS]),
        ]
    for function, signature in functions:
        setattr(graph, function.__name__, tf.function(function, input_signature=signature, autograph=False))
    return graph


class _TextToText:
    """`source_language` is an index into the model's languages, or negative to have each text's identified."""

    def __init__(self, contents: Contents) -> None:
        model, vocabulary, self.config = contents[:3]
        self.engine, self._targets = contents.engine, contents.targets
        if model is None:
            self.tokenizer = Tokenizer(vocabulary)
        else:
            self.network = NetworkGraph(model, vocabulary, self.config.model.max_length)
            self.tokenizer = self.network.tokenizer
        self.formatting = Formatting(self.tokenizer)
        self._writing = Writing(self.formatting.ops, Orthographies.of(vocabulary))
        self._around = AroundNetwork(self.formatting.ops, Known.of(vocabulary))
        if contents.phrases is not None:
            self.phrases = PhraseGraph(contents.phrases, self.formatting.ops)
        tags = self.config.languages
        engines = np.array([[contents.engine_of(a, b) for b in tags] for a in tags])
        self._has_lexicon = model is not None and bool(self.config.model.lexicon_bias)
        guides = [[contents.choice.guide((a, b)) if self._has_lexicon else None for b in tags] for a in tags]
        self._is_networks, self._is_both = engines == NETWORK, engines == BOTH
        self._is_guided = self._is_both & np.array([list(map(bool, row)) for row in guides])
        self._guides = np.array([[each or Guide().weights for each in row] for row in guides], np.float32)
        self._weights = np.array(
            [[contents.choice.rescoring((a, b)) for b in tags] for a in tags], np.float32
        )
        self.cutter = Cutter(vocabulary, self.config.model.max_length)
        # The searches share these, so each is traced and stored once.
        self._read = tf.function(
            self._read_request, input_signature=[STRINGS, STRINGS, COUNT], autograph=False
        )
        self._with_phrases = tf.function(self._search_phrases, autograph=False)
        self._write = tf.function(self._assemble, autograph=False)

    def greedy(
        self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor, source_language: tf.Tensor
    ) -> Hypotheses:
        def network(sources: Sources) -> Candidates:
            return self.network.greedy(sources, batch_size)

        one = tf.constant(1)
        return self._search(
            self._read(text, target_language, source_language), network, one, one, source_language, batch_size
        )

    def beam(
        self,
        text: tf.Tensor,
        target_language: tf.Tensor,
        batch_size: tf.Tensor,
        width: tf.Tensor,
        n: tf.Tensor,
        source_language: tf.Tensor,
    ) -> Hypotheses:
        def network(sources: Sources) -> Candidates:
            return Candidates(*(each[:, :n] for each in self.network.beam(sources, batch_size, width)))

        return self._search(
            self._read(text, target_language, source_language), network, width, n, source_language, batch_size
        )

    def sample(
        self,
        text: tf.Tensor,
        target_language: tf.Tensor,
        batch_size: tf.Tensor,
        seed: tf.Tensor,
        temperature: tf.Tensor,
    ) -> Hypotheses:
        request = self._read(text, target_language, tf.constant(IDENTIFY))
        keys = tf.strings.join([tf.gather(seed, request.segments.rows), request.segments.sources], " ")
        found = self._around(
            lambda own: self.network.sample(own, batch_size, keys, temperature), request.sources
        )
        return self._answer(request, found, tf.zeros_like(request.texts, tf.bool))

    def score(
        self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor, translation: tf.Tensor
    ) -> tf.Tensor:
        columns, languages = admit([text, translation], target_language, self.config.languages, self._targets)
        columns = [
            self._writing.read(each, given, languages)
            for each, given in zip(columns, (IDENTIFY, languages), strict=True)
        ]
        sources, targets = (rewrite(normalize_lines(each), ("\n", " ")) for each in columns)
        sources, targets = protect_pairs(sources, targets, self.cutter.vocabulary.marks_numbers)
        return self.network.score(sources, targets, languages, batch_size)

    def _search(
        self,
        request: Request,
        network: Callable[[Sources], Candidates],
        width: tf.Tensor,
        n: tf.Tensor,
        source_language: tf.Tensor,
        batch_size: tf.Tensor,
    ) -> Hypotheses:
        network = partial(self._around, network)
        if self.engine == NETWORK:
            unchanged = tf.equal(request.targets, source_language)
            wanted = request.sources.wanted & ~tf.gather(unchanged, request.segments.rows)
            return self._answer(request, network(request.sources._replace(wanted=wanted)), unchanged)
        found, for_network, unchanged = self._with_phrases(request, width, n, source_language, batch_size)
        if self._is_networks.any():
            own = network(request.sources._replace(wanted=for_network))
            found = _either(for_network, own, found)
        return self._answer(request, found, unchanged)

    def _search_phrases(
        self,
        request: Request,
        width: tf.Tensor,
        n: tf.Tensor,
        source_language: tf.Tensor,
        batch_size: tf.Tensor,
    ) -> tuple[Candidates, tf.Tensor, tf.Tensor]:
        """Also the segments that are left for the network, and the texts that are in their target already."""
        _, targets, segments, sources, *_ = request
        languages = self.phrases.identify(segments, targets, source_language)
        origins = tf.gather(languages, segments.rows)
        directions = tf.stack([origins, sources.languages], 1)
        is_networks = tf.gather_nd(self._is_networks, directions)
        both = sources._replace(wanted=sources.wanted & tf.gather_nd(self._is_both, directions))
        # Apart, since a short n-best list need not be the head of a longer one.
        search = tf.function(self.phrases.search, autograph=False)
        found = search(
            sources._replace(wanted=sources.wanted & ~is_networks & ~both.wanted), origins, width, n
        )
        lists = search(both, origins, width, tf.maximum(n, CANDIDATES)) if self._is_both.any() else found
        is_guided = tf.gather_nd(self._is_guided, directions)
        if (self._is_both & ~self._is_guided).any():
            own, weights = (
                both._replace(wanted=both.wanted & ~is_guided),
                tf.gather_nd(self._weights, directions),
            )
            found = _either(own.wanted, rerank(self.network, own, origins, lists, weights, batch_size), found)
        if self._is_guided.any():
            own, weights = (
                both._replace(wanted=both.wanted & is_guided),
                tf.gather_nd(self._guides, directions),
            )
            found = _either(own.wanted, guided(self.network, own, lists, weights, width, batch_size), found)
        return found, sources.wanted & is_networks, tf.equal(languages, targets)

    def _read_request(
        self, text: tf.Tensor, target_language: tf.Tensor, source_language: tf.Tensor
    ) -> Request:
        (given,), languages = admit([text], target_language, self.config.languages, self._targets)
        given = tf.strings.unicode_transcode(given, "UTF-8", "UTF-8", errors="replace")
        respelt = self._writing.read(given, source_language, languages)
        text, marked = self.formatting.take_out(respelt)
        segments = cut_into_segments(
            text,
            self.tokenizer,
            self.cutter,
            self.config.model.split_sentences,
            self.formatting.to_plain_case,
        )
        sources = Sources(segments.texts, tf.gather(languages, segments.rows), segments.worded)
        return Request(text, languages, segments, sources, marked, given, respelt != given)

    def _answer(self, request: Request, found: Candidates, unchanged: tf.Tensor) -> Hypotheses:
        # With the number of hypotheses unknown, one trace serves every search.
        loose = Candidates(
            *(tf.raw_ops.PlaceholderWithDefault(input=each, shape=[None, None]) for each in found)
        )
        return self._write(request, loose, unchanged)

    def _assemble(self, request: Request, found: Candidates, unchanged: tf.Tensor) -> Hypotheses:
        texts, targets, segments, sources, marked, given, is_respelt = request
        translated = tf.expand_dims(segments.worded & ~tf.gather(unchanged, segments.rows), 1)
        if self._has_lexicon:
            is_marked = tf.gather(marked.rows, segments.rows) & (tf.size(marked.markup.texts) > 0)
            wanted = sources._replace(wanted=is_marked & translated[:, 0])
            found = with_links(self.formatting, self.network, self.cutter.vocabulary, wanted, found)
        found = found._replace(texts=rewrite(found.texts + BREAK + segments.texts[:, None], *ENDING_RULES))
        cased = self.formatting.to_case(
            found.texts, segments.cases, self._writing.has_dotted_i(sources.languages)
        )
        parts = tf.where(translated, restore(cased, segments), tf.expand_dims(segments.sources, 1))
        joined = join_segments(parts, segments, texts)
        joined = tf.where(tf.expand_dims(unchanged, 1), tf.expand_dims(texts, 1), joined)
        written = tf.where(translated, found.texts, tf.expand_dims(segments.texts, 1))
        links = tf.where(translated, found.links, "")
        scores = mean_scores(found.log_scores, found.lengths, segments.rows, tf.size(texts))
        whole = self.formatting.put_back(marked, texts, joined, segments, written, links)
        kept = tf.where(is_respelt[:, None], given[:, None], whole)
        return tf.where(unchanged[:, None], kept, self._writing.write(whole, targets)), scores


def _either(chosen: tf.Tensor, these: Candidates, others: Candidates) -> Candidates:
    """`chosen` is by segment. Of `these`, only so many count as there are of the `others`."""
    n = tf.shape(others.texts)[1]
    return Candidates(*(tf.where(chosen[:, None], a[:, :n], b) for a, b in zip(these, others, strict=True)))
