"""The phrase-based translator, and the choice between it and the network."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from tests.translation.loading import load_once, with_both_engines
from tf_mumt import MumtError, Translator
from tf_mumt.cli.main import main
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt.monolingual.identifier import Identifier
from tf_mumt.smt.translator import PhraseTranslator, Scored

RELEASED = Path(__file__).parents[1] / "released" / "9060eaf"


@pytest.fixture(scope="module")
def early_run(trained_run, tmp_path_factory):
    """As it is before its first checkpoint."""
    later = shutil.ignore_patterns("checkpoints", "engines.json")
    return shutil.copytree(trained_run, tmp_path_factory.mktemp("early") / "run", ignore=later)


@pytest.fixture(scope="module")
def phrases(early_run):
    return Translator.load(early_run)


@pytest.fixture(scope="module")
def german(demo_corpus):
    return (demo_corpus / "val.de").read_text(encoding="utf-8").splitlines()[:20]


def test_auto_takes_the_engine_of_each_lines_direction(trained_run, phrases, english, german):
    both, texts = load_once(with_both_engines(trained_run)), [english[0], german[1], english[2]]
    by_network, by_phrases = both.translate(texts, "fr", engine="network"), phrases.translate(texts, "fr")
    assert both.chosen_engines(texts, "fr") == ["network", "phrases", "network"]
    assert both.translate(texts, "fr") == [by_network[0], by_phrases[1], by_network[2]]
    assert both.translate(texts, "fr", engine="phrases") == by_phrases
    assert both.chosen_engines(texts, "fr", source="DE") == ["phrases"] * 3


def test_both_picks_among_the_phrases_translations(trained_run, phrases, english):
    both = load_once(with_both_engines(trained_run))
    assert both.chosen_engines(english[:1], "de") == ["both"]
    found, proposed = both.translate(english, "de"), phrases.alternatives(english, "de", 16, 4)
    assert found == both.translate(english, "de", engine="both")
    assert sum(text in [each.text for each in row] for text, row in zip(found, proposed, strict=True)) > 15
    assert found != phrases.translate(english, "de")


def test_the_console_translates_with_phrases_without_tensorflow_or_numba(trained_run, phrases, english):
    code = (
        "import sys; from tf_mumt.cli.main import main; main(sys.argv[1:])\n"
        "sys.exit(bool({'tensorflow', 'keras', 'numba'} & set(sys.modules)))"
    )
    words = [sys.executable, "-c", code, "translate", trained_run, "--to=de", "--from=en", "--engine=phrases"]
    result = subprocess.run(words, input="\n".join(english).encode(), capture_output=True, check=True)
    assert result.stdout.decode().splitlines() == phrases.translate(english, "de")


def test_a_line_does_not_depend_on_its_neighbours(phrases, english, german):
    texts = [*english[:6], " ".join(english).replace(".", ","), *german[:6], "", "the", "Zbyszek 猫"]
    assert phrases.alternatives(texts, "fr") == [phrases.alternatives([text], "fr")[0] for text in texts]


def test_text_in_the_target_language_comes_back_unchanged(phrases, english, german):
    paragraph = "".join(german)
    assert phrases.alternatives([paragraph], "de") == [[(paragraph, 0)]]
    assert phrases.translate(english, "de", source="de") == english != phrases.translate(english, "de")


def test_a_paragraphs_alternatives_differ_and_are_in_order(phrases, english):
    texts = [f"Zbyszek. {text}" for text in english]
    for found, best in zip(
        phrases.alternatives(texts, "de", 8), phrases.translate(texts, "de", 8), strict=True
    ):
        translations, scores = zip(*found, strict=True)
        assert translations[0] == best and 1 < len(set(translations)) == len(translations) <= 8
        assert list(scores) == sorted(scores, reverse=True)


def test_the_source_stands_in_for_a_translation_that_lost_every_word(phrases, monkeypatch):
    lost = Scored([["."]], np.zeros((1, 1)), np.ones((1, 1)), [[[0]]])
    monkeypatch.setattr(PhraseTranslator, "alternatives", lambda *_: lost)
    assert phrases.translate(["The 12."], "de", source="en") == ["The 12."]


def test_an_alignment_follows_the_phrases_across_sentences_and_spans(phrases):
    text = "The man sees 12 dogs. 42 \U0001f642 The woman sees www.example.org today."
    for translation, _ in phrases.alternatives([text], "fr")[0][::-1]:
        sources, targets, weights = phrases.alignment(text, translation, "fr")
        assert (sources, targets) == (text.split(), translation.split())
        np.testing.assert_allclose(np.sum(weights, axis=1), 1)
    links = {target: sources[np.argmax(row)] for target, row in zip(targets, weights, strict=True)}
    assert (links["femme"], links["12"], links["www.example.org"]) == ("woman", "12", "www.example.org")
    assert phrases.alignment(text, "Tout autre chose.", "fr") is None


def test_drafts_with_terms_identify_each_text_once(phrases, english, german, monkeypatch):
    identified, identify = [], Identifier.identify

    def counted(self, texts, target):
        identified.extend(texts)
        return identify(self, texts, target)

    monkeypatch.setattr(Identifier, "identify", counted)
    drafts = phrases.drafts([english[0], german[0]], "fr", terms={"the": "ZZ"})
    assert [draft.source_language for draft in drafts] == ["en", "de"]
    assert len(identified) == 2


def test_threads_load_an_engine_once(early_run, english, monkeypatch):
    monkeypatch.setattr("tf_mumt.translation.engines.load_phrases", load := Mock(wraps=load_phrases))
    translator = Translator.load(early_run)
    assert not load.called
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: translator.translate([text], "de"), english[:4]))
    assert load.call_count == 1


@pytest.mark.parametrize(
    ("model", "words", "cause"),
    [
        (None, ["--engine", "network"], "network is not ready"),
        (None, ["--engine", "both"], "network is not ready"),
        (None, ["--sample"], "network is not ready"),
        (None, ["--engine", "phrases", "--sample"], "--sample always uses the network"),
        (None, ["--from", "xx"], "'xx'. This model has: en, fr, de"),
        (RELEASED / "run", ["--engine", "phrases"], "no phrase-based translator"),
    ],
)
def test_what_a_model_cannot_do_is_refused_with_the_cause(early_run, tmp_path, capsys, model, words, cause):
    (tmp_path / "in").write_text("A dog runs.\n")
    assert main(["translate", str(model or early_run), str(tmp_path / "in"), "--to", "de", *words]) == 2
    assert cause in capsys.readouterr().err


def test_an_unknown_engine_is_refused(phrases):
    with pytest.raises(MumtError, match="auto, phrases, network"):
        phrases.translate(["cat"], "de", engine="counts")
