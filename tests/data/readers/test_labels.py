from pathlib import Path

import pytest

from tf_mumt.config.loading import parse_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.data.readers.labels import Labels


@pytest.mark.parametrize(
    ("languages", "labels", "positions"),
    [
        ("ca de zh-hans", "ca-valencia de-1996 zh-Hans-CN", {"ca": 0, "de": 1, "zh-hans": 2}),
        ("de es", "DE_x_formal es-419", {"de": 0, "es": 1}),
        ("ca-valencia pt-br", "pt ca", {"ca-valencia": 1, "pt-br": 0}),
        ("pt-br pt-pt", "pt", {}),
        ("zh zh-hans", "zh-Hans-CN zh-TW", {"zh": 1, "zh-hans": 0}),
        ("zh-hans en", "zh-Hant eng", {"en": 1}),
        ("en de", "en-x-notes en-US de-1996 de", {"en": 1, "de": 3}),
        ("en fr", "en_notes en_text fr_old fr-x fr-été", {"en": 1}),
        ("hillspeech x1", "HillSpeech-PG-old x1-Latn", {"hillspeech": 0, "x1": 1}),
        ("he no", "iw nb", {"he": 0}),
        ("en de fr", "ENGLISH ger Français", {"en": 0, "de": 1, "fr": 2}),
        ("eng deu lug", "en-US Deutsch Luganda", {"eng": 0, "deu": 1, "lug": 2}),
        ("en sw dsb", "eng_Latn swh_Latn Lower-Sorbian", {"en": 0, "sw": 1, "dsb": 2}),
        ("sw swh", "swh swa", {"sw": 1, "swh": 0}),
        ("id aoz no", "Id No ind aoz Norwegian", {"id": 2, "aoz": 3, "no": 4}),
        ("en de", "English_notes Germany English_text en-GB", {"en": 3}),
        ("en de", "English(notes) English(source) German_translation", {"en": 1, "de": 2}),
        ("pt-br pt-pt", "Portuguese(Portugal) Portuguese(Brazil)", {"pt-br": 1, "pt-pt": 0}),
    ],
)
def test_a_label_counts_for_the_language_that_it_narrows(languages, labels, positions):
    assert Labels(languages.split(), None).positions(tuple(labels.split()), Path("a"), 1) == positions


def test_a_memory_s_variants_count_for_their_language(tmp_path):
    unit = (
        '<tu><tuv xml:lang="ca"><seg>{0} gats</seg></tuv><tuv xml:lang="{1}"><seg>{0} Katzen</seg></tuv></tu>'
    )
    units = (unit.format(*each) for each in enumerate(["de-AT", "de-1996", "de-x-formal"]))
    (tmp_path / "a.tmx").write_text(f"<tmx>{''.join(units)}</tmx>")
    config = parse_config({"languages": ["ca", "de"], "data": {"parallel": "a.tmx"}}, tmp_path)
    assert inspect_corpora(config).parallel["ca", "de"].kept == 3
