import pytest

from tf_mumt.errors import ModelError
from tf_mumt.runs.engines import EngineChoice, GuideWeights, RescoringWeights, read_engines, write_engines
from tf_mumt.runs.folder import RunFolder


def test_the_phrases_take_every_direction_until_a_choice_is_written(tmp_path):
    run = RunFolder(tmp_path)
    assert read_engines(run) == EngineChoice()
    choice = EngineChoice(
        {("de", "hsb")},
        {("de", "dsb")},
        {("de", "dsb"): RescoringWeights(1, 2, 3), ("dsb", "de"): GuideWeights(1, 2, 3, 4)},
    )
    write_engines(run, choice)
    assert read_engines(run) == choice


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 1, "net', "is damaged"),
        ('{"format": 1}', "is damaged"),
        ('{"format": 1, "network": ["de", "en"]}', "is damaged"),
        ('{"format": 1, "network": [], "weights": {"de:en": {"forward": "x"}}}', "is damaged"),
        ('{"format": 3}', "later tf-mumt"),
    ],
)
def test_a_file_that_cannot_be_followed_is_refused(tmp_path, text, cause):
    RunFolder(tmp_path).engines.write_text(text)
    with pytest.raises(ModelError, match=cause):
        read_engines(RunFolder(tmp_path))
