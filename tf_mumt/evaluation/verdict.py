"""What a finished run has to own up to, each with what would help."""

from collections.abc import Iterator

from tf_mumt.evaluation.selection import DirectionResult, Evaluation

CLEARLY_ABOVE = 5.0  # chrF over copying
FEW_PASSES = 1.0
MORE_DATA = (
    "More pairs would help most; so would a word list, a close relative that has pairs, or more text on the same "
    "subjects in both languages"
)


def shortcomings(evaluation: Evaluation, passes: float) -> list[str]:
    """`passes` are the network's, over the training text."""
    return evaluation.warnings() + evaluation.by_fault(lambda direction: _faults(direction, passes))


def remarks(evaluation: Evaluation, passes: float) -> Iterator[str]:
    """What is no fault, but worth knowing."""
    engines = {direction.engine for direction in evaluation.directions}
    if engines == {"phrases"} and passes < FEW_PASSES:
        yield (
            f"The network made {passes:.2f} passes over the text, too few to beat the phrases. It needs many more "
            "train.minutes, or a GPU."
        )
    elif passes < FEW_PASSES and (
        "both" in engines or any(map(_has_proved_its_network, evaluation.directions))
    ):
        yield f"The network made only {passes:.2f} passes over the text, so more train.minutes should help."
    if unchecked := [
        each.name for each in evaluation.directions if each.held_out and each.held_out.kind == "synthetic"
    ]:
        yield (
            f"No real pairs show how good {', '.join(unchecked)} {'are' if len(unchecked) > 1 else 'is'}: round trips "
            "score far too high. Have a speaker read some output, or give a hundred pairs as data.validation."
        )


def _has_proved_its_network(direction: DirectionResult) -> bool:
    """It beat the phrases on the user's own validation pairs."""
    scores = direction.held_out
    return direction.engine == "network" and scores is not None and scores.kind == "validation"


def _faults(direction: DirectionResult, passes: float) -> Iterator[str]:
    if scores := direction.held_out:
        best = getattr(scores, direction.engine or "phrases") or scores.phrases or 0
        if best < scores.copy + CLEARLY_ABOVE:
            yield f"not clearly above copying the source (chrF {best:.1f} against {scores.copy:.1f}). {MORE_DATA}"
        elif direction.doubtful and scores.kind == "synthetic":
            yield (
                "probably little better than chance: the two halves of the text disagree on what the commonest "
                f"words mean. {MORE_DATA}"
            )
    if (
        direction.engine in (None, "network")
        and passes < FEW_PASSES
        and not _has_proved_its_network(direction)
    ):
        yield f"the network made only {passes:.2f} passes over the text. Raise train.minutes and run the same command"
