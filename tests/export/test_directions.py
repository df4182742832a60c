import asyncio
import json
import shutil
import zipfile

import numpy as np
import pytest
import tensorflow as tf
from starlette.exceptions import HTTPException

from tf_mumt import MumtError, Translator
from tf_mumt.cli.main import main
from tf_mumt.cli.prompt import Prompt
from tf_mumt.evaluation.api import Evaluator
from tf_mumt.export.contents import Contents
from tf_mumt.export.directions import wanted_directions
from tf_mumt.export.saved_model.requests import admit
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import Correction, remember
from tf_mumt.server.service import Service
from tf_mumt.smt.decoder.identification import source_languages
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import LOG_STEPS

LANGUAGES = ("en", "fr", "de")
FRENCH = "Un homme avec un chapeau rouge marche dans la rue."


@pytest.fixture(scope="module")
def run(trained_run, tmp_path_factory):
    run = RunFolder(shutil.copytree(trained_run, tmp_path_factory.mktemp("directions") / "run"))
    remember(
        run, [Correction("en", "de", "Mind the gap.", "Vorsicht."), Correction("en", "fr", "Hi.", "Salut.")]
    )
    return run


@pytest.fixture(scope="module")
def path(run):
    options = ["--from=EN", "--to=German", "--engine=phrases", "--with-corrections"]
    assert (
        main(["export", str(run.path), "--out", str(path := run.path.with_name("en-de.mumt")), *options]) == 0
    )
    return path


def test_each_source_goes_with_each_target():
    assert wanted_directions(LANGUAGES, targets=["de"]) == [("en", "de"), ("fr", "de")]
    assert wanted_directions(LANGUAGES, ["fr, en"], ["en", "fr"]) == [("en", "fr"), ("fr", "en")]
    for sides, message in (
        ((["en"], ["en"]), "from en into itself"),
        (([], ["xx"]), "Unknown language 'xx'"),
    ):
        with pytest.raises(MumtError, match=message):
            wanted_directions(LANGUAGES, *sides)


@pytest.mark.parametrize("direction", [("en", "de"), ("de", "fr")])
def test_a_direction_alone_translates_and_warns_as_in_the_whole(trained_run, demo_corpus, direction):
    lines = (demo_corpus / f"val.{direction[0]}").read_text("utf-8").splitlines()[:20]
    whole, part = (
        Contents.of_run(RunFolder(trained_run), "phrases", directions=each, scoring=False).translator()
        for each in ((), [direction])
    )
    assert part.drafts(lines, direction[1]) == whole.drafts(lines, direction[1], source=direction[0])


def test_the_file_lacks_the_network_and_the_other_directions(path):
    with zipfile.ZipFile(path) as archive:
        names, card = archive.namelist(), json.loads(archive.read("model_card.json"))
        assert b"Salut" not in archive.read("run/translation_memory.json")
    assert not [name for name in names if name.startswith(("network/", "phrases/table/en/fr/"))]
    assert [(row["source"], row["target"]) for row in card["directions"]] == [("en", "de")]


def test_other_directions_are_refused_and_a_stray_line_stops_nothing(path):
    lite = Translator.load(path)
    assert (lite.sources, lite.targets, lite.engines) == (("en",), ("de",), ("phrases",))
    assert lite.identify([FRENCH])[0].language == "fr"
    assert lite.identify([FRENCH], to="de")[0].language == "en"
    assert [draft.text for draft in lite.drafts(["Mind the gap.", FRENCH], "de")][0] == "Vorsicht."
    for to, source in (("fr", None), ("en", "de"), ("de", "fr")):
        with pytest.raises(MumtError, match="translates only from en into de"):
            lite.translate([FRENCH], to, source=source)


def test_the_server_lists_what_the_file_has_and_refuses_the_rest(path):
    service = Service(Translator.load(path), "auto")
    assert {each["code"]: each["targets"] for each in service.languages} == {"en": ["de"], "fr": [], "de": []}
    with pytest.raises(HTTPException, match="400: .* only from en into de"):
        asyncio.run(service.translate({"q": FRENCH, "source": "auto", "target": "en"}))


def test_a_line_in_a_barred_language_is_not_taken_for_the_target_that_it_resembles():
    scores = np.array([[-900, -20, 0], [-900, 0, -900]]) * LOG_STEPS
    assert source_languages(NUMPY, scores, np.array([1, 1]), [False, True, True]).tolist() == [0, 1]


def test_weblates_probe_is_answered_by_an_export_that_lacks_its_direction(run):
    part = Contents.of_run(run, "phrases", directions=[("de", "en")], scoring=False).translator()
    answer = asyncio.run(Service(part, "auto").translate({"q": ["test"], "source": "en", "target": "de"}))
    assert answer == {"translatedText": ["test"]}


def test_the_prompt_keeps_its_direction_when_asked_for_one_that_the_file_lacks(path):
    prompt = Prompt(Translator.load(path), "de", 1)
    assert all("translates only from en into de" in prompt.answer(line) for line in ("/to fr", "/from fr"))
    assert prompt.answer("Mind the gap.") == "Vorsicht."


def test_an_evaluation_keeps_to_the_directions_that_the_file_has(run, path):
    whole, alone = (Evaluator(run.path, **each).total for each in ({}, {"to": "de", "source_language": "en"}))
    assert 0 < Evaluator(path, against=[run.path]).total == 2 * alone < whole
    with pytest.raises(MumtError, match="translates only from en into de"):
        Evaluator(path, to="fr", against=[run.path])


def test_a_saved_model_refuses_a_target_that_it_lacks():
    assert admit([tf.constant(["a"])], tf.constant(["de"]), LANGUAGES, ["de"])[1] == [2]
    with pytest.raises(tf.errors.InvalidArgumentError, match="translates into: de"):
        admit([tf.constant(["a"])], tf.constant(["fr"]), LANGUAGES, ["de"])
