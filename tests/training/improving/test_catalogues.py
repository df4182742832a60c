import polib
import pytest

from tf_mumt import Translator
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import Correction, TranslationMemory
from tf_mumt.training.improving.corrections import Corrected, read_corrections, sentence_pairs

MESSAGES = {
    "%(user)s wrote on %(site)s": "Auf %(site)s schrieb %(user)s",
    "&Open %s": "%s ö&ffnen",
    "Press <b>Save</b> now.\nThen wait.": "Jetzt <b>Speichern</b> drücken.\nDann warten.",
    "{n, plural, one {# wombat} other {# wombats}}": "{n, plural, one {# Beutler} other {# viele Beutler}}",
}
XLIFF = """<xliff version="1.2"><file source-language="en" target-language="de"><body><trans-unit id="1">
<source><x id="who"/> likes <g id="b">this page</g></source>{}</trans-unit></body></file></xliff>"""


@pytest.fixture
def translated_again(trained_run, tmp_path):
    def translate(suffix, corrected, template):
        done, new, output = (tmp_path / f"{name}{suffix}" for name in ("done", "new", "output"))
        done.write_text(corrected, "utf-8")
        new.write_text(template, "utf-8")
        translator = Translator.load(trained_run)
        translator.memory = TranslationMemory(
            read_corrections(Corrected(done), RunFolder(trained_run), translator.languages, [])
        )
        translator.translate_file(new, output, "de", source="en", engine="phrases")
        return output.read_text("utf-8")

    return translate


def catalogue(messages):
    file = polib.POFile()
    file.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
    file.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in messages.items())
    return str(file)


def test_corrected_messages_come_back_with_their_fields(translated_again):
    output = translated_again(".po", catalogue(MESSAGES), catalogue(dict.fromkeys(MESSAGES, "")))
    assert {entry.msgid: entry.msgstr for entry in polib.pofile(output)} == MESSAGES


def test_an_access_key_is_not_learnt_as_part_of_a_word():
    assert sentence_pairs([Correction("de", "en", "Ö&ffnen", "&Open")], Orthographies()) == {
        ("de", "en"): [("Öffnen", "Open")]
    }


def test_corrected_units_come_back_with_their_inline_codes(translated_again):
    target = '<g id="b">Diese Seite</g> gefällt <x id="who"/>'
    assert f">{target}</target>" in translated_again(
        ".xlf", XLIFF.format(f"<target>{target}</target>"), XLIFF.format("")
    )
