import pytest
from lxml import etree

from tests.documents.translators import SAMPLES, document, mirror, same, shout, texts, translated
from tf_mumt.documents.formats.xliff import read_pairs
from tf_mumt.documents.source import Source

VERSION_1, VERSION_2 = ((SAMPLES / name).read_text() for name in ("app.xliff", "app.xlf"))


def inner(element):
    return None if element is None else etree.tostring(element).decode().partition(">")[2].rpartition("</")[0]


def targets(text):
    units = etree.fromstring(text.encode()).iter("{*}trans-unit")
    return {unit.get("id"): unit.find("{*}target") for unit in units}


def test_new_targets_need_review_and_others_are_kept():
    written = targets(translated("xliff", VERSION_1, mirror))
    assert {name: inner(target) for name, target in written.items()} == {
        "codes": '<mrk mtype="protected">Green Farm</mrk> at <bpt id="3">&lt;b&gt;</bpt>cat a'
        '<ept id="3">&lt;/b&gt;</ept> sees <g id="1">dog <x id="2"/> big</g> A',
        "done": 'Ein <g id="1">Mann</g>',
        "draft": "Frau",
        "copy": "boy A",
        "name": None,
        "icu": "{n, plural, =0 {dogs no} other {{name} of dogs #}}",
        "split": '<mrk mtype="seg" mid="1">.run We</mrk> <mrk mtype="seg" mid="2">.rest We</mrk>',
    }
    assert [written[name].get("state") for name in ("copy", "done")] == ["needs-review-translation", None]


def test_version_2_gets_its_language_and_state():
    root = etree.fromstring(translated("xliff", VERSION_2, same).encode())
    *filled, kept = root.iter("{*}segment")
    assert root.get("trgLang") == "de" and len(kept) == 1
    for segment in filled:
        assert inner(segment[1]) == inner(segment[0]) and segment.get("subState") == "mumt:needs-review"


def test_pairs_are_the_finished_units():
    def pairs(text):
        return [pair[1:] for pair in read_pairs(Source("sample", text.encode()))]

    assert pairs(translated("xliff", VERSION_1, mirror)) == [("A man", "Ein Mann", "en", "de-DE")]
    drafted = translated("xliff", VERSION_2, mirror)
    assert pairs(drafted) == []
    assert pairs(drafted.replace('"translated"', '"final"'))[1] == ("It is Rex", "Rex is It", "en", "de")


def file_of(*units, datatype="plaintext"):
    body = "".join(f'<trans-unit id="{number}">{unit}</trans-unit>' for number, unit in enumerate(units))
    head = f'<file source-language="en" target-language="de" datatype="{datatype}">'
    return f'<xliff version="1.2">{head}<body>{body}</body></file></xliff>'


def unit(source, target, state=""):
    return f"<source>{source}</source><target{state and f' state={state!r}'}>{target}</target>"


def test_copies_are_translated_where_most_targets_are_copies():
    copied = file_of(unit("A dog", "A dog"), unit("A cat", "A cat", "final"), unit("A man", "Ein Mann"))
    assert [
        (each.text, each.get("state")) for each in targets(translated("xliff", copied, shout)).values()
    ] == [
        ("A DOG", "needs-review-translation"),
        ("A cat", "final"),
        ("Ein Mann", None),
    ]
    assert [pair.target for pair in read_pairs(Source("sample", copied.encode()))] == ["A cat", "Ein Mann"]
    assert not texts("xliff", translated("xliff", copied, same))
    assert not texts("xliff", file_of(unit("OK", "OK"), unit("A man", "Ein Mann")))


@pytest.mark.parametrize("begun", [{1: "", 2: "Zwei.", 3: ""}, {2: "Zwei."}], ids=["empty", "missing"])
def test_a_partly_translated_unit_gets_its_other_segments(begun):
    def marked(segments):
        return " ".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in segments.items())

    source = f"<source>One. Two. Three.</source><seg-source>{marked({1: 'One.', 2: 'Two.', 3: 'Three.'})}</seg-source>"
    written = targets(translated("xliff", file_of(f"{source}<target>{marked(begun)}</target>"), shout))["0"]
    assert inner(written) == marked({1: "ONE.", 2: "Zwei.", 3: "THREE."})
    assert written.get("state") == "needs-review-translation"


def test_codes_that_may_not_be_reordered_keep_their_order():
    def order(text):
        target = etree.fromstring(translated("xliff", text, mirror).encode()).find(".//{*}target")
        return [each.get("id") for each in target.iterdescendants()]

    fixed = VERSION_2.replace('<sc id="1"', '<sc id="1" canReorder="firstNo"')
    assert order(VERSION_2) == ["2", "3", "1", None]
    assert order(fixed.replace('<pc id="2"', '<pc id="2" canReorder="no"')) == ["1", None, "2", "3"]


def test_a_java_bundle_s_apostrophes_are_doubled_where_there_are_arguments():
    bundle = file_of(unit("The man {0}", ""), unit("The man", ""), datatype="javapropertyresourcebundle")
    written = targets(translated("xliff", bundle, lambda text: text.replace("The man", "L'homme")))
    assert [each.text for each in written.values()] == ["L''homme {0}", "L'homme"]


def test_a_file_of_copies_that_are_marked_as_finished_gets_a_notice():
    assert "marked as finished" in document("xliff", file_of(unit("A dog", "A dog", "final"))).notices[0]
    assert not document("xliff", file_of(unit("A dog", "A dog"))).notices


def test_a_catalogue_s_header_is_not_translated():
    header = file_of(unit("Language: en", "")).replace('id="0"', 'id="0" restype="x-gettext-domain-header"')
    assert not texts("xliff", header)
