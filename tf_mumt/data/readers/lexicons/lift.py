"""LIFT, as FieldWorks, WeSay and Lexique Pro write it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.lexicons.glosses import gloss_rows, is_word, note_contents
from tf_mumt.data.readers.rows import Record
from tf_mumt.files.xml import Element


def read_lift(file: CorpusFile, labels: Labels, words: bool) -> Iterator[Record]:
    """Each sense's headword and glosses if `words`, or else each example with its translations."""
    records = labels.by_language(_units(file, words), file.path, "sense" if words else "example", "CODE")
    return (record for record in records if record[1])


def _units(file: CorpusFile, words: bool) -> Iterator[Record]:
    entries = affixes = examples = 0
    for entry in read_entries(file):
        entries += 1
        affixes += not _headwords(entry)
        sentences = list(examples_of(entry))
        examples += len(sentences)
        yield from ((entry.sourceline, texts) for texts in (senses_of(entry) if words else sentences))
    note_contents(file, entries, affixes, examples)
    if not words and not examples:
        raise file.error(
            "is a LIFT dictionary with no translated example sentences. "
            "For its headwords and glosses, move it to data.dictionaries."
        )


def read_entries(file: CorpusFile) -> Iterator[Element]:
    return (entry for entry in file.elements("entry") if "dateDeleted" not in entry.attrib)


def senses_of(entry: Element) -> Iterator[dict[str, str]]:
    """By the file's own language codes. A definition stands in for a missing gloss."""
    if headwords := _headwords(entry):
        for sense in (*entry.iter("sense"), *entry.iter("subsense")):
            glosses = _forms(sense.iterfind("definition/form")) | _forms(sense.iterfind("gloss"))
            others = {code: texts for code, texts in glosses.items() if code not in headwords}
            yield from gloss_rows(headwords, others)


def examples_of(entry: Element) -> Iterator[dict[str, str]]:
    for example in entry.iter("example"):
        # A free translation goes before a literal one.
        translations = sorted(
            example.iterfind("translation"), key=lambda one: "free" not in one.get("type", "free").lower()
        )
        forms = _forms(form for part in (example, *translations) for form in part.iterfind("form"))
        if len(forms) > 1:
            yield {code: texts[0] for code, texts in forms.items()}


def _headwords(entry: Element) -> dict[str, str]:
    """The citation form is the one that can stand alone. FieldWorks marks an affix by a trait, not a hyphen."""
    kinds = [trait.get("value", "") for trait in entry.iterfind("trait[@name='morph-type']")]
    if any(kind.endswith("fix") for kind in kinds):
        return {}
    forms = _forms(entry.iterfind("lexical-unit/form")) | _forms(entry.iterfind("citation/form"))
    return {code: texts[0] for code, texts in forms.items() if is_word(texts[0])}


def _forms(forms: Iterable[Element]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for form in forms:
        code = form.get("lang", "")
        text = "".join(part for text in form.iterfind("text") for part in text.itertext()).strip()
        if text and not code.lower().endswith("-audio"):  # such a form is the name of a recording
            found[code].append(text)
    return dict(found)
