from unittest.mock import Mock

import pytest

from tf_mumt import Translator
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.improving.guard import Guard


def test_two_engines_share_what_a_direction_may_lose(trained_run):
    run, direction, other = RunFolder(trained_run), ("en", "de"), ("de", "en")
    copying = Mock(languages=Translator.load(trained_run).languages, translate=lambda texts, *_, **__: texts)
    first = Guard(run, copying, 1)
    assert first.holds({direction: -0.29}) and not first.holds({direction: -0.31})
    spent = first.losses({direction: -0.2, other: 1.0})
    assert spent == pytest.approx({direction: 0.2, other: 0})

    second = Guard(run, copying, 1, spent=spent)
    assert second.holds({direction: -0.09, other: -0.29}) and not second.holds({direction: -0.11})
