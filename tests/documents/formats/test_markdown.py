import re

import pytest
from markdown_it import MarkdownIt

from tests.documents.translators import SAMPLES, document, mangler, mirror, shout, texts, translated

PAGE = (SAMPLES / "page.md").read_text()


def rendered(text):
    return MarkdownIt().enable(["table", "strikethrough"]).render(text)


def test_code_addresses_and_front_matter_are_kept():
    assert {
        "title: A day out",
        "# A *BIG* DOG {#dog}",
        "> A WOMAN READS A [BOOK][1] AND A [LETTER][letter] NEAR THE",
        "> _QUIET_ RIVER.[^note]",
        "   - A ~~CAT~~ BIRD SINGS\\",
        "     IN THE TREE.",
        '   - [x] FEED THE <b>HORSE</b> AT <span translate="no">Green *Farm*</span>',
        "| DOG | BARKS \\| BITES |",
        "| `cat` | SLEEPS AT 5 & EATS |",
        'print("A dog runs.")',
        "    indented code",
        "  <p>A MAN <i>WALKS</i>.</p>",
        "Kept as it is.",
        "A PICTURE",
        "![A DOG](dog.png) SEE <https://example.org> OR https://example.org/_x_/y FOR 2 \\* 3 AND $a_b$ AND \\<g1>.",
        "[letter]: https://example.org/letter",
        "[^note]: A NOTE ABOUT ***THE RIVER***.",
    } <= set(translated("markdown", PAGE, shout).split("\n"))


def test_a_wrapped_paragraph_is_one_text_and_is_wrapped_again():
    assert texts("markdown", PAGE)[1].startswith("Two dogs play in the <g1>deep white snow</g1> while a man")
    written = translated("markdown", "- a dog\n  runs\n", lambda _: "Hund " * 12 + "- 1. " + "Hund " * 11)
    assert written == "- " + "Hund " * 12 + "- 1.\n  " + "Hund " * 10 + "Hund\n"


@pytest.mark.parametrize("translate", [mirror, *map(mangler, range(8))])
def test_the_page_renders_with_the_same_elements(translate):
    def elements(text):
        found = re.findall(r"<\w[^>]*>", rendered(text.replace("/_x_/", "/").replace("$a_b$", "")))
        return sorted(re.sub(' alt=".*?"', "", each) for each in found)

    assert elements(translated("markdown", PAGE, translate)) == elements(PAGE)


@pytest.mark.parametrize(
    "draft", ["1. a", "# a", "- a", "> a", "*a* _b_ `c` [d](e) <f> &amp; a\\", "~~~ a", "[a]: b"]
)
def test_a_translation_stays_text(draft):
    escaped = draft.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert rendered(translated("markdown", "A dog", lambda _: draft)) == f"<p>{escaped}</p>\n"


def test_emphasis_that_markdown_cannot_spell_is_written_in_html():
    assert translated("markdown", "A _big_ dog", lambda _: "一只<g1>大</g1>狗") == "一只<em>大</em>狗"


def test_a_link_to_a_heading_still_finds_it():
    page = (
        "[a](#the-big-café) [b](b.md#own) [c][1]\n\n# The `big` café!\n\n## Use\n\nUse\n---\n\n[1]: #use-1\n"
    )
    assert re.findall("<h[12]>(.*)</h", rendered(translated("markdown", page, shout))) == [
        '<a id="the-big-café"></a>THE <code>big</code> CAFÉ!',
        "USE",
        '<a id="use-1"></a>USE',
    ]
    other = document("markdown", "# Own")
    other.linked.update(document("markdown", page).linked)
    assert other.write(["Eigen"]) == b'# <a id="own"></a>Eigen'


@pytest.mark.parametrize(
    "page",
    [
        ":::tip A dog\nA cat runs.\n:::",
        ":::tip[A dog]\nA cat runs.\n:::",
        '!!! tip "A dog"\n    A cat runs.',
        '!!! tip "A dog"\n\n    A cat runs.\n\n    ```\n    a cow\n    ```\n\n        a hen',
        '=== "A dog"\n\n    ??? note\n\n        - A cat runs.',
        "A dog\n:   A cat runs.",
        "*[DG]: A dog\n*[CT]: A cat runs.",
        "A dog ![A cat runs.](a.png){ .wide }",
        "[![A dog](a.png)](b)\n\n## A cat runs. {/* #a */}",
        "A dog\n{% highlight c %}\nint a;\n\nint *b*;\n{% endhighlight %}\nA cat runs.",
        '(a-label)=\n# A dog \\{#a}\n\n[[_TOC_]]\n\n--8<-- "a.md"\n\n::: a.b\n    c: d\n\nA cat runs.',
        "> [!TIP] A dog\n> A cat runs.",
        "## A dog { .wide }\n\nA cat runs.\n{: #cat }",
        '<img alt="A cat runs."> A dog',
        "<% if a * b * c %>A dog<% else %>A cat runs.<% end %>",
    ],
)
def test_a_title_is_translated_apart_and_its_markup_kept(page):
    assert texts("markdown", page) == ["A dog", "A cat runs."]
    assert translated("markdown", page, shout) == page.replace("dog", "DOG").replace("cat runs", "CAT RUNS")


def test_attributes_move_with_their_link():
    assert translated("markdown", "A [dog](a){ .wide } runs", mirror) == "runs [dog](a){ .wide } A"


def test_an_admonition_s_text_is_wrapped_within_it():
    written = translated("markdown", "!!! tip\n    A dog\n    runs.", lambda _: "Hund " * 13)
    assert written == "!!! tip\n    " + "Hund " * 11 + "Hund\n    Hund"


def test_an_image_s_text_is_translated_apart_and_its_reference_still_found():
    page = "A ![big *dog*] runs\n\n[big *dog*]: a.png"
    assert '<p>runs <img src="a.png" alt="dog big" /> A' in rendered(translated("markdown", page, mirror))


@pytest.mark.parametrize("word", ["{ref}`a`", r"\(a_b\)", r"\ref{a}", "++ctrl+c++", "[@doe, p. 3]"])
def test_roles_tex_keys_and_citations_are_kept(word):
    assert translated("markdown", f"See {word} now", shout) == f"SEE {word} NOW"


def test_a_template_tag_does_not_start_within_code():
    assert texts("markdown", "Write `{{` and `}}` or `<?php` here") == ["Write <x1/> and <x2/> or <x3/> here"]


def test_words_in_escaped_brackets_are_no_maths():
    assert texts("markdown", r"A dog \(or a cat\)") == ["A dog (or a cat)"]
