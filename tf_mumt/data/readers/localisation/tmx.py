"""Translation memories."""

from collections.abc import Iterator

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import fold
from tf_mumt.data.readers.rows import Record
from tf_mumt.files.xml import XML, Element, refuse_xml

_INLINE_CODES = {"bpt", "ept", "it", "ph", "ut"}
_SPACING_CODES = {"lb", "x-lb", "tab", "x-tab"}


def read_units(file: CorpusFile) -> Iterator[Record]:
    """Each unit's segments, by the file's own language codes."""
    for unit in file.elements("tu"):
        segments: dict[str, str] = {}
        for variant in unit.iter("tuv"):
            if not (code := fold(variant.get(f"{XML}lang") or variant.get("lang", ""))):
                refuse_xml(file.path, variant.sourceline, "a <tuv> has no xml:lang to give its language")
            for segment in variant.iter("seg"):
                segments.setdefault(code, _text(segment))
        yield unit.sourceline, segments


def _text(element: Element) -> str:
    if element.tag in _INLINE_CODES:  # one for spacing may be all that parts two words
        return " " if element.get("type", "").lower() in _SPACING_CODES else ""
    text = element.text or ""
    for child in element:
        text += _text(child) + (child.tail or "")
    return text
