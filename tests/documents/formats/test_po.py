import shutil
import subprocess

import polib
import pytest

from tests.documents.translators import SAMPLES, document, mangler, mirror, same, shout, texts, translated
from tf_mumt.documents.formats.po import read_pairs
from tf_mumt.documents.source import Source
from tf_mumt.errors import DocumentError

TEMPLATE = (SAMPLES / "messages.pot").read_text()
STARTED = """msgid ""
msgstr ""
"Content-Type: text/plain; charset=ISO-8859-1\\n"
"Language: de_DE\\n"
"Plural-Forms: nplurals=2; plural=n != 1;\\n"

#: b.c:2 a.c:1
msgid "Green"
msgstr "Grün"

#, fuzzy
msgid "Red"
msgstr "Blau"

msgid "dog"
msgid_plural "dogs"
msgstr[0] "Hund"
msgstr[1] "Hunde"

msgid "A cat"
msgstr ""
"""


def entries(text):
    return [entry for entry in polib.pofile(text) if not entry.obsolete]


def test_a_copying_translator_fills_each_entry_with_its_source_and_marks_it_fuzzy():
    for before, after in zip(entries(TEMPLATE), entries(translated("po", TEMPLATE, same)), strict=True):
        assert [after.msgstr, *after.msgstr_plural.values()] in ([before.msgid], ["", "One dog", "%d dogs"])
        assert after.flags == ["fuzzy", *before.flags]
        assert (after.msgctxt, after.comment, after.occurrences) == (
            before.msgctxt,
            before.comment,
            before.occurrences,
        )


def test_only_empty_entries_change():
    expected = STARTED.replace('msgid "A cat"\nmsgstr ""', '#, fuzzy\nmsgid "A cat"\nmsgstr "Ä"')
    assert translated("po", STARTED.encode("latin-1"), lambda _: "Ä") == expected.encode("latin-1")


def test_a_catalogue_becomes_utf_8_when_its_encoding_cannot_spell_a_translation():
    written = translated("po", STARTED.encode("latin-1"), lambda _: "Ł").decode()
    assert "charset=UTF-8" in written and [entry.msgstr for entry in entries(written)][::3] == ["Grün", "Ł"]


@pytest.mark.parametrize(
    ("to", "forms"),
    [
        ("ja", ["%d DOGS"]),
        ("pt-br", ["ONE DOG", "%d DOGS"]),
        ("ru", ["%d DOGS"] * 3),
        ("dsb", ["%d DOGS"] * 4),
    ],
)
def test_plural_forms_are_the_target_s(to, forms):
    assert list(entries(translated("po", TEMPLATE, shout, to))[1].msgstr_plural.values()) == forms


def test_unknown_plural_forms_are_asked_for_in_the_header():
    with pytest.raises(DocumentError, match="plural forms of 'qaa' are not known.*Plural-Forms"):
        document("po", TEMPLATE, "qaa")
    given = TEMPLATE.replace("INTEGER", "3").replace("EXPRESSION", "n==1 ? 0 : n==2 ? 1 : 2")
    assert len(entries(translated("po", given, shout, "qaa"))[1].msgstr_plural) == 3


def test_only_named_fields_change_places():
    written = [entry.msgstr for entry in entries(translated("po", TEMPLATE, mirror))]
    assert written[2] == "cats %1$d follows %2$s"
    assert written[0] == '\ndays %s in "bones" %-5lu of %.2f%% with dogs %<PRIu64> feeds %*d\n'


def message(msgid, comment=""):
    return f'{comment}\nmsgid "{msgid}"\nmsgstr ""\n'


@pytest.mark.parametrize(
    ("label", "text", "draft", "written"),
    [
        ("E&xit", "Exit", "Ende", "&Ende"),
        ("Save _As", "Save As", "Sichern als", "Sichern _als"),
        ("Cu_t", "Cut", "Taglia", "_Taglia"),
        ("Select _all", "Select all", "Alles", "_Alles"),
        ("Find ne&xt", "Find next", "Weiter", "&Weiter"),
        ("Connect as u_ser", "Connect as user", "Als Gast", "Al_s Gast"),
        ("<b>_Name</b>", "Name", "名前", "<b>名前(_N)</b>"),
        ("Set max_size", "Set max_size", "Ja", "Ja"),
        ("AT&T max_size", "AT&T max_size", "Ja", "Ja"),
        ("Open Read_me.txt", "Open Read_me.txt", "Ja", "Ja"),
        ("&File", "File", "ファイル", "ファイル(&F)"),
        ("Sa_ve...", "Save...", "PDF 저장...", "PDF 저장(_V)..."),
        ("&Open\\t%s", "Open", "打开", "打开(&O)\t%s"),
        ("&File", "File", "文件(&W)", "文件(&W)"),
        ("開く(&O)", "開く", "Open", "&Open"),
    ],
)
def test_an_access_key_is_kept_out_of_the_words(label, text, draft, written):
    assert texts("po", message(label)) == [text]
    assert entries(translated("po", message(label), lambda _: draft))[0].msgstr == written


@pytest.mark.parametrize(
    ("msgid", "text"),
    [
        ("%count% dogs of %user.name%.", "<x1/> dogs of <x2/>."),
        ("%user-name% has %,d on %1$tY, %[2]d or %3%", "<x1/> has <x2/> on <x3/>, <x4/> or <x5/>"),
        ("Line %1: error in %0:s", "Line <x1/>: error in <x2/>"),
        ("Size %dx%d at %ld%%", "Size <x1/>x<x2/> at <x3/><x4/>"),
    ],
)
def test_a_field_with_a_percent_sign_is_whole(msgid, text):
    assert texts("po", message(msgid)) == [text]


def test_a_java_message_has_its_apostrophes_doubled_once():
    template = message("It''s ''{0}'' in '{'", "#, java-format")
    assert texts("po", template) == ["It's '<x1/>' in <x2/>"]
    written = translated("po", template, lambda _: "L'homme {} d'<x1/> <x2/>")
    assert entries(written)[0].msgstr == "L''homme '{}' d''{0} '{'"
    approved = Source("sample", written.replace("fuzzy, ", "").encode())
    assert read_pairs(approved)[0].target.startswith("L'homme")


@pytest.mark.parametrize(
    ("comment", "flags"),
    [
        *((each, []) for each in ("#TRANSLATORS: note", "#.note", "#:a.c:1", "#=", "#~", '#|msgid"Old"')),
        *((each, ["c-format"]) for each in ("#,c-format", "#= c-format")),
        ("#, range: 1..5, c-format", ["range: 1..5", "c-format"]),
        ("#, no-wrap c-format", ["no-wrap", "c-format"]),
    ],
)
def test_comments_are_read_as_gettext_reads_them(comment, flags):
    written = translated("po", message("A dog", comment), shout)
    assert ", ".join(["#", "fuzzy", *flags]) + "\n" in written and written.endswith('msgstr "A DOG"\n')
    assert flags or comment == "#=" or comment in written


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("to", ["de", "ja", "ru", "ar", "dsb"])
@pytest.mark.parametrize("translate", [mirror, mangler(0), lambda text: text + " 5% {"])
def test_msgfmt_accepts_the_result(to, translate, tmp_path):
    (tmp_path / "out.po").write_text(translated("po", TEMPLATE, translate, to))
    subprocess.run(["msgfmt", "--check", "--use-fuzzy", "out.po"], cwd=tmp_path, check=True)


def test_pairs_are_the_finished_entries():
    pairs = read_pairs(Source("sample", STARTED.encode("latin-1")))
    assert [pair[:3] for pair in pairs] == [(7, "Green", "Grün"), (15, "dog", "Hund"), (15, "dogs", "Hunde")]
    assert pairs[0].target_language == "de_DE"


def test_the_words_of_a_java_choice_are_translated():
    template = message("See {0,choice,0#no dog|1<{0,number} dogs} now", "#, java-format")
    written = entries(translated("po", template, lambda text: f"l'{shout(text)}"))[0].msgstr
    assert written == "l''SEE {0,choice,0#l’NO DOG|1<l’{0,number} DOGS} l''NOW"


def test_symfony_s_plural_forms_are_translated_apart():
    written = entries(translated("po", message("{0} no dog|]1,Inf[ %count% dogs"), mirror))[0].msgstr
    assert written == "{0} dog no|]1,Inf[ dogs %count%"


def test_an_entry_that_lacks_a_plural_form_gets_a_notice():
    assert not document("po", STARTED).notices
    assert "lack a plural form" in document("po", STARTED.replace('"Hunde"', '""')).notices[0]
