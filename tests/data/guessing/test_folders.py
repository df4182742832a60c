import random

import pytest

from tf_mumt.data.guessing.entries import data_settings
from tf_mumt.data.guessing.folders import guess_folder


def lines(word, seed, count=40):
    rng = random.Random(seed)
    return "".join(f"{f'{word} ' * rng.randint(2, 20)}{at}.\n" for at in range(count))


FILES = {
    "news.en": lines("word", 1),
    "news.fr": lines("mot", 1),
    "stories_English.txt": lines("tale", 2),
    "stories_French.txt": lines("conte", 3),
    "dev.en": "Held out.\n",
    "dev.fr": "Mis de côté.\n",
    "test.en": "Unseen.\n",
    "phrases.en-fr.txt": "Go away.\tVa-t'en.\tCC-BY\n",
    "sheet.csv": "Our sentences\nid,English,Français\n1,A cat.,Un chat.\n2,A dog.,Un chien.\n",
    "animals.csv": "fra;eng\nchat;cat\nchien;dog\n",
    "printed.tsv": "source_language\ttarget_language\tsource\ttarget\nen\tfr\tcow\tvache\n",
    "app.po": 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Save"\nmsgstr "Enregistrer"\n',
    "english/a.usfm": "\\id RUT\n\\c 1\n\\p\n\\v 1 One went.",
    "french/b.sfm": "\\id RUT\n\\c 1\n\\p\n\\v 1 Un alla.",
    "field.sfm": "\\lx chat\n\\ge cat\n",
    "photo.jpg": b"\xff\xd8\xff",
    "README.md": "About.",
}


@pytest.fixture
def guesses(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return {guess.path.name: guess for guess in guess_folder(tmp_path)}


def test_each_file_gets_its_kind_and_languages(guesses):
    assert {name: (guess.kind, *guess.languages) for name, guess in guesses.items()} == {
        "news.en": ("pairs", "en"),
        "news.fr": ("pairs", "fr"),
        "stories_English.txt": ("text", "en"),
        "stories_French.txt": ("text", "fr"),
        "dev.en": ("validation", "en"),
        "dev.fr": ("validation", "fr"),
        "test.en": (None, "en"),
        "phrases.en-fr.txt": ("pairs", "en", "fr"),
        "sheet.csv": ("pairs", "en", "fr"),
        "animals.csv": ("words", "fr", "en"),
        "printed.tsv": ("words", "en", "fr"),
        "app.po": ("pairs", "en", "fr"),
        "english": ("pairs", "en"),
        "french": ("pairs", "fr"),
        "field.sfm": ("words", "en"),
        "photo.jpg": (None,),
    }
    sheet = guesses["sheet.csv"]
    assert (sheet.columns, sheet.rows[0]) == (
        {"en": "English", "fr": "Français"},
        ("1", "A cat.", "Un chat."),
    )
    assert guesses["news.en"].partners == (guesses["news.fr"].path,)
    assert guesses["field.sfm"].choices == ("lx", "ge")
    assert "not UTF-8" in guesses["photo.jpg"].problem


def test_the_guesses_make_a_config_that_reads(guesses, inspect):
    found = inspect({}, **data_settings(guesses.values()))
    assert found.parallel["en", "fr"].kept == 40 + 1 + 2 + 1 + 1
    assert [corpus.kept for corpus in found.monolingual.values()] == [40, 40]
    assert found.validation == {("en", "fr"): [("Held out.", "Mis de côté.")]}
    assert found.dictionaries["en", "fr"] == [("cat", "chat"), ("dog", "chien"), ("cow", "vache")]


def test_only_the_head_of_a_file_is_read(tmp_path):
    (tmp_path / "a.hill").write_bytes(b"A line of text.\n" * 100_000 + b"\xff")
    (tmp_path / "b.tsv").write_bytes(b"hill\ten\n" + b"A line.\tOf text.\n" * 100_000 + b"\xff")
    text, table = guess_folder(tmp_path, ["hill", "en"])
    assert (text.kind, text.languages, len(text.rows)) == ("text", ("hill",), 5)
    assert (table.kind, table.columns) == ("pairs", {"hill": "hill", "en": "en"})


def test_folders_of_verse_tables_are_one_entry_of_pairs(tmp_path):
    for name in ("hi/41-MAT.csv", "hi/42-MRK.csv", "xnr/42-MRK.csv", "gbk.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"Book,Chapter,Verse,Text\nMRK,1,1,Of {name}.\n")
    (tmp_path / "hi/notes.txt").write_text("To do.")
    entry = {"gbk": str(tmp_path / "gbk.csv"), "hi": str(tmp_path / "hi"), "xnr": str(tmp_path / "xnr")}
    assert data_settings(guess_folder(tmp_path)) == {"parallel": [entry]}
