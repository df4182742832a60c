"""Some orthographies, and what becomes of model-written texts between them."""

from functools import cache

from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.text.orthography import Orthography, Places

ANYWHERE = Places(first=True, inside=True, last_after="ae")
BY_TAG = {
    "en": Orthography(
        apostrophes="'’ʼ‘`", decimal=".", thousands=",", number_endings=("th",), quotes=tuple("“”‘’")
    ),
    "de": Orthography(decimal=",", thousands=".", quotes=tuple("„“‚‘")),
    "fr": Orthography(decimal=",", thousands="\u202f", quotes=("« ", " »", "“", "”")),
    "hi": Orthography(stops=("।", "|"), digits="०१२३४५६७८९", decimal=".", thousands=","),
    "tr": Orthography(dotted_i=True),
    "qaa": Orthography(
        letters={"3": ANYWHERE, "'": ANYWHERE, "!": ANYWHERE, "%": ANYWHERE, ":": Places(inside=True)},
        apostrophes="'’ʼ",
        in_names={"%": "c", ":": ""},
        clitics=("l'",),
        stops=("::", "።"),
        quotes=("<<", ">>", "<", ">"),
    ),
}
# Source, target, a text, and what an engine that copies makes of it.
COPIED = [
    ("en", "de", "A man pays 1,500 dollars, or $2,000.50.", "A man pays 1.500 dollars, or $2.000,50."),
    ("de", "en", "1.500.000 und 3,5 kg", "1,500,000 und 3.5 kg"),
    ("de", "en", "1.500 Hunde, no 2.500", "1,500 Hunde, no 2,500"),
    ("de", "en", "im Juli 2,7 Prozent, NBC 2,94 Millionen", "im Juli 2.7 Prozent, NBC 2.94 Millionen"),
    ("en", "fr", "<b>1,500</b> dogs", "<b>1\u202f500</b> dogs"),
    ("fr", "en", "soit 1.500 ou 2,5", "soit 1.500 ou 2.5"),
    *(
        ("en", "de", text, text)
        for text in (
            "version 1.5.2, version 1.5 and Python 3.11",
            "on 1.5.2024 at 10.30 am or 10:30, see 1,2,3",
            'A4, mp3, x.org/1.5, {0:1.2f} and <code>1,500 "a"</code>',
            "see sections 2.4 and 2.5, clause 4.2 or Section 3.100",
            "versions 1.5, 1.6 or 1.7, iOS 17.4, Windows 3.1-3.11, 1.5.x and 1.5-beta",
            "1.5 Dogs",
            "at 10.30, from 9.30-10.30 or 11.15 a.m.",
            "with width=1.5, lib>=1.5, rgb(255,255,255) and [1,234]",
            'run print("hi") with name="x" on {"a": 1.5, "b": "x"}',
            "the '90s and the dogs' rock 'n' roll",
            'a 12" pizza and a 14" one',
            'a 5" nail and the dogs\' <a title="b">house</a>',
        )
    ),
    ("en", "de", "section 2.4 lists 1.5 (1,500)", "section 2.4 lists 1,5 (1.500)"),
    ("en", "de", "he ran 1.5 or 2.50 miles at 1.25 km/h", "he ran 1,5 or 2,50 miles at 1,25 km/h"),
    ("hi", "en", "३ dogs at १०:३०", "3 dogs at 10:30"),
    ("en", "hi", "3 dogs, 1,500 cats, A4, COVID-19 and 1.5.2", "३ dogs, १,५०० cats, A4, COVID-19 and 1.5.2"),
    ("en", "de", "\"He said 'no' to the dog's man.\"", "„He said ‚no‘ to the dog's man.“"),
    ("en", "fr", 'We "won" and “lost”.', "We « won » and « lost »."),
    ("fr", "qaa", "« a “dog” runs »", "<<a <dog> runs>>"),
    ("qaa", "en", "<<Run>> he said, <<say <no man>>>", "“Run” he said, “say ‘no man’”"),
    ("en", "de", "the dog runs.’ We won.”", "the dog runs.’ We won.“"),
    ("en", "de", "Lʼenfant l`a", "L'enfant l'a"),
    ("qaa", "en", "'a cha3t !hat %ob ba!a cha:t wa' :: A man።", "'a cha3t !hat cob ba!a chat wa' . A man."),
    ("tr", "en", "Bu Irmak", "Bu Irmak"),
    ("en", "tr", "HE IS WITH", "HE İS WİTH"),
    ("en", "de", "on his 21st day", "on his 21st day"),
    ("en", "de", "", ""),
]


@cache
def orthographies():
    lines = {tag: [text for source, _, text, _ in COPIED if source == tag] for tag in BY_TAG}
    return Orthographies.identifying(BY_TAG, lines)
