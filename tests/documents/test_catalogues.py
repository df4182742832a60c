"""What a PO or XLIFF file that exists keeps, and which language it takes."""

import shutil
import subprocess

import polib
import pytest
from lxml import etree

from tests.documents.translators import SAMPLES, mirror, shout
from tf_mumt.documents.opening import open_document
from tf_mumt.errors import DocumentError

TEMPLATE = """msgid ""
msgstr ""
"POT-Creation-Date: 2024-02-02\\n"
"Content-Type: text/plain; charset=CHARSET\\n"

#. A colour
#: new.c:1
msgid "Green"
msgstr ""

msgctxt "light"
msgid "Green"
msgstr ""

#, c-format
msgid "Red %s"
msgstr ""

msgid "dog"
msgid_plural "dogs"
msgstr[0] ""
msgstr[1] ""

msgid "cow"
msgid_plural "cows"
msgstr[0] ""
msgstr[1] ""

msgid "Back"
msgstr ""

msgid "Open"
msgstr ""
"""
FRENCH = """# By Zoé
msgid ""
msgstr ""
"Project-Id-Version: farm 1\\n"
"POT-Creation-Date: 2023-01-01\\n"
"Language: fr_FR\\n"
"Content-Type: text/plain; charset=ISO-8859-1\\n"
"Plural-Forms: nplurals=2; plural=n > 1;\\n"

# Checked
#: old.c:9
#, no-wrap
msgid "Green"
msgstr "Vert"

#, fuzzy, c-format
#| msgid "Pink %s"
msgid "Red %s"
msgstr "Rosé %s"

msgid "dog"
msgid_plural "dogs"
msgstr[0] "chien"
msgstr[1] "chiens"

msgid "cow"
msgstr "vache"

# Ask Zoé
msgid "Open"
msgstr ""

# Rare
#: old.c:3
msgid "Gone"
msgstr ""
"Parti"

#~ msgid "Back"
#~ msgstr "Retour"

#, fuzzy
#~| msgid "Older"
#~ msgid "Old"
#~ msgstr "Vieux"
"""


def translate(source, output, to="fr", translator=shout):
    document = open_document(source, to, earlier=output)
    output.write_bytes(document.write([translator(segment.text) for segment in document.segments]))
    return document


@pytest.fixture
def files(tmp_path):
    (tmp_path / "app.pot").write_text(TEMPLATE)
    (tmp_path / "fr.po").write_text(FRENCH, encoding="latin-1")
    return tmp_path / "app.pot", tmp_path / "fr.po"


def xliff(path, units, language="fr"):
    path.write_text(
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        f'<file original="a" source-language="en" target-language="{language}"><body>'
        + "".join(
            f'<trans-unit id="{name}"><source>{text}</source>{rest}</trans-unit>'
            for name, text, rest in units
        )
        + "</body></file></xliff>"
    )
    return path


def test_an_existing_po_file_keeps_its_work(files):
    document = translate(*files)
    assert [segment.text for segment in document.segments] == ["Green", "Open"]
    assert document.notices == [f"kept 5 of the translations in {files[1]}"]
    written = polib.pofile(files[1])
    assert [
        (
            entry.msgstr or list(entry.msgstr_plural.values()),
            entry.flags,
            entry.tcomment,
            bool(entry.obsolete),
        )
        for entry in written
    ] == [
        ("Vert", ["no-wrap"], "Checked", False),
        ("GREEN", ["fuzzy"], "", False),
        ("Rosé %s", ["fuzzy", "c-format"], "", False),
        (["chien", "chiens"], [], "", False),
        (["vache", "vache"], ["fuzzy"], "", False),
        ("Retour", [], "", False),
        ("OPEN", ["fuzzy"], "Ask Zoé", False),
        ("Parti", [], "Rare", True),
        ("Vieux", ["fuzzy"], "", True),
    ]
    assert (written[0].occurrences, written[0].comment) == ([("new.c", "1")], "A colour")
    assert (written.header, written[2].previous_msgid) == ("By Zoé", "Pink %s")
    assert (written.metadata["Language"], written.metadata["POT-Creation-Date"]) == ("fr_FR", "2024-02-02")
    merged = files[1].read_bytes()
    assert not translate(*files).segments and files[1].read_bytes() == merged


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
def test_msgfmt_accepts_a_merged_file_whose_encoding_had_to_change(files):
    translate(*files, translator=lambda _: "Łódź")
    subprocess.run(["msgfmt", "--check", "--use-fuzzy", "fr.po"], cwd=files[1].parent, check=True)
    assert polib.pofile(files[1])[2].msgstr == "Rosé %s"


@pytest.mark.parametrize("name", ["messages.pot", "app.xliff", "app.xlf"])
def test_a_second_translation_changes_nothing(name, tmp_path):
    translate(SAMPLES / name, output := tmp_path / name, "de", mirror)
    first = output.read_bytes()
    assert not translate(SAMPLES / name, output, "de").segments
    assert output.read_bytes() == first


def test_what_the_source_has_finished_replaces_a_draft(files):
    files[0].write_text('msgid "Red %s"\nmsgstr "Rouge %s"\n')
    translate(*files)
    assert (polib.pofile(files[1])[0].msgstr, polib.pofile(files[1])[0].fuzzy) == ("Rouge %s", False)


def test_an_existing_xliff_file_keeps_its_work(tmp_path):
    source = [
        (1, "Open", '<note from="developer">new</note>'),
        (2, "Open", ""),
        (3, "Moved", ""),
        (4, "New", ""),
    ]
    earlier = [
        (
            1,
            "Open",
            '<target state="final">Ouvrir</target><note from="developer">old</note><note>mine</note>',
        ),
        (9, "Moved", '<target state="needs-review-translation">Déplacé</target>'),
        (4, "Changed", "<target>Changé</target>"),
    ]
    output = xliff(tmp_path / "fr.xlf", earlier, "fr-CA")
    document = translate(xliff(tmp_path / "en.xlf", source, "en"), output)
    root = etree.parse(output).getroot()
    assert [target.text for target in root.iter("{*}target")] == ["Ouvrir", "OPEN", "Déplacé", "NEW"]
    assert [note.text for note in root.iter("{*}note")] == ["new", "mine"]
    assert (root[0].get("target-language"), root.find(".//{*}target").get("state")) == ("fr-CA", "final")
    assert [notice.split(" of ")[0] for notice in document.notices] == ["kept 2", "left out 1"]


def test_an_output_that_cannot_be_read_is_not_replaced(files, tmp_path):
    files[1].write_text(FRENCH + 'msgid "cut')
    with pytest.raises(DocumentError, match="fr.po, line 46: this is not valid PO"):
        translate(*files)
    with pytest.raises(DocumentError, match="its version of XLIFF"):
        translate(SAMPLES / "app.xlf", xliff(tmp_path / "fr.xlf", []))


def test_drafts_do_not_go_among_translations_into_another_language(files, tmp_path):
    french = xliff(tmp_path / "fr.xlf", [(1, "One", "<target>Un</target>"), (2, "Two", "")], "fr_FR")
    template = xliff(tmp_path / "en.xlf", [(1, "One", "")])
    for source, earlier in [files, (files[1], None), (template, french), (french, None)]:
        with pytest.raises(
            DocumentError, match=r"fr\.\w+: it holds translations into 'fr_FR', and drafts in 'de'"
        ):
            open_document(source, "de", earlier=earlier)


@pytest.mark.parametrize(
    ("declared", "to", "notices"),
    [("de_DE", "de", 0), ("ger", "de-at", 0), ("nb", "no", 0), ("sr@latin", "sr", 0), ("qaa", "qaa", 0)]
    + [("fr", "mine2", 1), ("fr", "qaa", 1)],
)
def test_another_label_for_the_language_is_kept(files, declared, to, notices):
    files[1].write_text(FRENCH.replace("fr_FR", declared), encoding="latin-1")
    assert len(translate(files[1], files[1], to).notices) == notices
    assert polib.pofile(files[1]).metadata["Language"] == declared


def test_a_source_language_s_own_xliff_file_is_a_template(tmp_path):
    source = xliff(tmp_path / "en.xlf", [(1, "One", "<target>One</target>")], "en")
    translate(source, output := tmp_path / "fr.xlf")
    assert 'target-language="fr"' in output.read_text() and ">ONE</target>" in output.read_text()
