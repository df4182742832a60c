import re
from unittest.mock import Mock

import pytest

from tests.translation.copier import vocabulary
from tests.translation.loading import load_once, with_both_engines
from tf_mumt.config.model import ModelConfig
from tf_mumt.results import Candidate
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.translation.backends.protocol import Search
from tf_mumt.translation.network_search import NetworkSearch
from tf_mumt.translation.terms import placing


@pytest.fixture(scope="module")
def model(trained_run):
    return load_once(with_both_engines(trained_run))


@pytest.fixture(scope="module")
def french(demo_corpus):
    return (demo_corpus / "val.fr").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("engine", ["network", "both"])
def test_terms_are_forced_within_the_search(model, french, engine, monkeypatch):
    monkeypatch.setattr(placing.TermPlacer, "_place", lambda _, texts, found, *rest: found)  # no post-editing
    lines = [line for line in french if " cheval " in line or " chat " in line][:8]
    terms = {"cheval": "Qwyx-Ross", "chat": "Kater"}
    found = model.translate(lines, "de", engine=engine, source="fr", terms=terms)
    assert len(lines) > 2
    for line, translation in zip(lines, found, strict=True):
        for source, target in terms.items():
            assert translation.count(target) == line.count(f" {source} ")
        assert "Pferd" not in translation and len(translation.split()) >= len(line.split()) - 3


@pytest.mark.parametrize(
    ("segment", "start", "end", "target", "read"),
    [
        ("我的电脑坏了", 2, 4, "computer", "我的 computer 坏了"),
        ("My computer broke", 3, 11, "电脑", "My电脑 broke"),
    ],
)
def test_a_term_is_spaced_as_its_own_script_is(segment, start, end, target, read):
    network = Mock(guided=lambda lines, *_: [[Candidate(line, 0, 1)] for line in lines])
    search = NetworkSearch(network, vocabulary(), ModelConfig(lexicon_bias=True))
    assert search.alone([segment], [[Constraint(start, end, [target])]], Search(0))[0][0].text == read


@pytest.mark.parametrize("engine", ["network", "both"])
def test_unseen_names_come_through_whole(model, french, engine):
    lines = [line.replace(" cheval ", " cheval Wrzesniewski ") for line in french if " cheval " in line]
    found = model.translate(lines, "de", engine=engine, source="fr")
    assert lines and all(line.count("Wrzesniewski") == 1 for line in found)


@pytest.mark.parametrize("engine", ["network", "both"])
def test_the_pointer_puts_a_tag_on_the_word_that_moved(model, french, engine):
    lines = [line.replace(" blanc ", " <b>blanc</b> ", 1) for line in french if " blanc " in line]
    found = model.translate(lines, "de", engine=engine, source="fr")
    assert lines and all(re.search(r"<b>weiß\w*</b>", line) for line in found)
