import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tf_mumt.config.loading import dump_config, load_config
from tf_mumt.config.model import PARTS
from tf_mumt.errors import ConfigError, CorpusError
from tf_mumt.runs.checkpoints import (
    AVERAGE,
    VOCABULARY_MASK,
    Checkpoint,
    checkpoint_at,
    chosen_checkpoint,
    write_checkpoint,
)
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import write_config
from tf_mumt.runs.status import Status
from tf_mumt.smt.progress import SILENT
from tf_mumt.text.affixes import affix_rows
from tf_mumt.text.vocabulary import Vocabulary, learn_vocabulary
from tf_mumt.training import loop
from tf_mumt.training.batches.prepared import PreparedData, open_prepared
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.preparing.inheritance import Parent
from tf_mumt.training.preparing.lexicon import LexiconCounts, count_lexicon
from tf_mumt.training.preparing.setup import accept, set_up
from tf_mumt.training.preparing.shape import SHAPES, shape_for, training_for
from tf_mumt.training.preparing.sizing import sized_from_data, with_parts
from tf_mumt.training.preparing.stages import with_stages
from tf_mumt.training.reporting.journal import Journal

RELEASED = Path(__file__).parents[2] / "released" / "9060eaf"


def launch(run, config, *settings):
    """All that comes before the first update."""
    accepted, text = accept(run, load_config(config, settings))
    set_up(run, accepted, text, Journal(None, Status()))
    sized = sized_from_data(accepted, open_prepared(run), 1, 0)
    write_config(run, sized)
    return sized


def test_a_longer_budget_buys_a_larger_shape_only_with_the_pairs_for_it():
    def width(minutes, pieces, gpus=0):
        return shape_for(minutes, pieces, 2, gpus).width

    assert (
        width(10, 5e6) == width(600, 1e5) == 128 < width(120, 5e6) < width(600, 5e6) < width(600, 1e8, gpus=1)
    )


def test_dropout_grows_with_the_passes():
    rates = [training_for(SHAPES[0], passes * 1e5, 1e5)["model.dropout"] for passes in (1, 3, 6, 1000)]
    assert rates == [None, 0.15, 0.3, 0.4]
    assert training_for(SHAPES[0], 6e7, 1e7)["model.dropout"] < 0.1


@pytest.mark.parametrize(
    ("settings", "later"),
    [
        ([], {"supervised", "lexicon", "back_translation", "cross_translation"}),
        (["recipe=no-em"], {"supervised", "lexicon"}),
        (["data.monolingual={}"], {"supervised"}),
    ],
)
def test_the_default_stages_follow_the_data(config, tmp_path, settings, later):
    run = RunFolder.create(tmp_path / "run")
    launch(run, config, *settings)
    stored = load_config(run.config)
    assert set(with_stages(stored, open_prepared(run)).train.stages[-1].objectives) == later
    assert stored.train.has_phrases and not stored.train.lists_stages


def test_a_runs_config_leaves_the_shape_open_until_it_is_sized(config, prepared):
    assert "width" not in dump_config(load_config(config)) and "width: 128" in prepared.config.read_text()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def kept(run):
    files = contents(run.path).items()
    return {
        path: data
        for path, data in files
        if path.suffix in (".npz", ".model", ".tsv") and path.parent.name != "encoded"
    }


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """The monolingual English text is the English side of the pairs."""
    folder = shutil.copytree(RELEASED / "corpus", tmp_path_factory.mktemp("setup") / "corpus")
    (folder / "config.yaml").write_text(
        "languages: [en, fr]\ntrain: {steps: 2}\n"
        "data: {monolingual: {en: pairs.en}, parallel: [{en: pairs.en, fr: pairs.fr}]}\n"
    )
    return folder / "config.yaml"


@pytest.fixture(scope="module")
def prepared(config):
    run = RunFolder.create(config.with_name("run"))
    launch(run, config)
    write_checkpoint(
        checkpoint_at(run, 2), Checkpoint({VOCABULARY_MASK: open_prepared(run).vocabulary_mask}, {})
    )
    return run


@pytest.fixture
def run(prepared, tmp_path):
    return RunFolder(shutil.copytree(prepared.path, tmp_path / "run"))


@pytest.fixture
def release(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "release", ignore=shutil.ignore_patterns("export"))
    return RunFolder(folder / "run"), folder / "corpus" / "config.yaml"


def test_a_damaged_encoded_corpus_is_made_again_as_it_was(run, prepared, config, capsys):
    (run.encoded / "parallel.en.fr.ids").write_bytes(b"")
    launch(run, config)
    assert "is made again" in capsys.readouterr().err
    assert contents(run.encoded) | {Path("lexicon.npz"): 0} == contents(prepared.encoded) | {
        Path("lexicon.npz"): 0
    }
    assert kept(run) == kept(prepared)


def test_a_released_run_gets_its_encoded_text_back_and_nothing_else_changes(release):
    run, config = release
    before, files = open_prepared(RunFolder(RELEASED / "run")), kept(run)
    shutil.rmtree(run.encoded)
    launch(run, config)
    after = open_prepared(run)
    assert {each.name for each in after.corpora} == {each.name for each in before.corpora}
    assert after.vocabulary_mask[before.vocabulary_mask].all()
    assert kept(run) == files


def test_changed_text_is_refused_even_with_no_encoded_text(release):
    run, config = release
    shutil.rmtree(run.encoded)
    shutil.copy(config.with_name("mono.de"), config.with_name("mono.fr"))
    with pytest.raises(CorpusError, match="has changed.*mono.fr"):
        launch(run, config)


@pytest.fixture
def corpus(config, tmp_path):
    """The config's folder, moved."""
    return shutil.copytree(config.parent, tmp_path / "moved", ignore=shutil.ignore_patterns("run"))


def test_a_run_resumes_without_reading_its_corpora_as_text_wherever_they_are(
    run, corpus, monkeypatch, capsys
):
    monkeypatch.delattr("tf_mumt.training.preparing.resuming.inspect_corpora")
    before = contents(run.encoded)
    (corpus / "pairs.fr").rename(corpus / "renamed.fr")
    launch(run, corpus / "config.yaml", f"data.parallel.0.fr={corpus / 'renamed.fr'}")
    assert not capsys.readouterr().err
    launch(run, corpus / "config.yaml")
    assert "No file is found for data.parallel.0.fr" in capsys.readouterr().err
    assert contents(run.encoded) == before


def test_one_changed_byte_is_refused(run, corpus):
    (corpus / "pairs.fr").write_bytes((corpus / "pairs.fr").read_bytes().replace(b"e", b"a", 1))
    with pytest.raises(CorpusError, match="has changed.*pairs.fr was edited"):
        launch(run, corpus / "config.yaml")


def test_another_way_to_read_the_same_files_is_refused(run, config):
    with pytest.raises(ConfigError, match="data.cleaning.duplicates is False, not True"):
        launch(run, config, "data.cleaning.duplicates=false")


def test_new_validation_text_is_refused_if_the_run_has_trained_on_it(run, corpus):
    def validate_on(name):
        files = f"{{en: {corpus / name}.en, fr: {corpus / name}.fr}}"
        launch(run, corpus / "config.yaml", f"data.validation=[{files}]")

    for tag in ("en", "fr"):
        (corpus / f"seen.{tag}").write_text((corpus / f"pairs.{tag}").read_text().partition("\n")[0])
        (corpus / f"new.{tag}").write_text(f"A new line of {tag}.")
    with pytest.raises(CorpusError, match="has trained on"):
        validate_on("seen")
    validate_on("new")
    assert run.read_json(run.validation) == {"en:fr": [["A new line of en.", "A new line of fr."]]}


def test_lost_encoded_text_needs_the_corpora(run, corpus):
    shutil.rmtree(run.encoded)
    (corpus / "pairs.fr").unlink()
    with pytest.raises(CorpusError, match="only the corpora can restore it.*pairs.fr does not exist"):
        launch(run, corpus / "config.yaml")


def test_a_released_run_gets_digests_only_of_files_that_still_give_its_text(release, capsys):
    run, config = release
    french, validation = config.with_name("mono.fr"), run.validation.read_bytes()
    text = french.read_bytes()
    for content, named in ((text.replace(b"e", b"a", 1), "were edited, or"), (b"\xff", "cannot be read")):
        french.write_bytes(content)
        launch(run, config)
        assert named in capsys.readouterr().err and not run.digests.exists()
    french.write_bytes(text + b"Une ligne de plus.\n")
    with pytest.raises(CorpusError, match="mono.fr had 300 lines, not 301"):
        launch(run, config)
    french.write_bytes(text)
    launch(run, config)
    assert run.digests.exists() and run.validation.read_bytes() == validation


def test_held_out_monolingual_lines_are_not_trained_on_through_the_pairs(prepared):
    data, held_out = open_prepared(prepared), prepared.read_json(prepared.samples)["en"]
    english = {
        tuple(ids[: np.count_nonzero(ids) - 1].tolist())
        for corpus in data.corpora
        if corpus.languages[-1] == 0 or corpus.kind == "parallel"
        for ids in corpus.text.read(np.arange(len(corpus.text.lengths())), corpus.languages.index(0))
    }
    given = (RELEASED / "corpus" / "pairs.en").read_text().splitlines()
    trained_on = {line for line in given if tuple(data.vocabulary.encode([line])[0]) in english}
    assert held_out and len(trained_on) > 200 and trained_on.isdisjoint(held_out)


def test_more_budget_brings_dropout_in_unless_it_is_set(run, config):
    assert not launch(run, config).model.dropout
    assert launch(run, run.config, "train.steps=9000").model.dropout == 0.4
    assert launch(run, config, "train.steps=9999", "model.dropout=0").model.dropout == 0


def test_a_released_run_takes_dropout_with_more_budget(release):
    run, config = release
    run.config.write_text(run.config.read_text().replace("dropout: 0.1", "dropout: 0.0"))
    assert launch(run, config, "train.steps=9000").model.dropout == 0.1


@pytest.mark.parametrize(
    ("gpus", "replicas", "workers", "tokens"), [(8, 2, 1, 16384), (8, 1, 3, 24576), (0, 6, 1, 7200)]
)
def test_the_default_batch_follows_the_replicas(
    prepared, config, monkeypatch, gpus, replicas, workers, tokens
):
    monkeypatch.setattr(loop, "gpu_count", lambda: gpus)
    settings = with_parts(load_config(config, [f"distribute.replicas={replicas}"]))
    sized = loop.sized_for_devices(settings, open_prepared(prepared), Cluster(0, workers))
    assert sized.train.batch_tokens == tokens


@pytest.mark.parametrize(
    ("objectives", "change", "has_lexicon"),
    [
        ("{lexicon: 1, mass: 1}", "languages=[en, fr, de]", True),
        ("{supervised: 1}", "languages=[en, fr, de]", True),
        ("{supervised: 1, mass: 1}", "languages=[en, fr, de]", False),
        ("{supervised: 1, mass: 1}", "languages=[en, fr]", True),
        ("{mass: 1}", "data.parallel=[]", False),
    ],
)
def test_a_language_that_may_have_no_candidates_takes_the_plain_network(
    config, objectives, change, has_lexicon
):
    changes = [f"train.stages=[{{name: a, objectives: {objectives}}}]", change]
    model = with_parts(load_config(config, changes)).model
    assert [getattr(model, name) for name in PARTS] == [has_lexicon] * len(PARTS)
    assert with_parts(load_config(config, [*changes, "model.lexicon_bias=true"])).model.lexicon_bias


def test_a_lexicon_that_may_lack_a_language_is_warned_of(config, tmp_path, capsys):
    unpaired = ["data.parallel=[]", f"data.monolingual.fr={config.with_name('pairs.fr')}"]
    settings = ["train.stages=[{name: a, objectives: {mass: 1}}]", "model.lexicon_bias=true"]
    launch(RunFolder.create(tmp_path / "run"), config, *unpaired, *settings)
    assert "give a stage the `lexicon` objective" in capsys.readouterr().err


def test_a_run_begun_when_documents_projected_every_attention_resumes_so(run, config):
    old = load_config(run.config).model.model_dump(mode="json")
    old |= dict.fromkeys(PARTS, False)
    old |= {"max_length": 1025, "linformer": {"k": 128, "places": ["encoder", "cross", "decoder"]}}
    write_config(run, load_config(run.config, [f"model={json.dumps(old)}"]))
    assert load_config(config, ["recipe=documents"]).model.linformer.places == ("encoder",)
    resumed, _ = accept(run, load_config(config, ["recipe=documents"]))
    assert resumed.model.linformer.places == ("encoder", "cross", "decoder")
    with pytest.raises(ConfigError, match=r"model\.linformer\.places"):
        accept(run, load_config(config, ["recipe=documents", "model.linformer.places=[encoder]"]))


def test_a_further_language_keeps_the_old_pieces_embeddings_and_translations(trained_run):
    run = RunFolder(trained_run)
    old, config = chosen_checkpoint(run).arrays, load_config(run.config)
    vocabulary = learn_vocabulary([["the horse Pferd kůň"] * 3], None)
    config = config.model_copy(update={"languages": ("cs", "de", "en")})
    mask = np.ones((3, vocabulary.size), bool)
    lexicon = count_lexicon(PreparedData([], mask, vocabulary), {}, SILENT)
    parts = {f"embedding/{side}/parts": affix_rows(vocabulary.pieces()) for side in ("inputs", "outputs")}
    new = Parent(run.path).weights_for(config, vocabulary, lexicon.named() | parts)

    def embedding(weights, prefix, piece):
        return weights[f"{prefix}embedding/inputs/rows"][
            weights[f"{prefix}embedding/inputs/parts"][piece]
        ].sum(0)

    (then,), (now,) = (each.encode_one("horse") for each in (Vocabulary.load(run.vocabulary), vocabulary))
    np.testing.assert_allclose(embedding(new, "", now), embedding(old, AVERAGE, then), atol=1e-5)
    lexicon, in_german = LexiconCounts.among(new), vocabulary.size + now
    assert vocabulary.pieces()[lexicon.candidates[in_german, 1]] == "▁Pferd" and lexicon.totals[now] == 0


def test_documents_start_from_a_run_on_sentences_with_a_fresh_projection(release):
    run, config = release
    parent, vocabulary = Parent(run.path), Vocabulary.load(run.vocabulary)
    same, longer = (
        parent.weights_for(parent.fitted(load_config(config, changes)), vocabulary, {})
        for changes in ([], ["recipe=documents", "model.max_length=1025"])
    )
    assert "projection/matrix" in same.keys() - longer.keys()
    assert all(name.endswith("/matrix") for name in same.keys() - longer.keys())
    with pytest.raises(ConfigError, match=r"model\.language_projections"):
        parent.fitted(load_config(config, ["model.language_projections=true"]))
