"""Translation memories."""

from collections.abc import Iterator

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.xml_stream import XmlStream
from tf_mumt.errors import CorpusError

_INLINE_CODES = {"bpt", "ept", "it", "ph", "ut"}
_SPACING_CODES = {"lb", "x-lb", "tab", "x-tab"}


def read_tmx(file: CorpusFile, labels: Labels) -> Iterator[Record]:
    path, paired = file.path, False
    seen: set[str] = set()
    for line, segments in Memory(file).units():
        codes = tuple(segments)
        positions = labels.positions(codes, path, line)
        paired |= len(positions) > 1
        if len(seen) < 100:
            seen.update(codes)
        yield line, {tag: segments[codes[at]] for tag, at in positions.items()}
    if not paired:
        raise CorpusError(
            f"{path} has no translation unit with {labels.wanted}; it has {listed(sorted(seen))}. "
            "Correct `languages`, or match them with `columns: {LANGUAGE: CODE, ...}` beside the file's path.",
            file=path,
        )


class Memory(XmlStream[Record]):
    """Each unit's segments, by the file's own language codes."""

    root, unit_name = "tmx", "a translation unit"

    def __init__(self, file: CorpusFile) -> None:
        super().__init__(file)
        self._segments: dict[str, str] = {}
        self._parts: list[str] | None = None  # inside a segment
        self._code = ""
        self._unit_line = self._open_inline_codes = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name in _INLINE_CODES:
            if attributes.get("type", "").lower() in _SPACING_CODES:  # all that parts two words
                self.characters(" ")
            self._open_inline_codes += 1
        elif name == "tu":
            self._unit_line, self._segments = self.line, {}
        elif name == "tuv":
            self._code = fold(attributes.get("xml:lang") or attributes.get("lang", ""))
            if not self._code:
                self.refuse("a <tuv> has no xml:lang to give its language")
        elif name == "seg":
            self._parts = []

    def characters(self, text: str) -> None:
        if self._parts is not None and not self._open_inline_codes:
            self._parts.append(text)

    def end(self, name: str) -> None:
        if name in _INLINE_CODES:
            self._open_inline_codes -= 1
        elif name == "seg" and self._parts is not None:
            self._segments.setdefault(self._code, "".join(self._parts))
            self._parts = None
        elif name == "tu":
            self.finished.append((self._unit_line, dict(self._segments)))
