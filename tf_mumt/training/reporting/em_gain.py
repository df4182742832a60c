"""What the network gained while EM ran, where validation pairs can show it."""

from tf_mumt.config.train import WITH_LATENTS
from tf_mumt.runs.events import EvaluationEvent, EventReader, ProgressEvent
from tf_mumt.runs.folder import RunFolder


def describe_em(run: RunFolder) -> str:
    """From the last evaluation before the first E-step to the run's last."""
    before, after, has_begun = None, None, False
    for event in EventReader(run).new_events():
        if isinstance(event, ProgressEvent):
            has_begun |= not event.losses.keys().isdisjoint(WITH_LATENTS)
        elif isinstance(event, EvaluationEvent) and event.step:
            if not has_begun:
                before = event
            elif not after or event.step >= after.step:  # an earlier best is evaluated again at the end
                after = event
    if not (before and after):
        return ""
    lines = [
        f"  {old.source}→{old.target}: {old.bleu:.1f}, then {new.bleu:.1f}"
        for old, new in zip(before.directions, after.directions, strict=True)
        if old.bleu is not None and new.bleu is not None
    ]
    return (
        "\n".join(["The network's BLEU on the validation pairs, before EM and at the end:", *lines])
        if lines
        else ""
    )
