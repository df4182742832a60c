from tf_mumt.cli.main import main
from tf_mumt.data.guessing.folders import guess_folder


def test_the_app_needs_no_help_with_the_practice_files(tmp_path):
    assert main(["demo", "--files", str(tmp_path)]) == 0
    guesses = {each.path.name: (each.kind, each.languages) for each in guess_folder(tmp_path / "texts")}
    assert guesses == {
        "sentences.xlsx": ("pairs", ("en", "de")),
        "stories.de.txt": ("text", ("de",)),
        "words.csv": ("words", ("en", "de")),
    }


def test_a_folder_with_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "story.md").write_text("Mine.")
    assert main(["demo", "--files", str(tmp_path)]) == 2
    assert "Name a new folder" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine."]
