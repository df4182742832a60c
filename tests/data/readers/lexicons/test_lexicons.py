"""The samples are model-written."""

import pytest

from tf_mumt.data.single_file import read_word_list
from tf_mumt.errors import CorpusError

TOOLBOX = r"""\_sh v3.0  400  MDF 4.0

\lx chien
\ps n
\ge dog
\ge hound
\xv Le chien
court.
\xe The |fs{dog} runs.
\xv Sans traduction.
\sn 2
\ge gun_hammer
\se chien de mer
\ge dogfish
\xv Un chien de mer nage.
\xe A dogfish swims.

\lx -ons
\ge we

\lx le
\ge DEF.M
"""


def form(code, text, tag="form"):
    return f'<{tag} lang="{code}"><text>{text}</text></{tag}>'


def example(french, english):
    literal = f'<translation type="Literal translation">{form("en", "Word by word.")}</translation>'
    free = f'<translation type="Free translation">{form("en", english)}</translation>'
    return f"<example>{form('fr', french)}{form('fr-Zxxx-x-audio', 'a.wav')}{literal}{free}</example>"


LIFT = f"""<?xml version="1.0"?>
<lift version="0.13"><header><fields><field>{form("en", "A note.")}</field></fields></header>
<entry><lexical-unit>{form("fr-fonipa", "ʃjɛ̃")}{form("fr", "chien")}</lexical-unit>
  <sense>{form("en", "dog", "gloss")}{form("en", "hound", "gloss")}
    <definition>{form("en", "an animal")}</definition>
    {example("Le chien court.", 'The <span class="bold">dog</span> runs.')}
    <subsense>{form("en", "gun.hammer", "gloss")}</subsense></sense></entry>
<entry><lexical-unit>{form("fr", "chien de mer")}</lexical-unit>
  <sense><definition>{form("en", "dogfish")}</definition>{example("Un chien de mer nage.", "A dogfish swims.")}</sense>
</entry>
<entry><lexical-unit>{form("fr", "ons")}</lexical-unit><trait name="morph-type" value="suffix"/>
  <sense>{form("en", "we", "gloss")}</sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit>{form("fr", "chat")}</lexical-unit>
  <sense>{form("en", "cat", "gloss")}</sense></entry>
</lift>"""
MARKERS = {"columns": {"fr": "lx", "en": "ge"}}
FORMS = {
    "toolbox": ("a.sfm", TOOLBOX, MARKERS),
    "toolbox by its examples' markers": ("a.db", TOOLBOX, {"columns": {"fr": r"\xv", "en": r"\xe"}}),
    "toolbox from Windows": (
        "a.txt",
        TOOLBOX.replace("\n", " \r\n").encode("utf-16"),
        MARKERS | {"encoding": "utf-16"},
    ),
    "lift": ("a.lift", LIFT, {}),
    "lift in UTF-16": ("a.xml", LIFT.encode("utf-16"), {}),
    "lift with a private code": (
        "a.lift",
        LIFT.replace('"fr', '"qaa'),
        {"columns": {"fr": "qaa", "en": "en"}},
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_dictionary_gives_its_words_and_its_examples(inspect, name):
    name, content, options = FORMS[name]
    entry = {"path": name, **options}
    found = inspect({name: content}, parallel=entry, dictionaries=entry)
    assert sorted(found.dictionaries["fr", "en"]) == [
        ("chien", "dog"),
        ("chien", "gun hammer"),
        ("chien", "hound"),
        ("chien de mer", "dogfish"),
    ]
    assert found.parallel["en", "fr"].sample == [
        ("The dog runs.", "Le chien court."),
        ("A dogfish swims.", "Un chien de mer nage."),
    ]


def test_the_advice_names_the_half_that_goes_unused(inspect):
    files = {"a.lift": LIFT, "a": "One.", "b": "Un."}
    assert "Name it under data.dictionaries too" in inspect(files, parallel="a.lift").advice[0]
    found = inspect(files, monolingual={"en": "a", "fr": "b"}, dictionaries="a.lift")
    assert "a.lift has 2 example sentences that go unused" in found.advice[0]


REFUSALS = {
    "columns: {fr: lx, en: ge}": ("a.sfm", TOOLBOX, {}),
    r"has no \zz field; its markers are \ge": ("a.sfm", TOOLBOX, {"columns": {"fr": "lx", "en": "zz"}}),
    "if it has no example sentences": ("a.sfm", "\\lx chat\n\\ge cat\n", MARKERS),
    "the same marker": ("a.sfm", TOOLBOX, {"columns": {"fr": "de", "en": "ge"}}),
    "it has 'qaa', 'en'": ("a.lift", LIFT.replace('"fr', '"qaa'), {}),
    "move it to data.dictionaries": ("a.lift", "<lift/>", {}),
    "cut short": ("a.lift", LIFT[:-10], {}),
    "entities are not supported": ("a.lift", '<!DOCTYPE lift [<!ENTITY a "x">]><lift/>', {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause(refused, message):
    name, content, options = REFUSALS[message]
    assert message in refused(name, content, **options)


def test_each_gloss_of_one_language_translates_each_of_another_and_an_acronym_keeps_its_own(tmp_path):
    (path := tmp_path / "a.sfm").write_text(
        "\\lx mbwa\n\\ge dog; hound\n\\gn chien; toutou\n\\lx UKIMWI\n\\ge AIDS\n"
    )
    found = read_word_list(path, ["sw", "en", "fr"], {"sw": "lx", "en": "ge", "fr": "gn"})
    assert found["sw", "en"] == [("mbwa", "dog"), ("mbwa", "hound"), ("UKIMWI", "AIDS")]
    assert found["en", "fr"] == [(en, fr) for en in ("dog", "hound") for fr in ("chien", "toutou")]


def test_a_dictionary_is_not_taken_for_text(english):
    with pytest.raises(CorpusError, match="Toolbox dictionary.*data.dictionaries"):
        english({"a.sfm": TOOLBOX}, "a.sfm")


def test_real_dictionaries_are_read_in_full(inspect, shared_data):
    entry = {"path": shared_data / "formats/wersing.sfm", "columns": {"kvw": "lx", "en": "ge", "id": "gn"}}
    found = inspect({}, ["kvw", "en", "id"], parallel=entry, dictionaries=entry)
    assert "400 entries" in found.describe()
    assert ("We're hungry, so get up there!", "Tamasingna amidi bo!") in found.parallel["en", "kvw"].sample
    assert ("abaka", "engkau juga") in found.dictionaries["kvw", "id"]
    words = read_word_list(path := shared_data / "formats/flex-export.lift", ["qaa", "en", "tpi"])
    assert ("olo", "man") in words["qaa", "en"]
    assert not any(gloss in ("1SG", "-PL") for _, gloss in words["qaa", "en"])
    found = inspect(
        {"a": "One.", "b": "Olo."}, ["qaa", "en"], monolingual={"en": "a", "qaa": "b"}, dictionaries=path
    )
    assert "182 entries" in found.describe()
