"""Word files. The archive is copied, with the parts that hold text written anew."""

import io
import re
import zipfile

from tf_mumt.documents.formats.docx_language import set_direction, set_runs, set_styles
from tf_mumt.documents.formats.docx_paragraphs import Paragraph
from tf_mumt.documents.language import Target
from tf_mumt.documents.limits import count_marks
from tf_mumt.documents.segments import Document, Passage, Restored
from tf_mumt.documents.source import LARGEST_ARCHIVE, LARGEST_TEXT, Source
from tf_mumt.documents.xml import XmlFile
from tf_mumt.errors import ARCHIVE_ERRORS
from tf_mumt.files.xml import Element

MOST_PARTS = 10_000

_TEXT_PART = re.compile(r".*\.wordprocessingml\.(document\.main|header|footer|footnotes|endnotes)\+xml")
_STYLES = "word/styles.xml"
_DRAWING_PART = re.compile(r"word/(?:charts/chart|diagrams/data)\w*\.xml")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read(source: Source, to: str) -> Document:
    parts = _unpack(source)
    names = _text_parts(parts, source)
    count_marks(b"".join(parts[name][1] for name in names))
    files = {name: XmlFile(Source(f"{source.name} ({name})", parts[name][1])) for name in names}
    paragraphs = [
        Paragraph(element)
        for file in files.values()
        for element in file.root.iter(file.root.tag.partition("}")[0] + "}p")
    ]
    passages = [Passage(paragraph.read(), number) for number, paragraph in enumerate(paragraphs, 1)]

    bindings = [each for file in files.values() for each in file.root.iterfind(".//{*}sdtPr/{*}dataBinding")]
    styles = {
        name: XmlFile(Source(f"{source.name} ({name})", parts[name][1])) for name in {_STYLES} & set(parts)
    }

    def write(restored: Restored) -> bytes:
        if not restored:
            return source.data
        target = Target.of(to, restored)
        shown = list(map(_shown, bindings))
        for paragraph, passage in zip(paragraphs, passages, strict=True):
            if passage.changed(restored):
                paragraph.write(passage.fill(restored))
                set_runs(paragraph.element, target)
        for binding, text in zip(bindings, shown, strict=True):
            if _shown(binding) != text:  # Word would fill the control from its data again
                binding.getparent().remove(binding)
        for file in files.values():
            set_direction(file.root, target)
        for file in styles.values():
            set_styles(file.root, target)
        written = files | styles
        with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
            for name, (entry, data) in parts.items():
                copied = zipfile.ZipInfo(name, entry.date_time)
                archive.writestr(
                    copied, written[name].write() if name in written else data, entry.compress_type
                )
        return output.getvalue()

    drawings = sum(1 for name in parts if _DRAWING_PART.fullmatch(name))
    notice = f"the text of charts and diagrams is not translated, and it has {drawings:,}. Edit them in Word"
    return Document(passages, write, [notice] * bool(drawings))


def _shown(binding: Element) -> str:
    """The text of its content control."""
    return "".join(binding.getparent().getparent().itertext("{*}t", with_tail=False))


def _unpack(source: Source) -> dict[str, tuple[zipfile.ZipInfo, bytes]]:
    if source.data.startswith(_COMPOUND_FILE):
        source.refuse("it has a password, or is in Word's old format. Save it as .docx, without a password")
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            entries = archive.infolist()
            size = sum(entry.file_size for entry in entries)
            xml = sum(entry.file_size for entry in entries if entry.filename.lower().endswith(".xml"))
            if len(entries) > MOST_PARTS or size > LARGEST_ARCHIVE or xml > LARGEST_TEXT:
                source.refuse(
                    f"it unpacks to {size:,} bytes in {len(entries):,} parts; the limits are {LARGEST_ARCHIVE:,} "
                    f"bytes, {LARGEST_TEXT:,} of them XML, and {MOST_PARTS:,} parts. Split it into smaller files"
                )
            if any(
                entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries
            ):
                raise zipfile.BadZipFile  # Word reads no other method, and zipfile would unpack it unbounded
            return {
                entry.filename: (entry, archive.open(entry).read(entry.file_size + 1)) for entry in entries
            }
    except ARCHIVE_ERRORS:
        source.refuse("it is damaged, or not a Word file. Open it in Word and save it again as .docx")


def _text_parts(parts: dict[str, tuple[zipfile.ZipInfo, bytes]], source: Source) -> list[str]:
    """The body, then headers, footers and notes."""
    kinds = {}
    if index := parts.get("[Content_Types].xml"):
        for declared in XmlFile(Source(source.name, index[1])).root.iterchildren("{*}*"):
            if found := _TEXT_PART.fullmatch(declared.get("ContentType", "")):
                # Some libraries declare the body as the type of every .xml part.
                kinds[declared.get("PartName", "word/document.xml").lstrip("/")] = found[1]
    names = sorted((name for name in kinds if name in parts), key=lambda name: kinds[name] != "document.main")
    if not names or kinds[names[0]] != "document.main":
        source.refuse("this archive holds no Word document. Open it in Word and save it again as .docx")
    return names
