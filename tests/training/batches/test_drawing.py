from collections import Counter

import numpy as np
import pytest

from tf_mumt.config.loading import load_config
from tf_mumt.config.train import OBJECTIVES, WITH_LATENTS, Stage
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import Status
from tf_mumt.text.pieces import END, PAD
from tf_mumt.training.batches.drawing import Batches
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.batches.sampled_softmax import SoftmaxSampler
from tf_mumt.training.preparing.setup import accept, set_up
from tf_mumt.training.reporting.journal import Journal

EVERYTHING = dict.fromkeys(OBJECTIVES, 1.0)


@pytest.fixture(scope="module")
def run(bench, demo_corpus):
    """German has sixteen times the text of the other languages."""
    lines = (demo_corpus / "mono.de").read_text().splitlines(keepends=True)
    (bench.folder / "mono.de").write_text("".join(lines[:2400]))
    run = RunFolder.create(bench.folder / "prepared")
    set_up(
        run,
        *accept(run, load_config(bench.config, ["train.aligned_embeddings=false"])),
        Journal(None, Status()),
    )
    return run


@pytest.fixture
def batches(bench, run):
    def make(*settings, **place):
        return Batches(
            open_prepared(run), load_config(bench.config, ["train.batch_tokens=600", *settings]), **place
        )

    return make


def rows(batch):
    return Counter(
        (*(tuple(ids[ids != PAD]) for ids in (source, target)), *rest)
        for source, target, *rest in zip(*batch, strict=True)
    )


@pytest.mark.parametrize("latents", ["1", "2", "all"])
def test_each_term_is_a_mean_over_its_pieces(batches, latents):
    supply, seen = batches(f"train.latent_languages={latents}"), set()
    for step in range(12):
        batch, pieces = supply.draw(step, EVERYTHING, {})
        lengths = (batch.target != PAD).sum(axis=1)
        assert lengths.sum() == pieces and 350 < pieces < 700
        assert (batch.via != batch.language).all()
        for objective in set(batch.objective):
            assert (batch.sample_weight * lengths)[batch.objective == objective].sum() == pytest.approx(1)
        crossed = batch.objective == OBJECTIVES.index("cross_translation")
        assert (batch.via[crossed] == 2).all()
        seen |= set(batch.objective)
    assert len(seen) == len(OBJECTIVES)


def test_with_all_latents_a_sentence_goes_through_each_other_language(batches):
    batch, _ = batches("train.latent_languages=all").draw(0, {"back_translation": 1}, {})
    vias = {}
    for target, language, via in zip(batch.target, batch.language, batch.via, strict=True):
        vias.setdefault(target.tobytes(), {language}).add(via)
    assert all(languages == {0, 1, 2} for languages in vias.values())


def test_workers_shares_make_up_the_global_batch_with_the_same_noise(batches):
    whole = rows(batches().draw(7, EVERYTHING, {})[0])
    shares = [rows(batches(worker=worker, workers=3).draw(7, EVERYTHING, {})[0]) for worker in range(3)]
    assert sum(shares, Counter()) == whole
    assert all(share.total() >= whole.total() // 3 for share in shares)


def test_batches_are_bucketed_by_length(batches):
    supply, positions = batches(), {}
    drawn = [supply.draw(step, {"back_translation": 1}, positions)[0].target for step in range(40)]
    assert np.mean([(target != PAD).mean() for target in drawn]) > 0.85


def test_temperature_evens_out_the_languages(batches):
    def german_share(temperature):
        supply = batches(f"train.temperature={temperature}")
        return np.mean([(supply.draw(step, {"mass": 1}, {})[0].language == 2).mean() for step in range(200)])

    assert german_share(1) == pytest.approx(16 / 18, abs=0.05)
    assert german_share(2) == pytest.approx(4 / 6, abs=0.06)
    assert german_share(1000) == pytest.approx(1 / 3, abs=0.06)


@pytest.mark.parametrize("objective", ["back_translation", "mass"])
def test_wanted_directions_get_most_of_the_rows_and_the_others_still_get_some(batches, objective):
    def share_into_french(*settings):
        supply = batches("train.temperature=1000", *settings)
        return np.mean(
            [(supply.draw(step, {objective: 1}, {})[0].language == 1).mean() for step in range(100)]
        )

    assert 0.01 < share_into_french("directions=[[en, de]]") < share_into_french() / 2


def test_the_e_step_mostly_writes_a_language_of_a_wanted_direction(batches):
    supply = batches("directions=[[en, de]]", "train.latent_languages=1")
    latents = Counter(supply.draw(step, {"back_translation": 1}, {})[0].via[0] for step in range(200))
    assert 0 < latents[1] < 25 < min(latents[0], latents[2])


HANDING_OVER = Stage(name="EM", objectives={"back_translation": 3, "lexicon": 1}, hand_over=True)


def decoded_directions(supply, shares):
    """Of each step with an E-step, in 200."""
    drawn = [supply.step_input(step, HANDING_OVER, {}, shares)[0].batch for step in range(200)]
    with_e_step = [batch for batch in drawn if (batch.via >= 0).any()]
    assert all({OBJECTIVES[each] for each in batch.objective} <= set(WITH_LATENTS) for batch in with_e_step)
    return [set(zip(batch.language, batch.via, strict=True)) for batch in with_e_step]


@pytest.mark.parametrize(("share", "steps"), [(0, 0), (0.2, 30), (1, 150)])
def test_em_gets_whole_steps_as_far_as_the_network_has_earned_them(batches, share, steps):
    assert len(decoded_directions(batches(), [[share] * 3] * 3)) == pytest.approx(steps, abs=1)


def test_the_e_step_leaves_a_direction_to_the_phrases_where_they_lead(batches):
    found = decoded_directions(batches(), [[0, 0, 0], [0, 0, 0], [1, 1, 0]])
    assert np.mean([{source for source, _ in each} == {2} for each in found]) > 0.9


def test_the_phrases_pairs_give_way_in_the_direction_that_is_handed_over(batches):
    def into_german(shares):
        supply = batches()
        return np.mean(
            [(supply.draw(step, {"lexicon": 1}, {}, shares)[0].language == 2).mean() for step in range(50)]
        )

    assert into_german(np.array([[0, 0, 0], [0, 0, 0], [0.9, 0.9, 0]])) < into_german(None) / 2


def test_a_steps_softmax_is_a_sample_without_bias_that_favours_common_pieces(run, batches):
    data = open_prepared(run)
    mask, sampler = data.vocabulary_mask, SoftmaxSampler(data, 100, flattened=True)

    def shares(sample):
        spread = np.zeros(mask.shape)
        np.put_along_axis(spread, *sample, axis=1)
        return spread

    samples = np.array([shares(sampler.sample(np.array([1, step]))) for step in range(1000)])
    assert ((samples > 0).sum(axis=2) == 100).all()
    np.testing.assert_allclose(samples.mean(axis=0), mask, atol=0.6)
    np.testing.assert_allclose(samples.sum(axis=2).mean(axis=0), mask.sum(axis=1), rtol=0.02)
    assert (samples[:, :, END] == 1).all() and not samples[:, ~mask].any()
    np.testing.assert_array_equal(shares(SoftmaxSampler(data, 0, True).sample(np.array([1, 0]))), mask)
    supplies = (batches("train.softmax_samples=100", worker=worker, workers=2) for worker in range(2))
    np.testing.assert_array_equal(
        *(each.step_input(7, Stage(name="all", objectives=EVERYTHING), {})[0].sampled for each in supplies)
    )


def test_an_epoch_visits_each_row_once(batches):
    stream = batches()._streams["mass"][0]
    bucket = stream.index.sizes.argmax()
    size = stream.index.sizes[bucket]
    first, second = stream.rows(bucket, 0, 2 * size, seed=1).reshape(2, size)
    assert sorted(first) == sorted(second) == sorted(stream.index.rows[bucket])
    assert list(first) != list(second)
