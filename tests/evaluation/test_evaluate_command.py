import json
import shutil
from types import SimpleNamespace

import pytest
import sacrebleu

from tests.translation.loading import load_once
from tf_mumt.cli import evaluate as command
from tf_mumt.cli.main import main


@pytest.fixture(scope="module")
def run(trained_run, tmp_path_factory):
    """The trained run, with less validation data."""
    run = shutil.copytree(trained_run, tmp_path_factory.mktemp("evaluated") / "run")
    pairs = json.loads((run / "validation.json").read_bytes())
    (run / "validation.json").write_text(json.dumps({key: rows[:12] for key, rows in pairs.items()}))
    return run


@pytest.fixture
def mumt(run, trained_run, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(command, "load_translator", lambda path: load_once(trained_run))
    monkeypatch.chdir(tmp_path)
    return lambda *words, model=run: (
        main(["evaluate", *map(str, [model, *words])]),
        *capsys.readouterr(),
    )


def test_files_are_scored_on_the_consoles_own_output(mumt, trained_run, demo_corpus, tmp_path):
    files = ["val.en", "val.fr"]
    sources, references = ((demo_corpus / file).read_text("utf-8").splitlines()[:30] for file in files)
    for file, lines in zip(files, (sources, references), strict=True):
        (tmp_path / file).write_text("\n".join(lines), "utf-8")
    result = json.loads(mumt("--to", "fr", *files, "--json")[1])
    translations = load_once(trained_run).translate(sources, "fr")
    assert result["bleu"] == sacrebleu.corpus_bleu(translations, [references]).score
    assert result["chrf"] == sacrebleu.corpus_chrf(translations, [references]).score
    assert result["copy"]["bleu"] == sacrebleu.corpus_bleu(sources, [references]).score < result["bleu"]
    assert "tok:13a" in result["signature"] and result["warnings"] == []


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        (lambda text: text, "copies its input"),
        (lambda text: " ".join(text.split()[::2]) + " with the other", "answers in the wrong"),
        (lambda text: "Ein kleiner Hund sieht heute den Mann.", "gives the same few sentences"),
        (lambda text: "", "gives little or no text"),
    ],
)
def test_a_broken_direction_gets_a_named_warning(mumt, monkeypatch, answer, warning):
    broken = SimpleNamespace(
        engines=(),
        translate=lambda texts, *_, **__: list(map(answer, texts)),
        chosen_engines=lambda texts, *_, **__: ["network"] * len(texts),
    )
    monkeypatch.setattr(command, "load_translator", lambda path: broken)
    from_english, _ = json.loads(mumt("--to", "de", "--json")[1])["directions"]
    assert any(found.startswith(warning) for found in from_english["warnings"])
    assert f"Warning: en→de {warning}" in mumt("--to", "de")[1]


def test_with_no_files_every_direction_of_the_validation_data_is_scored(mumt):
    directions = json.loads(mumt("--json", "--beam", "1")[1])["directions"]
    assert len({(row["source"], row["target"]) for row in directions}) == 6
    grid = [line.split() for line in mumt("--beam", "1")[1].splitlines()]
    assert grid[1] == ["de", "en", "fr"]
    assert grid[2][:3] == ["de", "-", f"{directions[0]['bleu']:.1f}"]


def test_both_engines_are_shown_beside_the_one_that_auto_took(mumt):
    words = ["--from", "en", "--to", "fr", "--beam", "1"]
    (result,) = json.loads(mumt(*words, "--json")[1])["directions"]
    assert result["engines"][result["engine"]] == {
        "bleu": result["bleu"],
        "chrf": result["chrf"],
        "chosen": 12,
    }
    for engine in ("phrases", "network"):
        alone = json.loads(mumt(*words, "--json", "--engine", engine)[1])
        assert alone["chrf"] == result["engines"][engine]["chrf"]
    assert f"{result['engine']} alone (auto took it for 12)" in mumt(*words)[1]


def test_models_are_compared_in_each_direction(mumt, trained_run):
    table = mumt("--to", "de", "--beam", "1", "--against", trained_run)[1]
    assert table.count("p (BLEU)") == table.count("1.0000") / 2 == 2


def test_only_a_line_feed_ends_a_reference(mumt, tmp_path):
    (tmp_path / "source").write_bytes(b"12 34\n56 78\n")
    (tmp_path / "reference").write_bytes(b"12\r34\r\n56 78\r\n")
    result = json.loads(mumt("--to", "en", "source", "reference", "--json")[1])
    assert (result["lines"], result["copy"]["chrf"]) == (2, 100)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--to", "de", "two", "three"], "two has 2 lines but three has 3"),
        (["two", "two"], "target language is missing"),
        (["--to", "de", "two"], "references are missing"),
        (["--to", "de", "empty", "empty"], "empty has no text"),
        (["--from", "de", "--to", "de", "two", "two"], "are both de"),
        (["--to", "xx"], "en, fr, de"),
        (["--against", "nowhere"], "nowhere is not a model"),
    ],
)
def test_a_mistake_exits_with_2_and_names_its_cause(mumt, tmp_path, words, cause):
    for name, text in {"empty": "", "two": "a\nb\n", "three": "a\nb\nc\n"}.items():
        (tmp_path / name).write_text(text)
    code, output, errors = mumt(*words)
    assert (code, output) == (2, "") and cause in errors


def test_a_run_without_validation_data_asks_for_files(mumt, trained_run, tmp_path):
    run = shutil.copytree(trained_run, tmp_path / "run")
    (run / "validation.json").write_text("{}")
    for name in ("rankings.json", "status.json"):  # which would give it something to show
        (run / name).unlink(missing_ok=True)
    assert "has no validation data. Give a test set" in mumt(model=run)[2]
