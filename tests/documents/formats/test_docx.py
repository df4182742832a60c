import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from lxml import etree

from tests.documents.translators import document, mangler, mirror, same, shout, texts, translated
from tf_mumt.documents.formats import docx as reader
from tf_mumt.errors import DocumentError

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def run(text, look="", tag="t"):
    return f'<w:r><w:rPr>{look}</w:rPr><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return begin + run(instruction, tag="instrText") + separate + run(result) + end


PARAGRAPHS = [
    run("A lit") + '<w:proofErr w:type="spellStart"/>' + run("tle ", '<w:lang w:val="en-GB"/>') + run("gi", "<w:b/>")
    + '<w:bookmarkStart w:id="0" w:name="a"/><w:bookmarkEnd w:id="0"/>' + run("rl ", "<w:b/>") + run("sees ")
    + f'<w:hyperlink w:anchor="a">{run("the dog", "<w:i/>")}</w:hyperlink>',
    run("The ") + f'<w:del w:id="1" w:author="A">{run("old", tag="delText")}</w:del>'
    + f'<w:ins w:id="2" w:author="A">{run("young")}</w:ins>' + run(" man ")
    + f'<w:sdt><w:sdtPr/><w:sdtContent>{run("runs home")}</w:sdtContent></w:sdt>',
    run("See page ") + field("PAGEREF a", "iv") + run(" or ") + field('HYPERLINK "https://example.org"', "our site"),
    run("Name") + "<w:r><w:tab/><w:t>A box</w:t><w:pict><w:txbxContent>"
    + f"<w:p>{run('Two cats')}</w:p></w:txbxContent></w:pict><w:t> is here</w:t></w:r>",
]  # fmt: skip


@pytest.fixture(scope="module")
def sample():
    file = docx.Document()
    for content in PARAGRAPHS:
        file.element.body.insert(
            -1, parse_xml(f'<w:p xmlns:w="{W}"><w:pPr><w:keepNext/></w:pPr>{content}</w:p>')
        )
    file.add_table(1, 1).cell(0, 0).text = "A cell"
    file.sections[0].header.paragraphs[0].text = "A header"
    file.save(saved := io.BytesIO())
    return saved.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_runs_are_joined_and_fields_and_deletions_kept_out(sample):
    assert texts("docx", sample) == [
        "A little <g1>girl<x2/><x3/></g1> sees <g4>the dog</g4>",
        "The <x1/><g2>young</g2> man <g3>runs home</g3>",
        "See page <x1/> or <g2>our site</g2>",
        "Name",
        "A box<x1/> is here",
        "Two cats",
        "A cell",
        "A header",
    ]


def test_a_copying_translator_changes_no_part(sample):
    assert parts(translated("docx", sample, same)) == parts(sample)


def test_bold_italics_and_links_follow_their_words(sample):
    written = docx.Document(io.BytesIO(translated("docx", sample, mirror)))
    first = written.paragraphs[0]
    assert [paragraph.text for paragraph in written.paragraphs[::2]] == [
        "dog the sees girl little A",
        "site our or iv page See",
    ]
    assert [each.text for each in first.runs if each.bold] == ["girl"]
    assert [(each.text, each.italic) for each in first.hyperlinks[0].runs] == [("dog the", True)]
    assert first.paragraph_format.keep_with_next
    assert written.element.xpath("//w:txbxContent//w:t/text()") == ["cats Two"]
    assert written.element.xpath("//w:ins//w:t/text() | //w:delText/text()") == ["young", "old"]
    assert (written.tables[0].cell(0, 0).text, written.sections[0].header.paragraphs[0].text) == (
        "cell A",
        "header A",
    )


def test_mangled_tags_lose_nothing(sample):
    def inventory(translate):
        root = etree.fromstring(parts(translated("docx", sample, translate))["word/document.xml"])
        names = [etree.QName(each).localname for each in root.iter()]
        fields = sorted(each.get(f"{{{W}}}fldCharType") for each in root.iter("{*}fldChar"))
        assert not root.findall(".//{*}sdt/{*}r")
        letters = sorted("".join(root.itertext()).replace(" ", ""))
        return (
            sorted(name for name in names if name not in ("r", "rPr", "t", "b", "i", "bCs", "iCs", "lang")),
            fields,
            letters,
        )

    expected = inventory(shout)
    for seed in range(5):
        assert inventory(mangler(seed)) == expected


def test_an_archive_past_the_limit_is_not_unpacked(sample, monkeypatch):
    monkeypatch.setattr(reader, "LARGEST_TEXT", 1_000)
    with pytest.raises(DocumentError, match="1,000 of them XML"):
        document("docx", sample)


def test_a_chart_that_stays_untranslated_is_named(sample):
    with zipfile.ZipFile(charted := io.BytesIO(sample), "a") as archive:
        archive.writestr("word/charts/chart1.xml", "<chartSpace/>")
    assert not document("docx", sample).notices
    assert "charts and diagrams is not translated" in document("docx", charted.getvalue()).notices[0]


def word_file(body):
    file = docx.Document()
    file.element.body[:0] = list(parse_xml(f'<w:body xmlns:w="{W}">{body}</w:body>'))
    file.save(saved := io.BytesIO())
    return saved.getvalue()


def test_the_direction_and_the_proofing_language_are_the_target_s():
    def described(data):
        file = docx.Document(io.BytesIO(data))
        paragraph = file.paragraphs[0]._p
        holders = [paragraph.pPr, *(each.rPr for each in paragraph.r_lst)]
        languages = {*paragraph.xpath(".//w:lang/@*"), *file.styles.element.xpath("//w:lang/@*")}
        return [" ".join(etree.QName(each).localname for each in holder) for holder in holders], languages

    english = word_file(
        f'<w:p><w:pPr><w:keepNext/><w:jc w:val="left"/></w:pPr>{run("A dog", "<w:b/>")}</w:p>'
    )
    persian = translated("docx", english, lambda _: "سگ New York است.", "fa")
    assert described(persian) == (
        ["keepNext bidi jc", "b bCs rtl lang", "b bCs lang", "b bCs rtl lang"],
        {"fa"},
    )
    assert texts("docx", persian) == ["سگ New York است."]
    french = translated("docx", persian, lambda _: "Un chien", "fr-ca")
    assert described(french) == (["keepNext jc", "b bCs lang"], {"fr-CA"})


def test_a_translated_content_control_is_not_filled_from_its_data_again():
    def control(name, content):
        binding = f'<w:sdtPr><w:dataBinding w:xpath="{name}"/></w:sdtPr>'
        return f"<w:sdt>{binding}<w:sdtContent>{content}</w:sdtContent></w:sdt>"

    inline = run("A ") + control("animal", run("dog")) + run(" of ") + control("year", run("1999"))
    bound = word_file(control("title", f"<w:p>{run('A title')}</w:p>") + f"<w:p>{inline}</w:p>")
    written = docx.Document(io.BytesIO(translated("docx", bound, shout))).element
    assert written.xpath("//w:dataBinding/@w:xpath") == ["year"]
    assert written.xpath("//w:sdt//w:t/text()") == ["A TITLE", "DOG", "1999"]


def test_what_was_typed_into_a_form_is_translated():
    form = word_file(f"<w:p>{field('FORMTEXT', 'A dog')}</w:p>")
    written = docx.Document(io.BytesIO(translated("docx", form, shout))).element
    assert written.xpath("//w:instrText/text() | //w:t/text()") == ["FORMTEXT", "A DOG"]
