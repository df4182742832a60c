import sacrebleu

from tests.smt.tables import translate
from tf_mumt.smt.estimation.features import FROM_PAIRS, weights
from tf_mumt.smt.estimation.tuning import tune


def test_tuning_mends_bad_weights_for_lines_that_it_never_saw(english_french, read):
    def bleu(chosen):
        outputs = translate(english_french.weighed(chosen)[0], *read("test.en")[:100])
        return sacrebleu.corpus_bleu(outputs, [read("test.fr")[:100]]).score

    wordy = FROM_PAIRS + weights(words=5, word_model=-0.4)
    tuned = tune(english_french, read("val.en")[:100], read("val.fr")[:100], wordy)
    assert bleu(tuned) > bleu(wordy) + 10
