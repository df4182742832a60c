"""The translation memory as ops, for a server's signatures. Python applies its own around the graph's functions."""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf
import tensorflow_text

from tf_mumt.export.saved_model.requests import admit
from tf_mumt.export.saved_model.text_ops.strings import join, rewrite, split
from tf_mumt.runs.translation_memory import ZERO_WIDTH_SPACE, TranslationMemory, one_apostrophe
from tf_mumt.text.normalizing import SPELLING_RULES
from tf_mumt.text.rewriting import APART, BREAK
from tf_mumt.text.segments import UNSPACED
from tf_mumt.text.sentences import ENDS_TYPED, TYPED_RULE, UNREAD_RULES
from tf_mumt.text.stand_ins import APOSTROPHES

Search = Callable[[tf.Tensor, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]  # a translation and a score a row

_SPACE = r"\t\v\f\r\x1c-\x1f\x85\pZ"
# `memory_key`, but for NFC.
_KEY_RULES = (
    (ZERO_WIDTH_SPACE, ""),
    *SPELLING_RULES,
    (f"[{APOSTROPHES}]", "'"),
    (rf"\A[{_SPACE}\n]+|[{_SPACE}\n]+\z", ""),
    (f"[{_SPACE}]+", " "),
    (" ?\n ?", "\n"),
)
# Around a remembered sentence stands BREAK, which becomes a space where the line and the script need one.
_JOINING_RULES = (
    (f"(?m)^{BREAK}+|{BREAK}+$", ""),
    (f"({UNSPACED}){BREAK}+", r"\1"),
    (f" *{BREAK}[ {BREAK}]*", " "),
)


class MemoryGraph:
    def __init__(self, memory: TranslationMemory, languages: Sequence[str]) -> None:
        self._languages = languages
        # Of two corrections of one text, the later prevails. The last entry, whose key nothing has, ends the search.
        entries = {
            f"{each.target_language} {one_apostrophe(each.source)}": each.translation
            for each in memory.corrections
        }
        hashes = _hashed(tf.constant(list(entries))).numpy()
        order = np.argsort(hashes)
        self._hashes = hashes[order]
        self._entries = np.array([*entries.items(), ("", "")], object)[np.append(order, -1)]
        self._find = tf.function(  # so that the entries are stored once
            self._look_up, input_signature=[tf.TensorSpec([None], tf.string)] * 2, autograph=False
        )

    def around(self, search: Search, text: tf.Tensor, target: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """A whole text is looked up, then its lines, then their sentences.

        A translation keeps its text's lines. So each remembered part becomes a line break, and the text is
        still translated as one row.
        """
        (text,), languages = admit([text], target, self._languages)
        tags, count = tf.gather(list(self._languages), languages), tf.size(text)
        valid = tf.strings.unicode_transcode(text, "UTF-8", "UTF-8", errors="replace")
        valid = rewrite(valid, (f"[{BREAK}{APART}]", " "))
        whole = self._find(valid, tags)

        lines = split(tf.where(whole != "", "", valid), "\n")
        tags = tf.gather(tags, lines.rows)
        is_known = self._find(lines.texts, tags) != ""
        marked, is_typed = (
            rewrite(lines.texts, *UNREAD_RULES),
            tf.strings.regex_full_match(lines.texts, ENDS_TYPED),
        )
        marked = tf.where(is_typed, rewrite(marked, TYPED_RULE), marked)
        parts = split(tf.where(is_known, lines.texts, marked), BREAK)
        found, rows = self._find(parts.texts, tf.gather(tags, parts.rows)), tf.gather(lines.rows, parts.rows)
        is_found, ends_line = found != "", tf.concat([parts.places, [0]], 0)[1:] == 0
        has_more = ends_line & (tf.concat([rows, [-1]], 0)[1:] == rows)
        line_feeds = tf.where(has_more, "\n", "")
        is_touched = (whole != "") | (
            tf.math.unsorted_segment_max(tf.cast(is_found, tf.int32), rows, count) > 0
        )
        rest = join(tf.where(is_found, "\n", parts.texts) + line_feeds, rows, count)
        translation, score = search(tf.where(is_touched, rest, text), target)

        # What takes the place of each line break of `rest`, and then nothing for its end.
        indent = tf.where(parts.places == 0, _indent(parts.texts), BREAK)
        tail = tf.where(ends_line, rewrite(parts.texts, (f"(?s)^.*[^{_SPACE}]", "")), BREAK)
        fillers = tf.stack([indent + found + tail, line_feeds], 1)
        wanted = tf.stack([is_found, ends_line], 1)
        owners = tf.boolean_mask(tf.stack([rows, rows], 1), wanted)
        fillers = tf.boolean_mask(fillers, wanted)
        stretches = split(translation, "\n")
        first, stop = (tf.searchsorted(owners, stretches.rows, side) for side in ("left", "right"))
        filled = stretches.texts + tf.gather(fillers, tf.minimum(first + stretches.places, stop - 1))
        joined = rewrite(join(filled, stretches.rows, count), *_JOINING_RULES)
        whole_text = _indent(valid) + whole + rewrite(valid, (rf"(?s)^.*[^{_SPACE}\n]", ""))
        return tf.where(whole != "", whole_text, tf.where(is_touched, joined, translation)), score

    def _look_up(self, texts: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
        """Each text's translation; empty where there is none."""
        keys = tags + " " + tensorflow_text.normalize_utf8(rewrite(texts, *_KEY_RULES), "NFC")
        entries = tf.gather(self._entries, tf.searchsorted(self._hashes, _hashed(keys)))
        return tf.where(entries[:, 0] == keys, entries[:, 1], "")


def _hashed(keys: tf.Tensor) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(keys, 2**63 - 1)


def _indent(texts: tf.Tensor) -> tf.Tensor:
    return rewrite(texts, (rf"(?s)[^{_SPACE}\n].*", ""))
