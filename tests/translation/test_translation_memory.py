"""Corrected sentences come back exactly. The sample text is model-written."""

import shutil

import pytest

from tests.translation.capitals import capitals
from tf_mumt import MumtError, Translator
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import Correction, TranslationMemory, remember

DOG, HUND = "A dog runs.", "Ein Hund läuft\xa0!"
PAIRS = {DOG: HUND, "Café": "Kaffeehaus", "We won. Go home.": "Sieg, ab heim!", "(Applause)": "[Beifall]"}


@pytest.fixture(scope="module")
def remembering():
    translator = capitals(("en", "de", "zh"))
    corrections = [Correction("en", "de", *pair) for pair in PAIRS.items()]
    translator.memory = TranslationMemory([*corrections, Correction("zh", "de", "狗在跑。", "Er rennt.")])
    return translator


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *PAIRS.items(),
        ("\ufeffCafe\u0301", "Kaffeehaus"),
        ("A\xa0dog  ru\xadns.", HUND),
        (f"\t- {DOG} ", f"\t- {HUND} "),
        (f"a) “{DOG}”", f"a) “{HUND}”"),
        (f'<p class="x"><b>{DOG}</b></p>', f'<p class="x"><b>{HUND}</b></p>'),
        ("## Café", "## Kaffeehaus"),
        (f"{DOG} {DOG}\n\nCafé", f"{HUND} {HUND}\n\nKaffeehaus"),
        ("狗在跑。狗在跑。", "Er rennt. Er rennt."),
    ],
)
def test_a_corrected_sentence_comes_back_exactly_and_sure(remembering, text, expected):
    assert remembering.translate([text], "DE") == [expected]
    assert remembering.drafts([text], "de")[0][:4] == (expected, 0, 1, [])


def test_the_rest_of_a_line_goes_to_the_model(remembering):
    texts = ["Cats sit.", f"1. Cats sit. {DOG} Birds sing.", "", "A dog runs fast.", "Visit the Café"]
    expected = ["CATS SIT.", f"1. CATS SIT. {HUND} BIRDS SING.", "", "A DÖG RUNS FAST.", "VISIT THE CAFÉ"]
    assert remembering.translate(texts, "de") == expected
    alone, beside = remembering.drafts(["Cats sit.", f"Cats sit. {DOG}"], "de", n=2)
    assert alone.confidence < beside.confidence < 1
    assert [each.text for each in beside.alternatives] == [f"CATS SIT. {HUND}", f"CATS SIT.! {HUND}"]


def test_a_correction_holds_for_its_direction_alone(remembering):
    assert remembering.translate([DOG], "de", source="en") == [HUND]
    assert (
        remembering.translate([DOG], "de", source="zh")
        == remembering.translate([DOG], "zh")
        == ["A DÖG RUNS."]
    )


def test_a_run_keeps_the_latest_corrections(trained_run, tmp_path):
    ignored = shutil.ignore_patterns("checkpoints", "engines.json", "encoded")
    run = RunFolder(shutil.copytree(trained_run, tmp_path / "run", ignore=ignored))
    remember(run, [Correction("en", "de", DOG, "old"), Correction("en", "fr", DOG, "Un chien\r\ncourt.")])
    remember(run, [Correction("en", "de", f" {DOG}", HUND), Correction("en", "fr", DOG, " ")])
    translator = Translator.load(run.path)
    assert [translator.translate([DOG], to)[0] for to in ("de", "fr")] == [HUND, "Un chien court."]
    assert translator.drafts([DOG], "de")[0].confidence == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 2}', "later tf-mumt"),
        ('{"format": 1, "corrections": [["en", "de", "a"]]}', "damaged"),
        ('{"format": 1, "corrections": ["abcd"]}', "damaged"),
        ('{"format": 1, "corr', "damaged"),
    ],
)
def test_a_memory_that_cannot_be_read_is_refused(tmp_path, content, cause):
    (tmp_path / "memory.json").write_text(content)
    with pytest.raises(MumtError, match=cause):
        TranslationMemory.read(tmp_path / "memory.json")
