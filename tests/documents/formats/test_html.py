import lxml.html
import pytest

from tests.documents.translators import SAMPLES, mirror, shout, texts, translated
from tf_mumt.documents.opening import html_document

PAGE = (SAMPLES / "page.html").read_text()


def test_code_and_what_is_marked_are_not_translated():
    assert texts("html", PAGE) == [
        "A day out",
        "Home",
        "Our dogs",
        "A <g1>little girl</g1> sits in a café with <g2>her <g3>old</g3> dog</g2> & a cat.",
        "is open",
        "Call <x1/> at <x2/><x3/> now.",
        "A new line <x1/> goes on.",
        "Two dogs play.",
        "Type <x1/> <x2/> here",
        "A card",
        "A dog",
    ]


def test_tags_move_with_their_words_as_they_were_written():
    written = translated("html", PAGE, mirror)
    assert (
        "<p class=intro>.cat a &amp; <a href='x.html'>dog <i>old</i> her</a> with café a in sits <B>"
        in written
    )

    def structure(page):
        elements = lxml.html.fromstring(page).iterdescendants("{*}*")
        return sorted(
            (each.getparent().tag, each.tag, [item for item in each.items() if item[0] != "alt"])
            for each in elements
        )

    assert structure(written) == structure(PAGE)


def test_a_declared_encoding_is_kept():
    page = b'<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">\x93Caf\xe9\x94'
    assert texts("html", page) == ["“Café”"]
    assert translated("html", page, lambda _: "Łó") == page[:-6] + b"&#321;\xf3"


def test_a_fragment_with_faults_keeps_them():
    assert translated("html", "a</i> <b>b <p>c <code>d</p>e < f&nbsp;", shout) == (
        "A</i> <b>B <p>C <code>d</p>E &lt; F&nbsp;"
    )


def test_a_tag_that_never_ends_is_kept():
    assert translated("html", "a dog " + "<a " * 20_000, shout) == "A DOG " + "<a " * 20_000


def test_attributes_that_a_reader_sees_are_translated():
    page = """<img src=a alt=dog /><a title='a {{ b }}'>c</a><textarea placeholder="d &amp; e">f</textarea>"""
    kept = '<img translate="no" alt="g"/><p translate="no"><img alt="h">'
    assert translated("html", page + kept, lambda text: shout(text) + "'\"") == (
        """<img src=a alt="DOG'&quot;" /><a title='A {{ b }}&#x27;&quot;'>C'"</a>"""
        """<textarea placeholder="D &amp; E'&quot;">f</textarea>""" + kept
    )


@pytest.mark.parametrize(
    "tag",
    [
        '{{ f({"a": b}) }}',
        "{{{ a }}}",
        "{# a note #}",
        "{% comment %}a{% endcomment %}",
        "<%= name %>",
        '<%= link("<b>", a > b) %>',
        "<% if a < b %>",
        "<?= $a->name ?>",
        "{{#if a}}",
    ],
)
def test_a_template_tag_is_kept_byte_for_byte(tag):
    page = f'<p><a href="{tag}">{tag} A dog</a> runs.</p>'
    assert translated("html", page, shout) == page.replace("dog", "DOG").replace("runs", "RUNS")


def test_a_page_gets_the_target_s_language_and_direction():
    page = '<html lang={}><p dir="auto">A<p lang="{}">B <b dir="ltr">+1</b><pre{}>c</pre></html>'
    persian = translated("html", page.format("en", "en-GB", ""), str.lower, "fa")
    assert persian == page.format('"fa" dir="rtl"', "fa", ' dir="ltr"').replace("A", "a").replace("B", "b")
    assert translated("html", persian, shout, "pt-br") == page.format(
        '"pt-BR" dir="ltr"', "pt-BR", ' dir="ltr"'
    )


@pytest.mark.parametrize(
    ("to", "draft", "right_to_left"),
    [("he", "a", True), ("pa-arab", "a", True), ("qaa", "سگ", True), ("ha", "a", False), ("ja", "犬", False)],
)
def test_the_direction_is_that_of_the_script(to, draft, right_to_left):
    assert ('dir="rtl"' in translated("html", "<p>A dog</p>", lambda _: draft, to)) == right_to_left


def test_of_a_program_s_strings_only_a_whole_page_gets_a_language():
    written = [html_document(text, "fa").write(["a"]) for text in ("<p>A</p>", "<html>A</html>")]
    assert written == [b"<p>a</p>", b'<html lang="fa" dir="rtl">a</html>']


def test_buttons_labels_and_summaries_are_translated_but_not_what_a_program_reads():
    page = (
        '<meta name=description content="a"><meta name=robots content="none"><optgroup label="b">'
        '<input value="c" type=submit><input type=submit name=do value=save><input value=on>'
        '<div translate=no><p translate="">d</p></div>'
    )
    assert sorted(texts("html", page)) == ["a", "b", "c", "d"]


def test_front_matter_and_php_that_runs_to_the_end_are_kept():
    page = "---\nlayout: home\n---\n<p>A dog</p><?php $a->run();"
    assert translated("html", page, shout) == page.replace("dog", "DOG")
