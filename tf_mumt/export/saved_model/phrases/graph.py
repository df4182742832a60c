"""`translation.backends.phrases`, as ops."""

import tensorflow as tf

from tf_mumt.export.saved_model.phrases.tables import NO_TABLE, Tables
from tf_mumt.export.saved_model.text_ops.arrays import TENSORFLOW, read
from tf_mumt.export.saved_model.text_ops.segments import Segments
from tf_mumt.export.saved_model.text_ops.strings import rewrite
from tf_mumt.formatting.operations import TextOperations
from tf_mumt.smt.batches import BATCH_CANDIDATES, BATCH_NODES
from tf_mumt.smt.decoder.identification import language_scores, source_languages
from tf_mumt.smt.decoder.links import word_links
from tf_mumt.smt.decoder.phrase_model import translate
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.decoder.tables import SCORE_STEPS
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.segments import LETTER
from tf_mumt.translation.backends.network.batches import in_batches
from tf_mumt.translation.backends.network.graph import Candidates, Sources

IDENTIFIED_BYTES = 2**17  # in one batch
LAST_LINK = 0xD7FF  # later code points cannot all be stored in a string


class PhraseGraph:
    def __init__(self, phrases: PhraseTranslator, ops: TextOperations) -> None:
        self._ops = ops
        self.tables = Tables(phrases)
        self._barred = [tag in phrases.barred for tag in phrases.languages]

    def identify(self, segments: Segments, targets: tf.Tensor, given: tf.Tensor) -> tf.Tensor:
        """The language of each text, whose target is in `targets`. A `given` language that is not negative holds."""

        def work(indices: tf.Tensor, _: tf.Tensor) -> list[tf.Tensor]:
            codes = to_codes(tf.gather(segments.texts, indices))
            return [
                language_scores(TENSORFLOW, read(self.tables.letters), read(self.tables.likelihoods), codes)
            ]

        blank = tf.zeros([tf.size(segments.texts), len(self._barred)], tf.int64)
        sizes, wanted = tf.strings.length(segments.texts) + 1, segments.worded & (given < 0)
        (scores,) = in_batches(
            work, [blank], wanted, tf.zeros_like(sizes), sizes, IDENTIFIED_BYTES, IDENTIFIED_BYTES
        )
        sums = tf.math.unsorted_segment_sum(scores, segments.rows, tf.size(targets))
        found = source_languages(TENSORFLOW, sums, tf.cast(targets, tf.int64), self._barred)
        return tf.where(given < 0, tf.cast(found, tf.int32), given)

    def search(self, sources: Sources, origins: tf.Tensor, beam: tf.Tensor, n: tf.Tensor) -> Candidates:
        """`origins` is each segment's own language."""
        routes = tf.gather_nd(self.tables.routes, tf.stack([origins, sources.languages], 1))

        def hop(index: tf.Tensor, *found: tf.Tensor) -> list[tf.Tensor]:
            tables = tf.gather(routes, index, axis=1)
            wanted = sources.wanted & tf.not_equal(tables, NO_TABLE)
            return [index + 1, *self._hop(found, wanted, tables, beam, n, index)]

        shape = [tf.size(sources.texts), n]
        texts = tf.broadcast_to(tf.expand_dims(sources.texts, 1), shape)
        _, texts, totals, lengths, links = tf.while_loop(
            lambda index, *_: index < self.tables.routes.shape[2],
            hop,
            [0, texts, tf.zeros(shape, tf.int64), tf.zeros(shape, tf.int64), tf.fill(shape, "")],
            [tf.TensorShape([]), *[tf.TensorShape([None, None])] * 4],
            parallel_iterations=1,
        )
        worded = tf.strings.regex_full_match(texts, f".*{LETTER}.*")
        texts = tf.where(worded, texts, tf.expand_dims(sources.texts, 1))
        links = tf.where(worded, links, "")
        worst = tf.expand_dims(tf.argmin(totals, 1, tf.int32), 1)
        least = tf.reduce_min(totals, 1, keepdims=True)
        repeats = (tf.range(n) > worst) & (totals > least)
        return Candidates(
            tf.where(repeats, tf.gather(texts, worst, batch_dims=1), texts),
            tf.cast(tf.where(repeats, least, totals), tf.float32) / SCORE_STEPS,
            tf.cast(lengths, tf.float32),
            tf.where(repeats, tf.gather(links, worst, batch_dims=1), links),
        )

    def _hop(
        self,
        found: tuple[tf.Tensor, ...],
        wanted: tf.Tensor,
        tables: tf.Tensor,
        beam: tf.Tensor,
        n: tf.Tensor,
        hop: tf.Tensor,
    ) -> list[tf.Tensor]:
        """The texts, totals, lengths and links, all [segments, n], once each one's best has been through its table."""
        bests = [each[:, 0] for each in found]
        stack_beam = beam_of_width(tf.cast(beam, tf.int64))

        def work(indices: tf.Tensor, table: tf.Tensor) -> list[tf.Tensor]:
            texts, totals, lengths, earlier = (tf.gather(each, indices) for each in bests)
            phrase_model = self.tables.phrase_model(table)
            codes = to_codes(texts)
            result = translate(TENSORFLOW, phrase_model, codes, stack_beam, tf.cast(n, tf.int64))
            shape = [tf.size(indices), n]
            links = self._links(*word_links(TENSORFLOW, phrase_model.letters, codes, result), earlier, n, hop)
            return [
                tf.reshape(to_lines(result.codes), shape),
                tf.reshape(result.scores + tf.expand_dims(totals, 1), shape),
                tf.broadcast_to(tf.expand_dims(result.lengths + lengths, 1), shape),
                tf.reshape(links, shape),
            ]

        # About its tokens: a word of a cased script is one, and so is any other character but a space.
        tokens = tf.strings.length(
            rewrite(bests[0], (r"[\p{Lu}\p{Ll}\pM]+", "a"), (" ", "")), unit="UTF8_CHAR"
        )
        candidates = tf.cast(stack_beam.pop_limit, tf.int32)
        costs, rows = (tokens + 1) * candidates, BATCH_CANDIDATES // candidates
        return in_batches(work, found, wanted, tables, costs, rows, BATCH_NODES)

    def _links(
        self, links: tf.Tensor, rows: tf.Tensor, earlier: tf.Tensor, n: tf.Tensor, hop: tf.Tensor
    ) -> tf.Tensor:
        """As strings. After the first hop, they lead through each line's `earlier` ones."""
        ops, n = self._ops, tf.cast(n, tf.int64)
        first, lines = ops.to_codes(earlier), ops.size(earlier)
        bounds = ops.row_splits(first.rows, lines)
        places = ops.take(bounds, rows // n) + links
        through = ops.take_or(first.values, tf.where(places < ops.take(bounds, rows // n + 1), places, -1), 0)
        return ops.from_codes(tf.minimum(tf.where(hop > 0, through, links), LAST_LINK), rows, lines * n)


def to_codes(lines: tf.Tensor) -> tf.Tensor:
    """With a line feed before each line and after the last."""
    text = "\n" + tf.strings.reduce_join(lines + "\n")
    return tf.cast(tf.raw_ops.UnicodeDecode(input=text, input_encoding="UTF-8").char_values, tf.int64)


def to_lines(codes: tf.Tensor) -> tf.Tensor:
    edges = TENSORFLOW.nonzero(tf.equal(codes, ord("\n")))
    values = tf.cast(codes[1:], tf.int32)  # each line then ends with its line feed
    lines = tf.raw_ops.UnicodeEncode(input_values=values, input_splits=edges, output_encoding="UTF-8")
    return tf.strings.regex_replace(lines, "\n", "")
