"""`translation.network_search`, as ops. An export takes no terms."""

import tensorflow as tf

from tf_mumt.export.saved_model.phrases.rescoring import repeats_in
from tf_mumt.export.saved_model.text_ops.formatting import Formatting
from tf_mumt.formatting.operations import Ragged
from tf_mumt.formatting.origins import links_of_words
from tf_mumt.text.segments import LETTER
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.network.graph import Candidates, Guides, NetworkGraph, Sources
from tf_mumt.translation.network_search import SHARPNESS


def guided(
    network: NetworkGraph,
    sources: Sources,
    lists: Candidates,
    weights: tf.Tensor,
    width: tf.Tensor,
    batch_size: tf.Tensor,
) -> Candidates:
    """`width` candidates for each wanted segment. `weights` is [segments, features]."""
    scores = lists.log_scores
    odds = tf.exp(SHARPNESS * (scores - tf.reduce_max(scores, 1, keepdims=True)))
    odds = tf.where(repeats_in(lists.texts), 0.0, odds)
    no_terms = tf.zeros([tf.size(sources.texts), 0], tf.int32)
    guides = Guides(lists.texts, odds / tf.reduce_sum(odds, 1, keepdims=True), weights, no_terms)
    found = network.guided(sources, batch_size, width, guides)
    return Candidates(
        tf.where(tf.strings.regex_full_match(found.texts, f".*{LETTER}.*"), found.texts, lists.texts[:, :1]),
        scores[:, :1] + found.log_scores - found.log_scores[:, :1],
        lists.lengths[:, :1] + tf.zeros_like(found.lengths),
        found.links,
    )


def with_links(
    formatting: Formatting, network: NetworkGraph, vocabulary: Vocabulary, sources: Sources, found: Candidates
) -> Candidates:
    """The wanted segments' candidates that have no word links get the pointer's."""
    ops, cells = formatting.ops, tf.where(sources.wanted[:, None] & tf.equal(found.links, ""))
    own = Sources(*(tf.gather(each, cells[:, 0]) for each in sources))
    texts = own.texts, tf.gather_nd(found.texts, cells)
    source_sizes, target_sizes = (
        Ragged(tf.gather(vocabulary.characters, ids), rows) for ids, rows in map(formatting.encode, texts)
    )
    padded = network.links(own, texts[1])
    places = tf.where(padded >= 0)
    by_piece = Ragged(ops.integers(tf.gather_nd(padded, places)), places[:, 0])
    links = ops.from_codes(
        *links_of_words(ops, texts, (source_sizes, target_sizes), by_piece), ops.size(cells)
    )
    return found._replace(links=tf.tensor_scatter_nd_update(found.links, cells, links))
