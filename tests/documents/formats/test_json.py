import json

import pytest

from tests.documents.translators import document, mirror, same, shout, texts, translated
from tf_mumt.errors import DocumentError

NESTED = r"""{
	"a dog" : "A dog",  "a dog": "A \"big\" cat",
  "n": [1.50, 1e400, true, null, "", "12", ["A <b>cow<\/b>"], {"k": "One\nTwo"}]
}
"""


def test_only_string_values_change():
    assert translated("json", NESTED, same) == NESTED
    assert translated("json", NESTED, shout) == (
        NESTED.replace("A dog", "A DOG")
        .replace(r"big\" cat", r"BIG\" CAT")
        .replace("cow", "COW")
        .replace(r"One\nTwo", r"ONE\nTWO")
    )


def test_a_translation_is_escaped_as_the_file_escapes():
    assert translated("json", '["A dog"]', lambda _: 'Ä "\\') == r'["Ä \"\\"]'
    assert translated("json", r'["Caf\u00E9"]', lambda _: "é Ä") == r'["\u00E9 \u00c4"]'


@pytest.mark.parametrize(
    "field",
    ["{{count}}", "{{- a, number}}", "{name}", "%(name)s", "$t(a.b)", "@:a.b", "$USER$", "$1", "%{n}"],
)
def test_format_fields_are_protected(field):
    assert texts("json", json.dumps([f"See {field} now"])) == ["See <x1/> now"]


def test_plural_forms_keep_their_structure():
    forms = ["no dogs | one dog", "{n, plural, offset: 1 =1.5 {a dog} other {# dogs}}"]
    wanted = ["dogs no | dog one", "{n, plural, offset: 1 =1.5 {dog a} other {dogs #}}"]
    assert json.loads(translated("json", json.dumps(forms), mirror)) == wanted


def test_notes_for_translators_are_not_translated():
    chrome = {"a": {"message": "Dog", "description": "Pet", "placeholders": {"x": {"example": "Rex"}}}}
    assert texts("json", json.dumps(chrome)) == ["Dog"]
    assert texts("json", json.dumps(chrome | {"title": "Farm"})) == ["Dog", "Pet", "Rex", "Farm"]
    arb = {"@@locale": "en", "a": "Dog", "@a": {"description": "Pet"}}
    written = json.loads(translated("json", json.dumps(arb), shout, "pt-br"))
    assert written == arb | {"@@locale": "pt_BR", "a": "DOG"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"a": "b",\n}', "line [23]: not valid JSON"),
        ("", "not valid JSON"),
        ('{"a": "b"}\n{"a": "c"}', "line 2: .*JSON Lines"),
        ('[\n"a \\ud800"]', "line 2: .*half of a character"),
        ("[" * 101 + "]" * 101, "deeper than the limit of 100"),
        ("[" * 50_000, "deeper than the limit of 100"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_json_gets_a_message(content, message):
    with pytest.raises(DocumentError, match=message):
        document("json", content)


def test_an_apostrophe_does_not_quote_a_field_of_an_icu_message():
    message = '{"a": "{n, plural, other {dogs of {name}}}"}'
    assert translated("json", message, lambda _: "l'ami d'<x1/>") == message.replace("dogs of ", "l'ami d’")
    assert translated("json", '["Of {name}"]', lambda _: "d'<x1/>") == '["d’{name}"]'
