"""The Python interface, over a trained model."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.translation.copier import vocabulary
from tf_mumt import MumtError, Translator
from tf_mumt.config.loading import parse_config
from tf_mumt.model.encoder_decoder import EncoderDecoder


@pytest.mark.parametrize("beam", [1, 4])
def test_batch_size_and_neighbours_do_not_change_the_networks_translation(translator, english, beam):
    texts = [english[0], " ".join(english[1:9]).replace(".", ","), *english[9:20]]
    alone = [translator.translate([text], "de", beam, engine="network")[0] for text in texts]
    for batch_size in (1, 2, 32):
        assert translator.translate(texts, "de", beam, batch_size, engine="network") == alone


def test_a_paragraph_is_its_sentences_translated_and_joined(translator, english):
    assert translator.translate([" ".join(english)], "fr") == [" ".join(translator.translate(english, "fr"))]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("We won. \U0001f389 A train leaves.", ["\U0001f389"]),
        ("Pay 7114,55 for order 9000331.", ["7114,55", "9000331"]),
        ("See https://example.org/red/house?id=7 today.", ["https://example.org/red/house?id=7"]),
        ("The man gives {name} %s dogs.", ["{name}", "%s"]),
    ],
)
@pytest.mark.parametrize("engine", ["phrases", "network"])
def test_spans_come_through_once(translator, text, kept, engine):
    for beam in (1, 4):
        (translation,) = translator.translate([text], "de", beam, engine=engine)
        assert [translation.count(span) for span in kept] == [1] * len(kept)
        assert translation != text or engine == "phrases"  # which copy words that they have not seen


def test_the_text_around_a_span_is_translated(translator):
    (translation,) = translator.translate(["The man sees 7114,55 dogs in the garden."], "de")
    assert "7114,55" in translation and "Mann" in translation


@pytest.mark.parametrize("engine", ["phrases", "network"])
def test_alternatives_differ_and_the_first_is_the_translation(translator, english, engine):
    for found, translation in zip(
        translator.alternatives(english, "de", engine=engine),
        translator.translate(english, "de", engine=engine),
        strict=True,
    ):
        texts, scores = zip(*found, strict=True)
        assert texts[0] == translation and 1 < len(set(texts)) == len(texts) <= 4
        assert list(scores) == sorted(scores, reverse=True)
        assert scores[0] < 0 or engine == "phrases"


@pytest.mark.parametrize("beam", [1, 4])
def test_scoring_a_translation_gives_the_score_that_search_gave_it(translator, english, beam):
    rows = translator.alternatives(english, "fr", 1, beam, engine="network")
    texts, scores = zip(*(found[0] for found in rows), strict=True)
    agree = np.isclose(
        translator.score(english, texts, "fr"), scores, atol=0.01
    )  # it estimates the rare pieces' share
    assert agree.mean() >= 0.9  # search may spell a word in other pieces than the tokenizer does


def test_true_pairs_score_higher_than_shuffled_ones(translator, english, demo_corpus):
    french = (demo_corpus / "val.fr").read_text(encoding="utf-8").splitlines()[: len(english)]
    true, shuffled = (translator.score(english, side, "fr") for side in (french, french[1:] + french[:1]))
    assert np.mean(true) > np.mean(shuffled) + 1


def test_any_pair_has_a_score(translator, english):
    long = " ".join(english)
    scores = translator.score(["", "", long, long, "猫"], ["", "Un chien.", long, "", "犬 12"], "fr")
    assert scores[0] == 0 and all(-50 < score < 0 for score in scores[1:])
    with pytest.raises(MumtError, match="2 texts but 1 translations"):
        translator.score(["a", "b"], ["c"], "fr")


def test_samples_depend_on_the_seed_and_not_on_the_batch(translator, english):
    def texts(*arguments, **options):
        return [
            [sample.text for sample in found] for found in translator.sample(*arguments, "de", 3, **options)
        ]

    samples = texts(english, seed=5)
    assert texts(english[::-1], seed=5, batch_size=7) == samples[::-1]
    assert texts(english, seed=6) != samples
    assert any(len(set(found)) == 3 for found in samples)


def test_cold_sampling_is_greedy_search(translator, english):
    cold = [found[0].text for found in translator.sample(english, "de", temperature=0.001)]
    assert np.mean(np.array(cold) == translator.translate(english, "de", beam=1, engine="network")) >= 0.9


def test_threads_can_share_a_translator(translator, english):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: translator.translate([text], "de")[0], english))
    assert results == translator.translate(english, "de")


def test_an_alignment_has_one_distribution_over_source_words_for_each_target_word(translator):
    alignment = translator.alignment(
        "The man sees 12 dogs.", "L'homme voit 12 chiens.", "fr", engine="network"
    )
    assert alignment.source_words == ["The", "man", "sees", "12", "dogs."]
    assert np.shape(alignment.weights) == (len(alignment.target_words), 5) == (4, 5)
    np.testing.assert_allclose(np.sum(alignment.weights, axis=1), 1)
    assert translator.alignment("man " * 500, "homme", "fr", engine="network") is None


def test_a_translator_follows_the_weights_of_a_model_projected_in_every_place(tmp_path):
    linformer = {"places": ["encoder", "cross", "decoder"], "k": 4}
    model_settings = {
        "width": 16,
        "max_length": 16,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "linformer": linformer,
    }
    config = parse_config({"languages": ["en", "de"], "model": model_settings}, tmp_path)
    model = EncoderDecoder(config.model, np.ones((2, vocabulary().size), bool))
    live = Translator.from_model(model, vocabulary(), config)
    before = live.alternatives(["A man walks.", "one cat " * 30], "de")
    for weight in model.trainable_variables:
        weight.assign(weight * 0.5)
    assert live.alternatives(["A man walks.", "one cat " * 30], "de") != before
    assert live.alignment("A man", "one cat", "de") is None


def test_a_moved_run_translates_as_before(translator, english, trained_run, demo_corpus, tmp_path):
    run = shutil.copytree(trained_run, tmp_path / "new place" / "modèle")
    config = (run / "config.yaml").read_text(encoding="utf-8")
    assert str(demo_corpus) in config
    (run / "config.yaml").write_text(config.replace(str(demo_corpus), "/gone"), encoding="utf-8")
    for engine in ("network", "phrases"):
        found, expected = (
            each.alternatives(english, "de", 1, 1, engine=engine)
            for each in (Translator.load(run), translator)
        )
        assert found == expected
