"""The directions that an export translates in. Needs no TensorFlow, so a bad choice is refused at once."""

from collections.abc import Sequence

from tf_mumt.errors import MumtError
from tf_mumt.languages import Direction
from tf_mumt.text.language_names import find_language


def wanted_directions(
    languages: Sequence[str], sources: Sequence[str] = (), targets: Sequence[str] = ()
) -> list[Direction]:
    """From each source into each target. An empty side stands for all languages, and a name may list several."""

    def meant(names: Sequence[str]) -> list[str]:
        tags = {find_language(tag.strip(), languages) for name in names for tag in name.split(",")}
        return [tag for tag in languages if tag in tags or not names]

    directions = [(a, b) for a in meant(sources) for b in meant(targets) if a != b]
    if not directions:
        raise MumtError(
            f"The export would translate from {meant(sources)[0]} into itself alone. "
            f"Name two languages of these: {', '.join(languages)}."
        )
    return directions
