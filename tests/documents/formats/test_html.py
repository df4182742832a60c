import lxml.html

from tests.documents.translators import SAMPLES, mirror, shout, texts, translated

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
    ]


def test_tags_move_with_their_words_as_they_were_written():
    written = translated("html", PAGE, mirror)
    assert (
        "<p class=intro>.cat a &amp; <a href='x.html'>dog <i>old</i> her</a> with café a in sits <B>"
        in written
    )

    def structure(page):
        elements = lxml.html.fromstring(page).iterdescendants("{*}*")
        return sorted((each.getparent().tag, each.tag, each.items()) for each in elements)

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
