"""How much memory does a document of many small parts take, in each format?

python benchmarks/document_memory.py [FORMAT ...]

Each file is opened and written in a process of its own, with capitals for its translation, so a model's memory
comes on top. Up to the limit on segments it must be translated in under 400 MB, and past it refused in under 300.
"""

import argparse
import io
import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tf_mumt.documents.limits import MOST_SEGMENTS
from tf_mumt.documents.opening import open_document
from tf_mumt.errors import DocumentError

MOST_MEGABYTES = {"translated": 400, "refused": 300}
# Each format's start, one paragraph with its number, and end.
SHAPES = {
    "md": ("", "Dog {}\n\n", ""),
    "html": ("", "<p>Dog {}</p>", ""),
    "po": ("", 'msgid "Dog {}"\nmsgstr ""\n', ""),
    "xlf": ("<xliff><file>", '<trans-unit id="{0}"><source>Dog {0}</source></trans-unit>', "</file></xliff>"),
    "json": ("[", '"Dog {}",', "0]"),
    "usfm": ("\\id GEN\n\\c 1\n", "\\v {0} Dog {0}\n", ""),
    "srt": ("", "00:00:01,000 --> 00:00:02,000\nDog {}.\n", ""),
    "docx": ('<document xmlns="w"><body>', "<p><r><t>Dog {}</t></r></p>", "</body></document>"),
}
WORD_INDEX = '<Types><Default ContentType="a.wordprocessingml.document.main+xml"/></Types>'


def write_sample(path: Path, paragraphs: int) -> None:
    start, paragraph, end = SHAPES[path.suffix[1:]]
    data = (start + "".join(map(paragraph.format, range(paragraphs))) + end).encode()
    if path.suffix == ".docx":
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("[Content_Types].xml", WORD_INDEX)
            archive.writestr("word/document.xml", data)
        data = packed.getvalue()
    path.write_bytes(data)


def measure(path: Path) -> tuple[str, float, float]:
    """What became of the file, the processor's seconds and the peak in MB."""
    started = time.process_time()
    try:
        document = open_document(path, "de")
        document.write([segment.text.upper() for segment in document.segments])
        outcome = "translated"
    except DocumentError:
        outcome = "refused"
    return outcome, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("formats", metavar="FORMAT", nargs="*", default=SHAPES, help=", ".join(SHAPES))
    print("| format | paragraphs | result | CPU seconds | peak MB |\n| --- | --- | --- | --- | --- |")
    met = True
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
        for name in parser.parse_args().formats:
            for paragraphs in (MOST_SEGMENTS, 4 * MOST_SEGMENTS):
                process.submit(write_sample, path := Path(folder, f"sample.{name}"), paragraphs).result()
                outcome, seconds, peak = process.submit(measure, path).result()
                print(f"| {name} | {paragraphs:,} | {outcome} | {seconds:.1f} | {peak:.0f} |", flush=True)
                met &= peak < MOST_MEGABYTES[outcome] and (
                    outcome == "translated" or paragraphs > MOST_SEGMENTS
                )
    if not met:
        sys.exit("A file took too much memory, or was refused within the limit.")


if __name__ == "__main__":
    main()
