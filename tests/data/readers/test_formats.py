import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.errors import CorpusError
from tf_mumt.text.sentences import split_sentences

PAIRS = [('He said "no", twice.', "Il a dit non, deux fois."), ("A café; a tea.", "Un café ; un thé.")]
CSV = '"He said ""no"", twice.","Il a dit non, deux fois."\nA café; a tea.,Un café ; un thé.\n'
TSV = "".join(f"{en}\t{fr}\n" for en, fr in PAIRS)


def tmx(units, doctype=""):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = "\n".join(f"<tu>{''.join(variant(*item) for item in unit.items())}</tu>" for unit in units)
    return f'<?xml version="1.0"?>{doctype}<tmx><body>{body}</body></tmx>'


FORMS = {
    "csv": ("a.csv", "en,fr\n" + CSV, {}),
    "title and blank rows": ("a.csv", '\ufeffOur "best, texts\n,\n EN , fr_FR\n\n' + CSV + ",\n", {}),
    "repeated header": ("a.csv", "en,fr\nen,fr\n" + CSV, {}),
    "semicolons": (
        "a.CSV",
        'fr;en\r\nIl a dit non, deux fois.;"He said ""no"", twice."\r\n"Un café ; un thé.";"A café; a tea."',
        {},
    ),
    "named columns": (
        "a.csv",
        "Source text,French\n" + CSV,
        {"columns": {"en": "sourceText", "fr": "french"}},
    ),
    "skipped header": ("a.csv", "English,French\n" + CSV, {"columns": ["en", "fr"], "header": True}),
    "csv without a header": ("a.csv", CSV, {"columns": ["en", "fr"]}),
    "tsv": ("a.tsv", "en\tfr\n" + TSV, {}),
    "decomposed": ("a.tsv", unicodedata.normalize("NFD", "en\tfr\n" + TSV), {}),
    "spreadsheet tsv": ("a.tsv", "en\tfr\n" + TSV.replace(PAIRS[0][0], '"He said\n""no"", twice."'), {}),
    "credits": ("a.txt", TSV.replace("\n", "\tCC-BY\n"), {"columns": ["en", "fr"]}),
    "flat json": ("a.jsonl", "\n\n".join(json.dumps({"id": 1, "EN": en, "fr": fr}) for en, fr in PAIRS), {}),
    "nested json": (
        "a.jsonl",
        "\n".join(json.dumps({"translation": {"en": en, "fr": fr}}) for en, fr in PAIRS),
        {},
    ),
    "tmx": (
        "a.tmx",
        tmx({"EN-us": f"<bpt>b</bpt><hi>{en}</hi><ept>b</ept>", "fr": fr} for en, fr in PAIRS),
        {},
    ),
    "tmx in UTF-16, with properties and RTF codes": (
        "a.tmx",
        tmx({"EN-US": rf"<ut>{{\cs6\b </ut>{en}<ut>}}</ut>", "FR-FR": fr} for en, fr in PAIRS)
        .replace(
            "<body>", '\r\n<header srclang="EN-US"><prop type="fonts">{\\f1 Arial;}</prop></header><body>'
        )
        .encode("utf-16"),
        {},
    ),
    "tmx with a DOCTYPE, notes and indents": (
        "a.tmx",
        tmx(({"EN-US": en, "FR-FR": fr} for en, fr in PAIRS), '<!DOCTYPE tmx SYSTEM "tmx14.dtd">')
        .replace("<tu>", '<tu tuid="1">\n  <prop type="note">Checked.</prop>\n  <note>Twice.</note>\n  ')
        .replace("<seg>", "\n    <seg>"),
        {},
    ),
    "tmx in a namespace and a declared encoding, with comments": (
        "a.tmx",
        tmx({"en": f"<!-- checked -->{en}", "fr": fr} for en, fr in PAIRS)
        .replace('"?><tmx>', '" encoding="ISO-8859-1"?><tmx xmlns="http://www.lisa.org/tmx14">')
        .encode("latin-1"),
        {},
    ),
    "text in two of many columns": (
        "a.csv",
        "id,from,to,note,sourceString,targetString\n"
        + "".join(f'7,en,fr,"Spoken, informal",{row}' for row in CSV.splitlines(keepends=True)),
        {"columns": {"en": "sourceString", "fr": "targetString"}},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(inspect, form):
    name, content, options = FORMS[form]
    corpus = inspect({name: content}, parallel=[{"path": name, **options}]).parallel["en", "fr"]
    assert (corpus.read, corpus.sample, list(corpus.chunks())) == (2, PAIRS, [PAIRS])


@pytest.mark.parametrize(
    "rows",
    [
        [('"Why?"', '"Pourquoi ?"'), ("Yes.", "Oui.")],
        [('"Wait.', '"Attends.'), ('Go."', 'Pars."')],
        [('"Wait.', "Attends."), ("Go.", 'Pars."')],
    ],
)
def test_quotation_marks_in_a_raw_tsv_are_text(inspect, rows):
    files = {"a.tsv": "en\tfr\n" + "\n".join(map("\t".join, rows))}
    assert inspect(files, parallel="a.tsv").parallel["en", "fr"].sample == rows


def test_a_memory_gives_every_pair_that_it_holds(inspect):
    units = [
        {"en": "One", "pt-BR": "Um", "fr": "Un", "ja": "一"},
        {"en": "Two", "fr": "Deux"},
        {"en": "Three"},
    ]
    found = inspect({"a.tmx": tmx(units)}, ["pt", "en", "fr"], parallel="a.tmx")
    assert {corpus.name: corpus.read for corpus in found.parallel.values()} == {
        "en:fr": 2,
        "en:pt": 1,
        "fr:pt": 1,
    }
    assert any("first at line 3" in warning for warning in found.warnings)


def test_a_memory_of_many_blocks_gives_every_unit(inspect):
    units = [{"en": f"Dog {number}", "fr": f"Chien {number}"} for number in range(9000)]
    corpus = inspect({"a.tmx": tmx(units)}, parallel="a.tmx").parallel["en", "fr"]
    assert corpus.sample == [tuple(unit.values()) for unit in units]


def test_xml_opens_no_other_file(inspect, tmp_path):
    files = {"a.dtd": '<!ENTITY e "outside">', "other.txt": "outside"}
    for doctype in (f'SYSTEM "{tmp_path}/a.dtd"', f'[<!ENTITY e SYSTEM "{tmp_path}/other.txt">]'):
        with pytest.raises(CorpusError, match="entities are not supported"):
            inspect(
                files | {"a.tmx": tmx([{"en": "&e;", "fr": "x"}], f"<!DOCTYPE tmx {doctype}>")},
                parallel="a.tmx",
            )


REFUSALS = {
    "no header with two": ("a.tsv", TSV),
    "line 2 has 3 cells": ("a.csv", "en,fr\nYes, please,Oui\n"),
    "line 2: a cell that opens": ("a.csv", 'en,fr\n"Yes,Oui\nNo,Non\n'),
    "could each be en": ("a.csv", "en-US,en-GB,fr\na,b,c\n"),
    "line 2 is not valid JSON": ("a.jsonl", '{"en": "a", "fr": "b"}\n{"en": '),
    "'en' holds a list": ("a.jsonl", '{"en": ["a"], "fr": "b"}'),
    "nested deeper": ("a.jsonl", "[" * 100_000),
    "elements are nested deeper": ("a.tmx", "<tmx>" * 1000),
    "<tu> is larger": ("a.tmx", "<tmx><!--" + "x" * 5_000_000),
    "this is not TMX": ("a.tmx", "<notes><note>A dog.</note></notes>"),
    "it has 'en', 'de'": ("a.tmx", tmx([{"en": "a", "de": "b"}])),
    "entities are not supported": ("a.tmx", tmx([], '<!DOCTYPE tmx [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>')),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_doubtful_file_is_refused_with_the_cause(refused, message):
    name, content = REFUSALS[message]
    assert message in refused(name, content)


def test_aligned_files_of_unequal_length_are_refused_with_both_counts(inspect):
    with pytest.raises(CorpusError, match=r"a.en has 3 lines but \S+a.fr has 2"):
        inspect({"a.en": "a\nb\nc\n", "a.fr": "x\ny\n"}, parallel={"en": "a.en", "fr": "a.fr"})
    assert inspect({"a.en": "a\nb\n\n"}, parallel={"en": "a.en", "fr": "a.fr"}).parallel["en", "fr"].read == 2


def test_folders_and_globs_are_read_in_order_of_name(english):
    files = {"d [1]/b.txt": "Two.", "d [1]/a.jsonl": '{"Text": "One."}', "d [1]/.DS_Store": b"\xff"}
    assert english(files, "d [1]").sample == english(files, "d [1]/*").sample == [("One.",), ("Two.",)]
    with pytest.raises(CorpusError, match="matches no file"):
        english(files, "*.de")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith paid 3.50 for it.", '"Why?" she asked.', '"No."', "It rained."],
        ["Er kam am 3. Mai.", "Она ушла!"],
        ["他来了。", "「好！」", "वह आया।", "هل جاء؟", "نعم."],
    ],
)
def test_paragraphs_are_split_on_request(english, sentences):
    assert split_sentences(" ".join(sentences)) == sentences
    assert english({"a": " ".join(sentences)}, {"path": "a", "split_sentences": True}).read == len(sentences)


@pytest.mark.parametrize(
    ("name", "language", "columns", "count"),
    [
        ("trados_utf16.tmx", "fr", None, 11),
        ("omegat_EN-US.tmx", "fr", None, 25),
        ("tico19_en-fr_first100.tmx", "fr", None, 100),
        ("tico19_terms_en-de.csv", "de", {"en": "sourceString", "de": "targetString"}, 337),
        ("anki_en-ko_attribution.txt", "ko", ["en", "ko"], 1000),
    ],
)
def test_files_saved_by_other_tools_are_read_in_full(inspect, shared_data, name, language, columns, count):
    found = inspect(
        {}, ["en", language], parallel={"path": shared_data / "formats" / name, "columns": columns}
    )
    assert [corpus.read for corpus in found.parallel.values()] == [count]


@pytest.mark.parametrize(
    "form", ["csv", "csv without a header", "spreadsheet tsv", "nested json", "tmx", "plain", "gz"]
)
def test_any_bytes_end_in_rows_or_in_our_own_error(inspect, form):
    name, content, options = FORMS.get(form, (f"a.{form}", TSV, None))
    whole = content.encode()
    cut = st.integers(0, len(whole))
    insert = st.binary(max_size=4) | st.sampled_from(
        [b'"', b"\t", b"\n", b"\r", b"<", b"\\ud800", b",", b"\0"]
    )
    damaged = st.builds(
        lambda at, new, gap: whole[:at] + new + whole[at + gap :], cut, insert, st.integers(0, 9)
    )
    data = (
        {"parallel": {"path": name, **options}}
        if options is not None
        else {"monolingual": {"en": name, "fr": name}}
    )

    @given(st.binary() | damaged)
    def holds(content):
        try:
            found = inspect({name: content}, **data)
        except CorpusError as error:
            assert name in str(error) and error.file.name == name and error.setting.startswith("data.")
            return
        for corpus in [*found.parallel.values(), *found.monolingual.values()]:
            assert sum(map(len, corpus.chunks())) == corpus.kept > 0

    holds()
