"""The languages that a label may mean: by a broader or a narrower tag, by any ISO 639 code, or by name."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from tf_mumt.errors import MumtError
from tf_mumt.languages import canonical

if TYPE_CHECKING:
    from langcodes import Language

# Whether a tag is a special case of a broader one.
_Narrows = Callable[[str, str], bool]

_LONGEST_NAME = 60
_CODE = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{1,8})*)")
# "English (source)" and "English sentence" head English text; "English notes" does not.
_QUALIFIED = re.compile(
    r"(.+?)(?: ?\((.*)\)|[ _](?:text|sentence|translation|word|phrase|gloss|term)s?)", re.I
)
_PRIVATE = re.compile(r"q[a-t][a-z]\b|mis\b")
_ASIDES = re.compile(r"note|comment|remark", re.I)


@lru_cache(maxsize=4096)
def tags_named(label: str) -> tuple[str, ...]:
    """Standard tags, the likeliest first: `ger` gives de, and `swh_Latn` gives swh-latn, then sw-latn."""
    if len(label) > 4 * _LONGEST_NAME:
        return ()
    label = " ".join(unicodedata.normalize("NFC", label).replace("\ufeff", "").split()).rstrip(":")
    if len(label) > _LONGEST_NAME:
        return ()
    tags = [*_as_code(label), *_as_name(label)]
    if not tags and (parts := _QUALIFIED.fullmatch(label)) and not _ASIDES.search(parts[2] or ""):
        tags = [*_as_name(parts[1]), *_as_code(parts[2] or "")]
        if region := _look_up("en", "territory", parts[2] or ""):
            tags = [f"{tag}-{region}" for tag in _as_name(parts[1])]
    wider = [canonical(_parsed(tag).prefer_macrolanguage().to_tag()) for tag in tags]
    return tuple(dict.fromkeys([*tags, *wider]))


def same_language(one: str, other: str) -> bool | None:
    """Regions do not part two labels, but scripts do. None where a private tag leaves it unknown."""
    labels = [re.split("[@.]", label)[0] for label in (one, other)]  # as in sr_RS.UTF-8@latin
    named = [[_parsed(tag) for tag in tags_named(label)] for label in labels]
    if any(_is_variety(x, y) or _is_variety(y, x) for x, y in itertools.product(*named)):
        return True
    if all(tags and not _PRIVATE.match(str(tags[0])) for tags in named):
        return False
    return canonical(labels[0]).split("-")[0] == canonical(labels[1]).split("-")[0] or None


def find_language(tag: str, languages: Sequence[str]) -> str:
    """The one of a model's languages that is meant, as the model spells it."""
    if found := language_of(canonical(tag), languages) or language_named(tag, languages):
        return found[0]
    raise MumtError(f"Unknown language {tag!r}. This model has: {', '.join(languages)}.")


def language_named(label: str, languages: Sequence[str]) -> tuple[str, int] | None:
    """The language that it gives by another code or by name, and a rank: `eng` goes before `eng-GB`."""
    if not (tags := tags_named(label)):
        return None
    standard = {(tags_named(language) or (language,))[0]: language for language in languages}
    for rank, tag in enumerate(tags):
        if claim := language_of(tag, list(standard)):
            return standard[claim[0]], 2 * rank + (tag != claim[0])
    return None


def language_of(tag: str, languages: Sequence[str]) -> tuple[str, _Narrows] | None:
    """en-US is en; pt is pt-br, if the run has no other Portuguese."""
    for narrows in (adds_script_or_region, adds_variant):
        if broader := [language for language in languages if tag == language or narrows(tag, language)]:
            return max(broader, key=len), narrows
        if narrower := [language for language in languages if narrows(language, tag)]:
            return (narrower[0], narrows) if len(narrower) == 1 else None
    return None


def adds_script_or_region(tag: str, broader: str) -> bool:
    """By form alone, so that a column called en_text is English."""
    added = _next_subtag(tag, broader)
    return added is not None and bool(added.script or added.territory)


def adds_variant(tag: str, broader: str) -> bool:
    """Only a registered or a private one, so that a column called en_notes is not English."""
    added = _next_subtag(tag, broader)
    return added is not None and bool(added.variants or added.private) and added.is_valid()


def _next_subtag(tag: str, broader: str) -> "Language | None":
    """What follows `broader` in the tag. It is parsed alone, since a run's own tag need not be BCP 47."""
    if not tag.startswith(f"{broader}-"):
        return None
    subtags = tag[len(broader) + 1 :].split("-")
    try:
        return _parsed("-".join(["und", *subtags[: 2 if subtags[0] == "x" else 1]]), normalize=False)
    except ValueError:
        return None


def _parsed(tag: str, normalize: bool = True) -> "Language":
    from langcodes import Language  # slow to import, and a model's own tags need no parsing

    return Language.get(tag, normalize)


def _is_variety(one: "Language", other: "Language") -> bool:
    from langcodes.data_dicts import MACROLANGUAGES

    if other.language not in (one.language, MACROLANGUAGES.get(one.language or "")):
        return False
    is_narrowed = all(each.script or each.territory for each in (one, other))
    return not is_narrowed or one.maximize().script == other.maximize().script


def _as_code(label: str) -> list[str]:
    if not (parts := _CODE.fullmatch(canonical(label))):
        return []
    try:
        language = _parsed(parts[1])
        _parsed(parts[0])
    except ValueError:
        return []
    return [canonical(language.to_tag()) + parts[2]] if language.language and language.is_valid() else []


def _as_name(label: str) -> list[str]:
    # Among the names in every language, nearly any two or three Latin letters are one.
    indexes = ("en",) if label.isascii() and len(label) < 4 else ("en", "und")
    found = (_look_up(index, "language", label) for index in indexes)
    return [tag for name in found if name for tag in _as_code(name)]


def _look_up(index: str, category: str, name: str) -> str | None:
    """By the whole name: the library's own search would take "Germany" for German."""
    from language_data.names import normalize_name

    found = _names(index, category).get(normalize_name(name)) if name.isprintable() else None
    return canonical(found[0].decode()) if found else None


@cache
def _names(index: str, category: str) -> Any:
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename(f"trie/{index}/name_to_{category}.marisa"))
