"""A run's counts as an export may hold them: no sentence can be read back, and no correction unless asked."""

from collections.abc import Sequence

from tf_mumt.errors import ModelError
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.runs.translation_memory import Correction, TranslationMemory
from tf_mumt.smt.adaptation.withholding import withholding
from tf_mumt.smt.system import lines_in
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import is_whole, lexicon_path, open_prepared
from tf_mumt.training.improving.corrections import sentence_pairs
from tf_mumt.training.improving.old_text import OldText
from tf_mumt.training.preparing.lexicon import read_lexicon


def withhold_from_lexicon(run: RunFolder, model: EncoderDecoder, memory: TranslationMemory) -> None:
    """With its memory deleted, an improved run's network gets the lexicon that training left."""
    if model.settings.lexicon_bias and run.improvement.exists() and not memory:
        for name, array in read_lexicon(lexicon_path(run)).named().items():
            model.named_weights()[name].assign(array)


def exported_phrases(
    run: RunFolder, phrases: PhraseTranslator, hidden: Sequence[Correction], shown: Sequence[Correction]
) -> PhraseTranslator:
    """`phrases` itself, if it has nothing to lose. Each of the run's corrections is `hidden` or `shown`."""
    orthographies = Orthographies.of(Vocabulary.load(run.vocabulary))
    private, public = (sentence_pairs(each, orthographies) for each in (hidden, shown))
    # With its memory deleted, nothing tells which of an improved run's phrases are corrections.
    if run.uncorrected_phrases.exists() and not (hidden or shown):
        phrases = load_phrases(run.uncorrected_phrases)
    corrected = {tag for direction in private for tag in direction}
    tags = [tag for tag in phrases.languages if tag in corrected or not phrases.withholds_text]
    if not tags:
        return phrases
    if not is_whole(run):
        raise ModelError(
            f"Whole sentences could be read back from the phrases of {run.path}. Leaving them out takes the text in "
            f"{run.encoded}, which is missing or damaged. Put it back, train a new run, or export with "
            "--engine network.",
            file=run.encoded,
        )
    data = open_prepared(run)
    old = OldText(data, phrases.languages)
    marks = data.vocabulary.marks_numbers
    lines = (
        {tag: [protect_row((line,), marks)[0] for line in lines_in(tag, pairs)] for tag in tags}
        for pairs in (private, public)
    )
    return withholding(phrases, old.texts, *lines)
