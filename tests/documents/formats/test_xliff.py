from lxml import etree

from tests.documents.translators import SAMPLES, mirror, same, translated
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
