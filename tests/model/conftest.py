import keras
import numpy as np
import pytest
from scipy import sparse

from tf_mumt.config.settings import Config
from tf_mumt.model.em import EMModel
from tf_mumt.model.optimizer import Optimizer
from tf_mumt.text.affixes import affix_rows
from tf_mumt.text.pieces import END, PAD, RESERVED
from tf_mumt.training.preparing.lexicon import LexiconCounts


@pytest.fixture(scope="session")
def make_model():
    def make(train=None, dtype=None, **settings):
        keras.utils.set_random_seed(0)
        rng = np.random.default_rng(0)
        vocabulary_mask = rng.random((3, 60)) < 0.6
        vocabulary_mask[:, :RESERVED] = True
        shape = {
            "width": 16,
            "heads": 2,
            "convolution": True,
            "dropout": 0,
            "max_length": 24,
            "linformer": {"k": 4},
        }
        config = Config(languages=["en", "fr", "de"], model=shape | settings, train=train or {})
        model = EMModel(config, b"", vocabulary_mask, dtype=dtype)
        if lexicon := model.output_layer.lexicon:
            blank = LexiconCounts(*(getattr(lexicon, name).numpy() for name in LexiconCounts._fields))
            links = sparse.random_array((180, 60), density=0.1, rng=rng) * 5 * (np.arange(60) != PAD)
            unigrams = (np.log(rng.dirichlet(np.ones(60), 3)) - 30 * (np.arange(60) == PAD)).ravel()
            for name, array in blank._replace(log_unigrams=unigrams).with_links(links)._asdict().items():
                getattr(lexicon, name).assign(array)
        if model.settings.affix_embeddings:
            for table in model.embedding.sublayers():
                table.parts.assign(affix_rows([f"piece{number:02}" for number in range(60)]))
        for weight in model.trainable_weights:  # away from the start, where projections are trivial
            weight.assign_add(rng.normal(0, 0.1, weight.shape))
        model.compile(
            Optimizer(0.01, config.train.clip_norm, muon=config.train.optimizer == "muon"),
            auto_scale_loss=False,
        )
        model.optimizer.build(model.trainable_weights)
        return model

    return make


@pytest.fixture(scope="session")
def make_ids():
    def make(model, language, lengths, seed=0):
        rng = np.random.default_rng(seed)
        pieces = np.flatnonzero(model.vocabulary_mask[language])[RESERVED:]
        ids = np.zeros((len(lengths), max(lengths) + 1), np.int32)
        for row, length in enumerate(lengths):
            ids[row, : length + 1] = [*rng.choice(pieces, length), END]
        return ids

    return make
