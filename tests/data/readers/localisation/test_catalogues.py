"""The samples are model-written."""

import gzip

import pytest

from tf_mumt.errors import CorpusError

PO = r"""msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\nLanguage: fr_FR\n"

msgid "Open the "
"door"
msgstr "Ouvrez la porte"

#, fuzzy
msgid "Close"
msgstr "Clore"

msgid "Untranslated"
msgstr ""

msgctxt "menu"
msgid "A café for %(name)s"
msgstr "Un café pour %(name)s"

#~ msgid "Old"
#~ msgstr "Vieux"
"""
XLIFF = """<xliff version="1.2"><file source-language="en-US" target-language="fra"><body>
<trans-unit id="1"><source>Open the <g id="1">door</g></source>
<target>Ouvrez la <g id="1">porte</g></target></trans-unit>
<trans-unit id="2"><source>Close</source><target state="needs-review-translation">Clore</target></trans-unit>
<trans-unit id="3"><source>Untranslated</source></trans-unit>
<trans-unit id="4"><source>A café for %(name)s</source><target>Un café pour %(name)s</target></trans-unit>
</body></file></xliff>"""
PAIRS = [("Open the door", "Ouvrez la porte"), ("A café for %(name)s", "Un café pour %(name)s")]
FORMS = {
    "po": ("a.po", PO, {}),
    "po in its declared charset": ("a.po", PO.replace("UTF-8", "ISO-8859-1").encode("latin-1"), {}),
    "po from Notepad": ("a.po.txt", "\ufeff" + PO.replace("\n", "\r\n"), {}),
    "po with no language": ("a.po", PO.replace("fr_FR", ""), {"columns": ["en", "fr"]}),
    "packed po": ("a.po.gz", gzip.compress(PO.encode()), {}),
    "xliff": ("a.xlf", XLIFF, {}),
    "xliff in UTF-16": ("a.xml", XLIFF.encode("utf-16"), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_only_finished_translations_are_pairs(inspect, form):
    name, content, options = FORMS[form]
    corpus = inspect({name: content}, parallel={"path": name, **options}).parallel["en", "fr"]
    assert (corpus.read, corpus.sample) == (2, PAIRS)


@pytest.mark.parametrize(
    "columns", [["de", "fr"], {"fr": "msgstr", "de": "msgid"}, {"de": "de", "fr": "fr_FR"}]
)
def test_columns_name_another_source_than_english(inspect, columns):
    found = inspect({"a.po": PO}, ["de", "fr"], parallel={"path": "a.po", "columns": columns})
    assert found.parallel["de", "fr"].sample == PAIRS


def test_a_project_s_other_catalogues_are_passed_over_with_a_note(inspect):
    files = {"po/fr.po": PO, "po/de.po": PO.replace("fr_FR", "de"), "po/a.pot": 'msgid "Close"\nmsgstr ""\n'}
    found = inspect(files, parallel="po")
    assert found.parallel["en", "fr"].read == 2
    assert "de.po: its languages ('en', 'de') are not two of" in found.describe()
    assert "a.pot: it has no finished translation" in found.describe()
    assert any("100% of en:fr is software messages" in advice for advice in found.advice)


REFUSALS = {
    "its languages ('en', 'unnamed')": ("a.po", PO.replace("fr_FR", ""), {}),
    "Give the source first": ("a.po", PO, {"columns": ["fr", "en"]}),
    "not valid PO": ("a.po", PO.replace('"Close"', '"Close'), {}),
    "`encoding: cp1252`": ("a.po", PO.encode("latin-1"), {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause(refused, message):
    name, content, options = REFUSALS[message]
    assert message in refused(name, content, **options)


def test_real_catalogues_are_read_in_full(inspect, shared_data):
    folder = shared_data / "formats"
    found = inspect({}, ["en", "dsb"], parallel=folder / "focus-ios.dsb.xliff")
    assert found.parallel["dsb", "en"].read == 258
    found = inspect({}, ["en", "sw"], parallel=folder / "django-comments.sw.po")
    assert len({line for rows in found.sources[0].rows() for line in rows.lines}) == 47
    with pytest.raises(CorpusError, match="no finished translation"):
        inspect({}, ["en", "dsb"], parallel=folder / "focus-ios.template.xliff")
