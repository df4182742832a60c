import pytest

from tf_mumt.evaluation.health import Examiner
from tf_mumt.evaluation.scores import score
from tf_mumt.evaluation.selection import DirectionResult, Evaluation


@pytest.fixture(scope="module")
def judge(demo_corpus):
    test, val = (
        {tag: (demo_corpus / f"{part}.{tag}").read_text().splitlines()[:100] for tag in ("en", "fr", "de")}
        for part in ("test", "val")
    )
    examiner = Examiner(val, lambda lines: sum(len(line.split()) for line in lines))

    def evaluate(model):
        outputs = model(test)
        health = examiner.examine(test["en"], outputs, test["en"], "de")  # with a perfect round trip
        return Evaluation([DirectionResult("en", "de", health, *score(outputs, test["de"], "de")[:2])])

    return evaluate


def test_a_good_model_gets_no_warning(judge):
    evaluation = judge(lambda test: test["de"])
    assert (evaluation.warnings(), evaluation.score) == ([], 100)


@pytest.mark.parametrize(
    ("model", "warning"),
    [
        (lambda test: test["en"], "copies its input"),
        (lambda test: test["fr"], "wrong language"),
        (lambda test: test["de"][:1] * 100, "same few sentences"),
        (lambda test: [""] * 100, "little or no text"),
        (lambda test: [line + " Hund" * 30 for line in test["de"]], "repeats itself"),
    ],
)
def test_a_failing_model_is_named_and_scores_nothing(judge, model, warning):
    evaluation = judge(model)
    (message,) = evaluation.warnings()
    assert message.startswith("en→de") and warning in message
    assert evaluation.score == 0
