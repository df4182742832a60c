import re
from dataclasses import replace
from pathlib import Path

import pytest

from tf_mumt.config.data import FILE_OPTIONS
from tf_mumt.config.loading import load_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.demo.practice import write_practice
from tf_mumt.errors import ConfigError
from tui import backend
from tui.form_words import in_form_words
from tui.screens.new_run.file_set import FileSet


@pytest.fixture
def launched(monkeypatch):
    """The configs that were started. The check is the real one, but in this process; the journey has its child."""

    async def check(job, config):
        return inspect_corpora(load_config(config)).to_json()

    configs = []
    monkeypatch.setattr("tui.screens.check.run_child", check)
    monkeypatch.setattr(backend, "launch_detached", lambda config, *_: configs.append(load_config(config)))
    return configs


async def start(user, launched):
    await user.press("ctrl+s")
    await user.sees("⏎ Start training")
    await user.press("enter")
    await user.until(lambda: launched)


def test_the_guides_keys_train_on_the_practice_files(scripted_app, launched, drive, monkeypatch):
    write_practice(Path("practice"))
    monkeypatch.chdir("practice")

    async def script(user):
        await user.press("n", *"texts", "enter")
        await user.sees("words.csv")
        await user.fill(Name="ours", Minutes="2")
        await start(user, launched)

    drive(scripted_app, script)
    ours, written = (inspect_corpora(each).to_json() for each in (*launched, load_config("ours.yaml")))
    for part in ("monolingual", "parallel", "dictionaries"):
        assert ours[part] == written[part]


def test_a_folder_is_picked_and_its_guesses_are_corrected(
    scripted_app, own_folder, make_run, launched, drive
):
    old = make_run("old")

    async def script(user):
        await user.press("n", "ctrl+f", "down", "down", "enter", "enter")
        await user.sees("Liebe Freunde")
        assert re.search(r"news.de +sentence pairs +de ↔ news.en", user.screen)
        assert re.search(r"words.csv +word list +en de", user.screen)
        await user.press("ctrl+s")
        await user.sees("✗ letters.txt: name its language")
        await user.press("enter", *"de", "enter", "down", "down", "down", "enter")
        await user.sees("Column source")
        await user.fill(Use_as="validation", Column_source="en", Column_target="EN")
        await user.press("ctrl+s")
        await user.sees("Another column has that language")
        await user.fill(Column_target="de")
        await user.press("ctrl+s")
        await user.fill(Directions="en → de", Start_from=str(old.path), Recipe="paper", Minutes="3")
        await user.press("ctrl+s")
        await user.sees("Advice")
        assert re.search(r"word list +words.csv +read as a table", user.screen)
        assert "More pairs are likely to help" in user.screen
        await user.press("enter")
        await user.until(lambda: launched)

    drive(scripted_app, script, (140, 40))
    Path("expected.yaml").write_text(
        "recipe: paper\nlanguages: [de, en]\ndirections: [[en, de]]\ntrain: {minutes: 3, start_from: runs/old}\n"
        "data:\n  monolingual: {de: ours/letters.txt}\n  parallel: {de: ours/news.de, en: ours/news.en}\n"
        "  validation: {path: ours/phrases.csv, columns: {en: source, de: target}}\n"
        "  dictionaries: {path: ours/words.csv, columns: {en: English, de: Deutsch}}\n"
    )
    assert launched == [load_config("expected.yaml")]


def test_the_advice_about_a_file_can_be_typed_as_it_is_given(scripted_app, launched, drive):
    Path("old.fr").write_bytes("Un café près de la rivière.\n".encode("cp1252"))
    Path("mine.yaml").write_text("languages: [en, fr]\ndata: {monolingual: {en: a.en, fr: old.fr}}\n")

    async def script(user):
        await user.press("n")
        await user.fill(From_a_config="mine.yaml")
        await user.press("ctrl+s")
        await user.sees("✗ old.fr")
        await user.press("enter")
        await user.sees("Use as")
        advice = user.field("Settings").error
        assert "in its Settings" in advice and "config" not in advice
        await user.fill(Settings=re.search("`(encoding: .*?)`", advice)[1])
        await user.press("ctrl+s")
        await user.sees("Un café près")
        await user.press("escape")
        await user.sees("Leave the form?")
        await user.press("n")
        await start(user, launched)

    drive(scripted_app, script)
    assert launched[0].data.monolingual["fr"][0].encoding in ("cp1252", "latin-1")


def test_every_setting_of_a_file_can_be_typed_and_shown_again():
    typed = (
        'encoding: cp1252, format: csv, columns: [en, de], header: false, delimiter: ";", sheet: 2, '
        "field: body, split_sentences: true, synthetic: de"
    )
    options = backend.file_options(typed)
    assert set(options) == set(FILE_OPTIONS) and options["columns"] == {"en": "1", "de": "2"}
    assert backend.file_options(backend.options_text(options)) == options
    for mistake in ("cp1252", "encoding: x", "columns: [en", "path: x", "header:"):
        with pytest.raises(ConfigError):
            backend.file_options(mistake)


@pytest.mark.parametrize(
    ("advice", "reworded"),
    [
        ("Name it under data.parallel too.", 'Use it as "sentence pairs" too.'),
        (
            "It holds one language, so move it to data.monolingual",
            'It holds one language, so use it as "text"',
        ),
        ("Give a file as data.monolingual.pt-br, or", "Add a file of text in pt-br, or"),
        ("Beside the file's path, give its columns", "In the file's Settings, give its columns"),
    ],
)
def test_advice_is_given_in_the_forms_words(advice, reworded):
    assert in_form_words(advice) == reworded


def test_aligned_files_are_joined_parted_and_narrowed_to_the_wanted_languages():
    files = FileSet()
    files.guesses = list(backend.guesses_of({"monolingual": {tag: [tag] for tag in ("en", "fr", "de")}}, ()))
    for index in (0, 2):
        files.correct(index, replace(files.guesses[index], kind="pairs"), partner=1)
    assert files.data() == {"parallel": [{"en": "en", "fr": "fr", "de": "de"}]}
    files.wanted = ["en", "de"]
    assert files.data() == {"parallel": [{"en": "en", "de": "de"}]}
    files.correct(1, replace(files.guesses[1], kind=None))
    files.correct(0, replace(files.guesses[0], kind="text"))
    assert files.data() == {"monolingual": {"en": [{"path": "en"}], "de": [{"path": "de"}]}}


def test_a_mistake_is_shown_beside_its_field(scripted_app, make_run, launched, drive):
    make_run("one")

    async def script(user):
        await user.press("c")
        for label, typed, beside, complaint in [
            ("Name", "one", "Name", "one exists"),
            ("Add", "nowhere", "Add", "nowhere does not exist"),
            ("Languages", "en fr de it", "Add", "Add a file of text in it"),
            ("Languages", "en", "Languages", "give at least two"),
            ("Directions", "en>it", "Directions", "two of: en, fr, de"),
            ("Start from", "a.en", "Start from", "is not a run"),
            ("Width", "30", "Width", "multiple of model.heads"),
            ("More", "sed=1", "More", "nearest valid key is seed"),
        ]:
            form, before, field = user.app.screen, user.field(label).value, user.field(beside)
            await user.fill(**{label: typed})
            await user.press("ctrl+s")
            await user.until(lambda field=field, complaint=complaint: complaint in field.error)
            await user.sees("✗")
            assert form.focused is field.control
            await user.fill(**{label: before})

    drive(scripted_app, script)
    assert [path.name for path in Path("runs").iterdir()] == ["one"]


def test_a_clone_keeps_every_setting(scripted_app, make_run, launched, drive):
    run = make_run("one")
    Path("t.csv").write_text("Hello there,Hallo du\n")
    Path("w.csv").write_text("en,de\ndog,Hund\n")
    run.config.write_text(
        "languages: [en, de]\ndirections: [[de, en]]\nseed: 7\ntrain: {steps: 5, patience: 3}\ndata:\n"
        "  cleaning: {duplicates: false}\n  dictionaries: ../../w.csv\n"
        "  monolingual: {en: {path: ../../a.en, split_sentences: true}, de: [../../a.de, ../../*.fr]}\n"
        "  parallel:\n    - {en: ../../a.en, de: ../../a.de, synthetic: de, encoding: utf-8}\n"
        "    - {en: ../../a.en, de: ../../a.fr}\n"
        "    - {path: ../../t.csv, columns: [en, de], header: false}\n"
    )

    async def script(user):
        await user.press("c", "down")
        for index in (0, 4, 7, 8):  # a file's dialog changes nothing by itself
            user.app.screen.query_one("Files").highlighted = index
            await user.press("enter")
            await user.sees("Use as")
            await user.press("ctrl+s")
        await start(user, launched)

    drive(scripted_app, script)
    assert launched == [load_config(run.config)] == [load_config("runs/one-2.yaml")]
