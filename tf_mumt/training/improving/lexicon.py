"""The corrections enter the network's lexicon. Its other weights stay as they are."""

from collections.abc import Mapping, Sequence

from tf_mumt.languages import Direction
from tf_mumt.runs.checkpoints import AVERAGE, best_checkpoint, chosen_checkpoint, write_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.system import Rows
from tf_mumt.text.spans import protect_row
from tf_mumt.training.batches.prepared import PreparedData, lexicon_path
from tf_mumt.training.improving.old_text import OldText
from tf_mumt.training.preparing.lexicon import (
    as_texts,
    expected_links,
    piece_words,
    read_lexicon,
)

CORRECTION_COUNT = 5.0  # the old sightings that a corrected link counts as


def count_corrections(
    run: RunFolder, languages: Sequence[str], data: PreparedData, pairs: Mapping[Direction, Rows]
) -> None:
    """On top of the lexicon as training left it, so that doing it again changes nothing."""
    lexicon, vocabulary, old = read_lexicon(lexicon_path(run)), data.vocabulary, OldText(data, languages)
    words = piece_words(vocabulary)
    for (first, second), rows in pairs.items():
        new = as_texts(vocabulary, [protect_row(row, vocabulary.marks_numbers) for row in rows])
        others = as_texts(vocabulary, old.pairs((first, second)))
        numbers = languages.index(first), languages.index(second)
        links = expected_links([new], [others], numbers, len(languages), words)
        lexicon = lexicon.with_links(CORRECTION_COUNT * links)
    checkpoint = chosen_checkpoint(run)
    write_checkpoint(
        best_checkpoint(run), checkpoint._replace(arrays={**checkpoint.arrays, **lexicon.named(AVERAGE)})
    )
