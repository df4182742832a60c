"""What catalogues share: they name their language, and an output that exists holds work to keep."""

from tf_mumt.documents.source import Source
from tf_mumt.text.language_names import same_language


def check_language(source: Source, declared: str | None, to: str) -> list[str]:
    """Of a catalogue that holds translations. Returns a notice where nothing tells if they are in `to`."""
    if not declared:
        return [f"{source.name} has translations but declares no language, so it is set to {to!r}"]
    same = same_language(declared, to)
    if same is False:
        source.refuse(
            f"it holds translations into {declared!r:.40}, and drafts in {to!r} would be mixed with them. Translate "
            f"the template into a file of its own; or, if they are one language, declare {to} in this file"
        )
    return (
        [] if same else [f"{to!r} is taken to be {declared!r:.40}, the language that {source.name} declares"]
    )


def kept_notice(earlier: Source, kept: int) -> list[str]:
    return [f"kept {kept:,} of the translations in {earlier.name}"] if kept else []
